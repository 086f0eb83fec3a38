// Package provenance works out where a skill's constants came from, and so whether they may leave the machine.
//
// A constant is shareable only on evidence: its form, or that the site gives it to any guest. Evidence that it is
// the user's own outweighs both. With no evidence it stays unknown, and the person is asked.
package provenance

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/encoded"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// Evidence is what a task's recordings show.
type Evidence struct {
	Guest    *Guest
	Programs Programs
	// Own holds one entry for each recording.
	Own []Own
	// SignedIn is set unless the task's requests were seen to carry nothing that identifies the user.
	SignedIn bool
	// RecordKeys are the field names that every row of the answer has. Those come from the site's schema, and are not data.
	RecordKeys map[string]bool
	// SignInName is the last segment of the path that a guest sent the sign-in to, if there is one.
	SignInName string
	// TaskWords are the path segments that are both a route's only name and a word of the teacher's intent.
	TaskWords []string
	// Data are the constants that look like ids or personal data, wherever in a request they stand.
	Data []string
	// PageControls names the inputs that set the page or its size.
	PageControls map[string]bool
}

// Own is one recording's personal data, up to the request that gave the answer.
type Own struct {
	*Personal
	// Before is that request's position in the recording.
	Before int
}

// Assessments returns what the evidence shows about a skill's constants, where that is more than their form does.
func (e Evidence) Assessments(s *skill.Skill) (assessments []skill.Assessment) {
	for _, c := range sharing.Constants(s) {
		byForm := sharing.ByForm(s, c)
		judged := e.judge(byForm)
		cameOnlyFromResponse := judged.Evidence == "it "+inResponse.String() && !slices.Contains(e.Data, c.Value)
		if cameOnlyFromResponse && e.Programs.writes(s, c) {
			judged.Standing, judged.Evidence = skill.Doubtful, skill.Contested
		}
		if judged != byForm {
			assessments = append(assessments, judged)
		}
	}
	return assessments
}

func (e Evidence) judge(byForm skill.Assessment) skill.Assessment {
	c := byForm.Constant
	switch {
	case slices.Contains(e.Data, c.Value):
		return e.judgeValue(c)
	case c.Place == skill.InName, c.Place == skill.InFixed, c.Place == skill.InDocument, c.Place == skill.InField:
		return e.judgeName(byForm)
	case c.Place == skill.InDefault && e.PageControls[c.Name] && isSmallNumber(c.Value):
		return skill.Assessment{Constant: c, Standing: skill.Shareable, Evidence: "it is a page's number or size"}
	case byForm.Standing == skill.Shareable && (c.Value != "1" || !e.SignedIn || byForm.Evidence == sharing.ProtocolEvidence):
		// In a signed-in request, 1 may as well be the id of the first account or project.
		return byForm
	default:
		return e.judgeValue(c)
	}
}

func (e Evidence) judgeValue(c skill.Constant) skill.Assessment {
	found := func(standing skill.Standing, evidence string) skill.Assessment {
		return skill.Assessment{Constant: c, Standing: standing, Evidence: evidence}
	}
	guestsPath := c.Place == skill.InPath && !slices.Contains(e.Data, c.Value) && (!e.SignedIn || c.Value == e.SignInName)
	seen := e.sighting(c, guestsPath)
	f := found(skill.Unknown, "nothing shows where it came from")
	// A value from a response, a cookie or storage is private only for a user who is signed in, since a guest's cookies
	// also hold the site's own defaults. A single digit is not, since it may be any count.
	identifiesUser := e.SignedIn && !guestsPath && len(c.Value) > 1
	switch {
	case seen.whole && seen.source != inPage && (seen.source == typed || identifiesUser):
		return found(skill.Private, "it "+seen.source.String())
	case seen.source != nowhere:
		f = found(skill.Doubtful, "it, or a part of it, "+seen.source.String())
	case guestsPath:
		return found(skill.Shareable, "it is in a path that a guest asked for")
	case c.Place == skill.InPath && slices.Contains(e.TaskWords, c.Value):
		return found(skill.Shareable, "it is the route's only name, and the teacher's own word for the task")
	}
	return e.Guest.Settle(f)
}

// plainName is how programmers spell the names of parameters and fields.
var plainName = lazyregexp.New(`^[\w$@~.:*\[\]-]+$`)

// judgeName doubts a name that is also the user's data, since some sites use data as keys.
func (e Evidence) judgeName(byForm skill.Assessment) skill.Assessment {
	c := byForm.Constant
	found := func(standing skill.Standing, evidence string) skill.Assessment {
		return skill.Assessment{Constant: c, Standing: standing, Evidence: evidence}
	}
	seen := e.sighting(c, false)
	switch {
	case seen.source == typed && seen.whole:
		return found(skill.Private, "it "+typed.String())
	// A page's labels repeat the names of the site's fields, so a name in a page's text is no sign of personal data.
	case seen.source != nowhere && seen.source != inPage && (seen.whole || c.Place != skill.InField):
		return e.Guest.Settle(found(skill.Doubtful, "it, or a part of it, "+seen.source.String()))
	case !e.SignedIn && c.Place == skill.InField:
		return found(skill.Shareable, "it is in an answer that a guest was given")
	case !e.SignedIn, c.Place == skill.InDocument:
		return byForm
	case !plainName().MatchString(c.Value):
		return e.Guest.Settle(found(skill.Unknown, "it is not spelt as a program's names are"))
	case c.Place == skill.InField && e.RecordKeys[c.Value]:
		return found(skill.Shareable, "every row of the answer has it")
	default:
		return e.Guest.Settle(byForm)
	}
}

// sighting returns the strongest sign, in any recording, that the constant is the user's own.
func (e Evidence) sighting(c skill.Constant, beforeFirstUse bool) (best sighting) {
	for _, own := range e.Own {
		before := own.Before
		if c.Place == skill.InField || c.Place == skill.InFixed {
			// These were read from the answer, so the answer itself may show them to be data.
			before++
		}
		if first, used := own.firstUse[keyOf(c.Value)]; used && beforeFirstUse {
			before = min(before, first)
		}
		if seen := own.find(c.Value, before); seen.outweighs(best) {
			best = seen
		}
	}
	return best
}

func isSmallNumber(value string) bool { return len(value) <= 4 && digits().MatchString(value) }

var digits = lazyregexp.New(`^\d+$`)

// WasTyped reports whether a constant is withheld because the user typed it, or a part of it.
func WasTyped(a skill.Assessment) bool { return strings.HasSuffix(a.Evidence, typed.String()) }

// Mentions returns the parts of a description that name personal data which the task's requests carried. Sent holds
// the values of those requests that are no constants of the skill, and so would not otherwise be looked for.
func (e Evidence) Mentions(description string, sent []string) (assessments []skill.Assessment) {
	var carried strings.Builder
	for _, value := range sent {
		for _, reading := range encoded.Readings(value) {
			carried.WriteString(keyOf(reading) + " ")
		}
	}
	text := lexicon.Prose(description)
	for start := range text {
		for end := min(len(text), start+maxPartWords); end > start; end-- {
			c := skill.Constant{Place: skill.InProse, Value: text[start:end].String()}
			if key := keyOf(c.Value); len(key) < minPartBytes || !strings.Contains(carried.String(), key) {
				continue
			}
			if seen := e.sighting(c, false); seen.source != nowhere {
				evidence := "it " + seen.source.String()
				assessments = append(assessments, skill.Assessment{Constant: c, Standing: skill.Private, Evidence: evidence})
				break
			}
		}
	}
	return assessments
}
