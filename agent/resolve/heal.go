package resolve

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/publish"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/verify/prove"
)

// heal replaces a broken skill from the market, or else learns it again. It returns the version that is then installed.
func (r *attempt) heal(ctx context.Context, entry library.Entry) (library.Entry, error) {
	good := r.Library.Usages().Of(entry).Inputs
	known := r.knownInputs(entry)
	// A search without a hit is a miss, unless these inputs have had an answer or others now fail too.
	isMiss := r.Code == replay.CodeNoMatch && known == nil
	if maps.Equal(good, r.intent.Inputs) {
		good = nil
	}
	if known != nil && !maps.Equal(known, r.intent.Inputs) && r.stillAnswers(ctx, entry, known) {
		r.Next = advice.Plain("Check the inputs: the skill still works with earlier ones.")
		return entry, nil
	}
	r.Cost.Site += r.SiteFee.Total()
	r.SiteFee = replay.SiteFee{}
	if newer, ok := r.Buyer.NewerVersion(ctx, entry); ok {
		call := r.intent.Call
		// The caller confirmed the old version's requests, not this one's.
		call.Confirm = false
		result, err := r.Runner.RunEntry(ctx, newer, call, &r.signed)
		if err != nil {
			return entry, err
		}
		// The user's own skill is replaced only by a version that has succeeded. A bought one is replaced by any that
		// is not broken too.
		adopt := result.Status == replay.Succeeded || entry.Source.Bought() && !library.MayBeBroken(newer, result)
		if result.Empty && !effects.MayWrite(newer.Skill) {
			// A wrong request also gives an empty answer, so the new version must find something for inputs that are
			// known to have an answer.
			adopt = good != nil && library.Answered(r.Runner.Try(ctx, newer.Skill, newer.Source, good))
		}
		if adopt {
			r.Result, r.Healed, r.Notes = result, PathMarket, append(r.Notes, teach.LostNotes(newer.Skill)...)
			return newer, r.Library.Install(newer.Skill, newer.Source)
		}
		r.Cost.Site += result.SiteFee.Total()
	}
	if isMiss || entry.WritesWith(r.intent.Inputs) {
		return entry, nil
	}
	if err := r.learnAgain(ctx, entry, good); err != nil || r.Healed == "" {
		return entry, err
	}
	repair := publish.Offer{Avoid: r.intent.Inputs, Replaces: r.Library.Usages().ListedID(entry)}
	if note := r.Publisher.Share(ctx, r.Skill, repair); !note.IsZero() {
		r.Notes = append(r.Notes, note)
	}
	return r.Library.Get(r.Skill)
}

// knownInputs returns inputs that have had an answer, in a run or else in a read's lesson. It is nil if none have.
func (r *attempt) knownInputs(entry library.Entry) map[string]string {
	if good := r.Library.Usages().Of(entry).Inputs; good != nil || effects.MayWrite(entry.Skill) {
		return good
	}
	return r.Teacher.TaughtInputs(entry)
}

// stillAnswers runs a skill with inputs that have had an answer.
func (r *attempt) stillAnswers(ctx context.Context, entry library.Entry, good map[string]string) bool {
	if !entry.Skill.Rendered {
		return library.Answered(r.Runner.Check(ctx, entry, good))
	}
	good, _ = entry.TaskInputs(good)
	shown, _ := r.Browser.Render(ctx, entry, r.Library.Task(entry.Skill.ID), good)
	if library.Answered(shown) && r.Code == replay.CodeChanged {
		// The page has not changed, so it is for these inputs that it lacks what a step needs.
		r.Code = replay.CodeNoMatch
	}
	return library.Answered(shown)
}

// learnAgain does a broken read's task in the browser. It sets Healed and Skill if it installed a version that works.
// control, if not nil, is other inputs that have had an answer.
func (r *attempt) learnAgain(ctx context.Context, entry library.Entry, control map[string]string) error {
	steps, reason := r.Library.Task(entry.Skill.ID), "the skill is broken: "+r.Reason
	inputs, showsAnswer := entry.TaskInputs(r.intent.Inputs)
	// If the failure came from a render, these steps have just failed, and are not repeated.
	if r.Via != replay.ViaRendered && r.intent.Pages <= 1 && steps.Accepts(inputs) {
		result, recording := r.Browser.Render(ctx, entry, steps, inputs)
		if recording.Download != nil && entry.Skill.Outcome.As == skill.AsFile {
			if err := r.relearnDownload(ctx, entry, recording, control); err != nil || r.Healed != "" {
				return err
			}
		}
		// Another kind of page is no answer. The site may have moved its pages, which only other inputs can show.
		if known := r.knownInputs(entry); result.OtherPage && known != nil && !maps.Equal(known, r.intent.Inputs) {
			if err := r.relearn(ctx, entry, recording, known); err != nil || r.Healed != "" {
				return err
			}
		}
		if library.Answered(result) {
			if err := r.relearn(ctx, entry, recording, control); err != nil {
				return err
			}
			// A corrected skill's caller expects its fields and its answer, which relearn has put in the result.
			if r.Healed != "" && len(entry.Skill.Local.Corrections.Made) > 0 {
				return nil
			}
			if r.Healed != "" || showsAnswer && r.pageFollowsInputs(ctx, entry, result, control) {
				r.Result = result
				return nil
			}
		}
		if result.Status == replay.Succeeded {
			reason += ", and nothing shows that what its page now holds is the answer"
		} else if result.Code != replay.CodeChanged && result.Code != replay.CodeNotFound {
			// The site refused the browser too, or could not be reached, so opening a page for the caller would not
			// help.
			r.note("The browser could not do the task either: %s.", result.Reason)
			return nil
		}
	}
	// The browser has the user's logins, so it opens no address that a seller chose, other than the site's front page.
	last := entry.Skill.Steps[len(entry.Skill.Steps)-1]
	front := last.Origin
	if last.Hosted {
		front = last.PageOrigin()
	}
	if !showsAnswer {
		inputs = r.intent.Inputs
	}
	starts := []string{r.intent.URL, steps.Start, front + "/"}
	start := starts[slices.IndexFunc(starts, func(url string) bool {
		return capture.Step{Action: capture.Goto, Value: url}.Check(inputs) == nil
	})]
	intent := cmp.Or(r.intent.Text, strings.ToValidUTF8(teach.Truncate(entry.Skill.Description, teach.MaxIntentBytes), ""))
	p, err := r.Teacher.OpenSession(ctx, teach.PageRequest{URL: start, Intent: intent, Inputs: inputs},
		entry.Source.Repaired())
	switch {
	case err != nil:
		r.note("The page could not be opened to mend the skill: %v.", err)
	case p.View.Status >= 400 && browser.WallOf(p.View) == "":
		r.note("The site has no page to mend the skill in: it answered %d.", p.View.Status)
		return r.Sessions.Close(p.ID)
	default:
		p.Repairs = &entry
		r.handOver(p, reason)
	}
	return nil
}

// pageFollowsInputs reports whether the page shows something else for other inputs. If it does not, it is showing only
// its layout or a notice, and not an answer.
func (r *attempt) pageFollowsInputs(
	ctx context.Context, entry library.Entry, shown replay.Result, control map[string]string,
) bool {
	if control == nil {
		return false
	}
	control, _ = entry.TaskInputs(control)
	other, _ := r.Browser.Render(ctx, entry, r.Library.Task(entry.Skill.ID), control)
	return library.Answered(other) && differBeyond(shown.Result, other.Result, r.intent.Inputs, control)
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

// provesRepair runs a read that was learned again, and reports whether it can replace the old one. Its answer must be
// of the same kind, and must change with the inputs. A skill that reads a whole page or a notice always returns
// something, so if there are no other inputs to compare with, it must keep most of the old fields.
func (r *attempt) provesRepair(
	ctx context.Context, old *skill.Skill, repair library.Entry, control map[string]string,
) (replay.Result, bool) {
	hasFields := func(s *skill.Skill) bool {
		return s.Outcome.As == skill.AsData || s.Outcome.As == skill.AsTable || s.Outcome.As == skill.AsList
	}
	lostFields := hasFields(old) && !hasFields(repair.Skill)
	looksLikeNotice := !hasFields(repair.Skill) || 2*len(repair.Skill.ResultFields()) <= len(old.ResultFields())
	if old.Outcome.As == skill.AsFile {
		looksLikeNotice = repair.Skill.Outcome.As != skill.AsFile
	}
	if lostFields || control == nil && looksLikeNotice {
		return replay.Result{}, false
	}
	result := r.Runner.Try(ctx, repair.Skill, repair.Source, r.intent.Inputs)
	if !library.Answered(result) || control == nil {
		return result, library.Answered(result)
	}
	other := r.Runner.Try(ctx, repair.Skill, repair.Source, control)
	return result, library.Answered(other) && differBeyond(result.Result, other.Result, r.intent.Inputs, control)
}

// relearn learns the skill again from a new recording, and installs it only if it answers over HTTP.
// That answer is then the attempt's result.
func (r *attempt) relearn(ctx context.Context, entry library.Entry, recording trace.Recording, control map[string]string) error {
	skills, err := learn.Learn([]trace.Recording{recording}, entry.Skill.Description)
	if err != nil {
		r.note("The skill is broken, and could not be learned again: %v.", err)
		return nil
	}
	prove.NoteOffered(skills[0], []trace.Recording{recording})
	s, from := library.AsRepairOf(entry.Skill, skills[0]), entry.Source.Repaired()
	s.ID, s.Name = entry.Skill.ID, entry.Skill.Name
	s = r.Library.WithCorrections(s, from)
	if lost := s.Local.Corrections.Lost; correct.ChangesTask(lost) {
		r.note("The skill is broken, and your corrections do not fit what was learned again: %s.", correct.Summary(lost...))
		return nil
	}
	var result replay.Result
	var proved bool
	if !effects.MayWrite(s) && s.Site == entry.Skill.Site {
		result, proved = r.provesRepair(ctx, entry.Skill, library.NewEntry(s, from), control)
	}
	if !proved {
		r.note("The skill is broken, and what was learned again does not work over HTTP.")
		return nil
	}
	if err := r.Library.Install(s, from); err != nil {
		return err
	}
	r.Library.Usages().NoteUse(library.NewEntry(s, from), replay.Call{Inputs: r.intent.Inputs}, result)
	result.Result = s.Outcome.WithNames(result.Result)
	r.Result, r.Healed, r.Skill, r.Notes = result, PathBrowser, s.ID, append(r.Notes, teach.LostNotes(s)...)
	return nil
}

// relearnDownload is relearn for a skill whose result is a file. Trying a repair keeps no file, so it then runs the call.
func (r *attempt) relearnDownload(
	ctx context.Context, entry library.Entry, recording trace.Recording, control map[string]string,
) error {
	if err := r.relearn(ctx, entry, recording, control); err != nil || r.Healed == "" {
		return err
	}
	repaired, err := r.Library.Get(r.Skill)
	if err == nil {
		r.Result, err = r.Runner.RunEntry(ctx, repaired, r.intent.Call, &r.signed)
	}
	return err
}
