package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

// CodePageOpen means that the task is the caller's to do, in the Page of the resolution.
const CodePageOpen replay.Code = "page_open"

// browse opens the likely page for the intent. It sets no Status if it knows of none.
func (r *resolver) browse(ctx context.Context) error {
	named, rest := addressIn(r.intent.Text)
	request := PageRequest{URL: cmp.Or(r.intent.URL, named), Intent: r.intent.Text, Inputs: r.intent.Inputs}
	if request.URL == "" {
		return nil
	}
	p, err := r.openPage(ctx, request, source{})
	if errors.Is(err, ErrInvalid) || err != nil && ctx.Err() != nil {
		return err
	}
	if r.Path = PathBrowser; err != nil {
		r.Result = notRendered(replay.CodeUnreachable, err.Error())
		r.Next = advice.Of(advice.CheckBrowser)
		if errors.Is(err, ErrTooManyPages) {
			r.Code, r.Next = replay.CodeRateLimited, advice.Plain("Finish or close one of the open pages, and call again.")
		}
		return nil
	}
	if !p.answers(rest) {
		r.handOver(p, "no skill fits, and the page does not show the answer yet")
		return nil
	}
	browsed, err := r.FinishPage(ctx, p.id, Finish{})
	if err != nil && !errors.Is(err, ErrNotLearned) {
		return errors.Join(err, r.ClosePage(p.id))
	}
	r.Result, r.Resolution.Skill, r.Notes = p.rendered(p.view, browsed.Answer), browsed.Skill, append(r.Notes, browsed.Notes...)
	r.Timing = replay.Timing{TotalMS: browsed.Timing.LaunchMS + browsed.Timing.TaskMS, Requests: browsed.Exchanges}
	if err != nil {
		r.note("%v", err)
	}
	return nil
}

func (r *resolver) handOver(p *pageSession, reason string) {
	r.Path, r.Page = PathBrowser, new(p.part(0))
	r.Result = replay.Result{
		Status: replay.InputRequired, Via: replay.ViaRendered, Code: CodePageOpen, Reason: reason,
		Next: advice.Plain("Do the task in the open page, acting on its refs. Then finish it with a description and the answer's ref, which learns the skill."),
	}
	switch r.Page.Wall {
	case replay.CodeLoginRequired:
		r.Next = advice.Plain("The page asks for a login, which the login action fills from the vault.").Then(r.Next)
	case replay.CodeChallenge:
		r.Next = advice.Of(advice.LeaveToPerson)
	default:
	}
}

// learnAgain does a broken read's task in the browser. It sets Healed and Skill if it installed a version that works.
// control, if not nil, is other inputs that have had an answer.
func (r *resolver) learnAgain(ctx context.Context, entry installed, control map[string]string) error {
	steps, reason := r.taskOf(entry.Skill.ID), "the skill is broken: "+r.Reason
	// A rendered result has just come from these very steps.
	if r.Via != replay.ViaRendered && r.intent.Pages <= 1 && steps.takes(r.intent.Inputs) {
		result, recording := r.render(ctx, entry, r.intent.Inputs)
		if answered(result) {
			if err := r.relearn(ctx, entry, recording, control); err != nil {
				return err
			}
			if r.Healed != "" || r.pageFollowsInputs(ctx, entry, result, control) {
				r.Result = result
				return nil
			}
		}
		if result.Status == replay.Succeeded {
			reason += ", and nothing shows that what its page now holds is the answer"
		} else if result.Code != replay.CodeChanged && result.Code != replay.CodeNotFound {
			// The browser was turned away just as the skill was, or never got there.
			r.note("The browser could not do the task either: %s.", result.Reason)
			return nil
		}
	}
	// Of a seller's addresses only the site's front page is opened, since the browser has the user's logins.
	starts := []string{r.intent.URL, steps.Start, entry.Skill.Steps[len(entry.Skill.Steps)-1].Origin + "/"}
	start := starts[slices.IndexFunc(starts, func(url string) bool {
		return capture.Step{Action: capture.Goto, Value: url}.Check(r.intent.Inputs) == nil
	})]
	intent := cmp.Or(r.intent.Text, strings.ToValidUTF8(cut(entry.Skill.Description, maxIntentBytes), ""))
	p, err := r.openPage(ctx, PageRequest{URL: start, Intent: intent, Inputs: r.intent.Inputs}, entry.Source.mended())
	switch {
	case err != nil:
		r.note("The page could not be opened to mend the skill: %v.", err)
	case p.view.Status >= 400 && wallOf(p.view) == "":
		r.note("The site has no page to mend the skill in: it answered %d.", p.view.Status)
		return r.ClosePage(p.id)
	default:
		p.mends = &entry
		r.handOver(p, reason)
	}
	return nil
}

// pageFollowsInputs tells an answer from a page's frame or a notice, which stay the same whatever is asked.
func (r *resolver) pageFollowsInputs(ctx context.Context, entry installed, shown replay.Result, control map[string]string) bool {
	if control == nil {
		return false
	}
	other, _ := r.render(ctx, entry, control)
	return answered(other) && differBeyond(shown.Result, other.Result, r.intent.Inputs, control)
}

var jsonEscape = regexp.MustCompile(`\\(u[0-9a-f]{4}|.)`)

// differBeyond reports whether two answers differ in more than their inputs, which "nothing found for X" repeats.
func differBeyond(a, b json.RawMessage, inputs ...map[string]string) bool {
	repeated := words.Set{}
	for _, given := range inputs {
		for _, value := range given {
			maps.Copy(repeated, words.NewSet(value+" "+url.QueryEscape(value)+" "+url.PathEscape(value)))
		}
	}
	rest := func(answer json.RawMessage) []string {
		text := jsonEscape.ReplaceAllString(string(answer), " ")
		return slices.DeleteFunc(words.InText(text), func(word string) bool { return repeated[word] })
	}
	return !slices.Equal(rest(a), rest(b))
}

// provesRepair runs a read that was learned again. Its answer must be of the kind that the old one gave, and must
// follow the inputs. A page or a notice is never empty, so without other inputs to compare, most fields must remain.
func (r *resolver) provesRepair(ctx context.Context, old *skill.Skill, repair installed, control map[string]string) (replay.Result, bool) {
	hasFields := func(s *skill.Skill) bool {
		return s.Outcome.As == skill.AsData || s.Outcome.As == skill.AsTable || s.Outcome.As == skill.AsList
	}
	lostFields := hasFields(old) && !hasFields(repair.Skill)
	looksLikeNotice := !hasFields(repair.Skill) || 2*len(repair.Skill.ResultFields()) <= len(old.ResultFields())
	if lostFields || control == nil && looksLikeNotice {
		return replay.Result{}, false
	}
	result := r.try(ctx, repair.Skill, repair.Source, r.intent.Inputs)
	if !answered(result) || control == nil {
		return result, answered(result)
	}
	other := r.try(ctx, repair.Skill, repair.Source, control)
	return result, answered(other) && differBeyond(result.Result, other.Result, r.intent.Inputs, control)
}

// relearn leaves the skill as it is unless the new one answers over HTTP.
func (r *resolver) relearn(ctx context.Context, entry installed, recording learn.Recording, control map[string]string) error {
	skills, err := learn.Learn([]learn.Recording{recording}, entry.Skill.Description)
	if err != nil {
		r.note("The skill is broken, and could not be learned again: %v.", err)
		return nil
	}
	s, from := asMendOf(entry.Skill, skills[0]), entry.Source.mended()
	s.ID, s.Name = entry.Skill.ID, entry.Skill.Name
	var result replay.Result
	var proved bool
	if !effects.MayWrite(s) && s.Site == entry.Skill.Site {
		result, proved = r.provesRepair(ctx, entry.Skill, newInstalled(s, from), control)
	}
	if !proved {
		r.note("The skill is broken, and what was learned again does not work over HTTP.")
		return nil
	}
	if err := r.install(s, from); err != nil {
		return err
	}
	r.noteUse(newInstalled(s, from), replay.Call{Inputs: r.intent.Inputs}, result)
	r.Healed, r.Resolution.Skill = PathBrowser, s.ID
	return nil
}
