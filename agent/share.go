package agent

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/netguard"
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

// An offer says how a skill that was learned here is shared.
type offer struct {
	// replaces is the id of the skill that it repairs, if any.
	replaces string
	// described is set if its description was written to be public, and is not the user's own words.
	described bool
	// avoid holds the user's inputs, which must not be published.
	avoid map[string]string
}

// share submits a secretless read on a public host, if the user has agreed to share.
// It returns a note for the caller, which is empty if the skill is not one to share.
func (a *Agent) share(ctx context.Context, id string, o offer) advice.Text {
	ctx, cancel := context.WithTimeout(ctx, shareTimeout)
	defer cancel()
	settings, unreadable := a.Settings()
	entry, err := a.installed(id)
	if err != nil || unreadable != nil || !settings.Share || a.market == "" || !a.mayShare(ctx, entry) {
		return advice.Text{}
	}
	var submission api.Submission
	err = a.atMarket(ctx, a.market, func(v liveMarket) error {
		shape, request, err := a.publicRequest(ctx, id, settings, o)
		if err != nil {
			return err
		}
		if o.replaces != "" {
			if _, err := v.Listing(ctx, o.replaces); err == nil {
				request.Replaces = o.replaces
			}
		}
		submission, err = submit(ctx, v.Client, shape, request)
		return err
	})
	if err != nil {
		return advice.Textf("The skill was not shared: %v.", err)
	}
	a.notePublished(entry, submission)
	return advice.Textf("The skill was shared, as submission %s.", submission.ID)
}

func (a *Agent) mayShare(ctx context.Context, entry installed) bool {
	s := entry.Skill
	if entry.Source.bought() || s.Rendered || effects.MayWrite(s) || s.NeedsLogin() || s.State() == skill.Observed {
		return false
	}
	return !slices.ContainsFunc(s.Origins(), func(origin string) bool {
		public, _ := mayName(ctx, a.market, origin)
		return !public
	})
}

// publicRequest holds none of the user's words or values. It fails for a skill that withholds any value
// of its requests, since only a person can say what should become of that.
func (a *Agent) publicRequest(ctx context.Context, id string, settings Settings, o offer) (_ sharing.Shape, request api.PublishRequest, err error) {
	private := slices.DeleteFunc(slices.Collect(maps.Values(o.avoid)), func(value string) bool { return strings.TrimSpace(value) == "" })
	holdsPrivate := func(text string) bool {
		return slices.ContainsFunc(private, func(value string) bool { return words.Holds(words.Fold(text), words.Fold(value)) })
	}
	own, err := a.Settle(ctx, id, nil)
	if err != nil {
		return sharing.Shape{}, request, err
	}
	withheld := slices.DeleteFunc(sharing.Values(own), func(v sharing.Value) bool { return v.Standing == skill.Shareable || v.Place == skill.InField })
	if len(withheld) > 0 {
		return sharing.Shape{}, request, &UnsettledError{withheld}
	}
	s := sharing.ShapeOf(own).Skill()
	if !o.described || holdsPrivate(s.Description) {
		s.Name, s.Description = "read", neutralDescription(s)
	}
	if slices.ContainsFunc(s.Inputs, func(in skill.Input) bool { return in.Default != "" && holdsPrivate(in.Default) }) {
		return sharing.Shape{}, request, errors.New("one of its defaults is an input of yours")
	}
	request.Probe, err = a.neutralProbe(ctx, s, a.publicStart(own), settings, holdsPrivate)
	return sharing.ShapeOf(s), request, err
}

// publicStart returns the page on which a skill's task began, without its query, unless its address may be private.
func (a *Agent) publicStart(s *skill.Skill) string {
	page, _, _ := strings.Cut(a.taskOf(s.ID).Start, "?")
	if strings.Contains(page, "{") || sharing.HoldsWithheld(s, page) {
		return ""
	}
	return page
}

// neutralDescription is made of the site's own names.
func neutralDescription(s *skill.Skill) string {
	var fields, inputs []string
	for _, field := range s.Outcome.Fields {
		if name := strings.Join(words.Of(path.Base(field.Path)), " "); name != "" && !slices.Contains(fields, name) && len(fields) < 8 {
			fields = append(fields, name)
		}
	}
	for _, in := range missing(s.Inputs, nil) {
		inputs = append(inputs, in.Name)
	}
	text := words.Squeeze("Read " + strings.Join(fields, ", ") + " from " + s.Site)
	if len(inputs) > 0 {
		text += " by " + strings.Join(inputs, " and ")
	}
	return text
}

// neutralProbe tries common words, and then what the site shows a guest who asked for those.
// It sends them only if the site's top page, or the start page, offers a guest the request as a search.
func (a *Agent) neutralProbe(ctx context.Context, s *skill.Skill, start string, settings Settings, isPrivate func(string) bool) (map[string]string, error) {
	prober := verify.Prober{Runner: replay.Runner{Transport: guarded{loopback: netguard.IsLoopbackURL(a.market)}}}
	session, required := prober.NewSession(), missing(s.Inputs, nil)
	if len(required) == 0 {
		session.Vouch(s, nil)
	} else if start != "" {
		session.Look(ctx, start)
	}
	values := []string{"the", "a", "1", "news", "true"}
	for tried := 0; len(values) > 0 && tried < maxProbes; values = values[1:] {
		probe := map[string]string{}
		for _, in := range required {
			probe[in.Name] = values[0]
		}
		if isPrivate(values[0]) || slices.ContainsFunc(required, func(in skill.Input) bool { return in.Check(values[0]) != nil }) {
			continue
		}
		if err := a.awaitTurn(ctx, s, settings); err != nil {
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
