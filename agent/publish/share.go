package publish

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/agent/guard"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/verify"
)

const (
	shareTimeout = 20 * time.Second
	maxProbes    = 8
)

// An Offer says how a skill that was learned here is shared.
type Offer struct {
	// Replaces is the id of the skill that it repairs, if any.
	Replaces string
	// Described is set if its description was written to be public, and is not the user's own words.
	Described bool
	// Avoid holds the user's inputs, which must not be published.
	Avoid map[string]string
}

// Share submits a secretless read on a public host, if the user has agreed to share.
// It returns a note for the caller, which is empty if the skill is not one to share.
func (p *Publisher) Share(ctx context.Context, id string, o Offer) advice.Text {
	ctx, cancel := context.WithTimeout(ctx, shareTimeout)
	defer cancel()
	settings, unreadable := p.home.Settings()
	entry, err := p.library.Get(id)
	optedIn := unreadable == nil && settings.Share && p.markets.URL != ""
	if err != nil || !optedIn || !p.mayShare(ctx, entry) {
		return advice.Text{}
	}
	var submission api.Submission
	err = p.markets.At(ctx, p.markets.URL, func(v markets.Live) error {
		shape, request, err := p.publicRequest(ctx, id, settings, o)
		if err != nil {
			return err
		}
		if o.Replaces != "" {
			if _, err := v.Listing(ctx, o.Replaces); err == nil {
				request.Replaces = o.Replaces
			}
		}
		submission, err = submit(ctx, v.Client, shape, request)
		return err
	})
	if err != nil {
		return advice.Textf("The skill was not shared: %v.", err)
	}
	p.library.Usages().NotePublished(entry, submission)
	return advice.Textf("The skill was shared, as submission %s.", submission.ID)
}

func (p *Publisher) mayShare(ctx context.Context, entry library.Entry) bool {
	s := entry.Skill
	guestRead := !effects.MayWrite(s) && !s.NeedsLogin()
	worksOverHTTP := !s.Rendered && s.State() != skill.Observed
	if entry.Source.Bought() || !guestRead || !worksOverHTTP {
		return false
	}
	return !slices.ContainsFunc(s.Origins(), func(origin string) bool {
		public, _ := markets.MayName(ctx, p.markets.URL, origin)
		return !public
	})
}

// publicRequest builds a submission that holds none of the user's words or values. It fails for a skill that withholds
// any value of its requests, since only the person can decide about that value.
func (p *Publisher) publicRequest(
	ctx context.Context, id string, settings home.Settings, o Offer,
) (_ sharing.Shape, request api.PublishRequest, err error) {
	private := slices.DeleteFunc(slices.Collect(maps.Values(o.Avoid)),
		func(value string) bool { return strings.TrimSpace(value) == "" })
	holdsPrivate := func(text string) bool {
		return slices.ContainsFunc(private, func(value string) bool { return words.Holds(words.Fold(text), words.Fold(value)) })
	}
	own, err := p.Settle(ctx, id, nil)
	if err != nil {
		return sharing.Shape{}, request, err
	}
	withheld := slices.DeleteFunc(sharing.Values(own), func(v sharing.Value) bool {
		return v.Standing == skill.Shareable || v.Place == skill.InField
	})
	if len(withheld) > 0 {
		return sharing.Shape{}, request, &UnsettledError{withheld}
	}
	s := sharing.ShapeOf(own).Skill()
	if !o.Described || holdsPrivate(s.Description) {
		s.Name, s.Description = "read", neutralDescription(s)
	}
	if slices.ContainsFunc(s.Inputs, func(in skill.Input) bool { return in.Default != "" && holdsPrivate(in.Default) }) {
		return sharing.Shape{}, request, errors.New("one of its defaults is an input of yours")
	}
	request.Probe, err = p.neutralProbe(ctx, s, p.publicStart(own), settings, holdsPrivate)
	return sharing.ShapeOf(s), request, err
}

// publicStart returns the page on which a skill's task began, without its query, unless its address may be private.
func (p *Publisher) publicStart(s *skill.Skill) string {
	page, _, _ := strings.Cut(p.library.Task(s.ID).Start, "?")
	if strings.Contains(page, "{") || sharing.HoldsWithheld(s, page) {
		return ""
	}
	return page
}

// neutralDescription describes a skill using only names that the site chose: its fields, its parameters and its host.
func neutralDescription(s *skill.Skill) string {
	var fields, inputs []string
	for _, field := range s.Outcome.Fields {
		if name := strings.Join(words.Of(path.Base(field.Path)), " "); name != "" && !slices.Contains(fields, name) &&
			len(fields) < 8 {
			fields = append(fields, name)
		}
	}
	for _, in := range library.MissingInputs(s.Inputs, nil) {
		inputs = append(inputs, in.Name)
	}
	text := words.Squeeze("Read " + strings.Join(fields, ", ") + " from " + s.Site)
	if len(inputs) > 0 {
		text += " by " + strings.Join(inputs, " and ")
	}
	return text
}

// neutralProbe finds a public input that has an answer. It tries common words, and then values from the site's answer
// to the first. It sends them only if the site's top page, or the start page, offers a guest this request as a search.
func (p *Publisher) neutralProbe(
	ctx context.Context, s *skill.Skill, start string, settings home.Settings, isPrivate func(string) bool,
) (map[string]string, error) {
	prober := verify.Prober{Runner: replay.Runner{Transport: guard.For(p.markets.URL)}}
	session, required := prober.NewSession(), library.MissingInputs(s.Inputs, nil)
	if len(required) == 0 {
		session.Vouch(s, nil)
	} else if start != "" {
		session.ReadPage(ctx, start)
	}
	values := []string{"the", "a", "1", "news", "true"}
	for tried := 0; len(values) > 0 && tried < maxProbes; values = values[1:] {
		probe := map[string]string{}
		for _, in := range required {
			probe[in.Name] = values[0]
		}
		if isPrivate(values[0]) || slices.ContainsFunc(required,
			func(in skill.Input) bool { return in.Check(values[0]) != nil }) {
			continue
		}
		if err := p.pacer.Wait(ctx, s, settings); err != nil {
			return nil, err
		}
		v := session.Run(ctx, s, probe)
		if tried++; v.Status == verify.Passed {
			return probe, nil
		}
		if len(required) == 0 || v.Code == verify.CodeNotOffered || v.NoRead() {
			break
		}
		if offered := verify.Harvest(required[0].Name, values[0], v.LastBody); tried == 1 {
			values = slices.Insert(values, 1, offered[:min(len(offered), 3)]...)
		}
	}
	return nil, advice.NewError("no neutral word that may be tried has an answer", advice.GiveProbe)
}
