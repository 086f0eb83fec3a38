package classify

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/template"
)

// judgeCalls decides which calls are treated as writes.
func judgeCalls(examples []*decode.Example, recordings []trace.Recording, intent string) {
	// The latest statement holds for all the recordings of a task.
	taught := decode.Teaching{Intent: intent, Judged: effects.JudgeIntent(intent)}
	for _, r := range recordings {
		taught.Statement = cmp.Or(r.Statement, taught.Statement)
	}
	intentReads := taught.Judged.Reads && taught.AsksToWrite() == 0
	answered := responseFindings(examples)
	for i, t := range examples {
		t.Teaching = taught
		clicked := controlFindings(t, recordings[i].Clicks)
		for _, c := range t.Calls {
			step := withInputsMasked(c)
			if recorded := slices.Concat(clicked[c], answered[c]); len(recorded) > 0 && !onlyChoosesView(c, step) {
				c.Effect.Recorded = recorded
				c.Effect.Chosen = slices.ContainsFunc(clicked[c], func(f skill.Finding) bool { return f.Weight > skill.Hint })
			}
			c.Effect.Own = effects.OfRecordedStep(step, c.Effect.Recorded, false).Effect
			effect := c.Effect.Own
			if effect == effects.Unproven && intentReads {
				effect = effects.OfRecordedStep(step, c.Effect.Recorded, true).Effect
			}
			c.Effect.Held = effect != effects.Reads && !taught.SaysItReads(effect)
			// With no example there is no proof of a write to look for. A POST that gives rows is then planned as
			// a search, with its pages and options, which serve once its user has said that it reads.
			isSurvey := len(t.Inputs) == 0 && t.Answer == ""
			mayBeSearch := isSurvey && effect == effects.Unproven && len(c.Effect.Recorded) == 0 && responseOf(c).givesRows()
			c.Writes = c.Effect.Held && !mayBeSearch
		}
	}
}

// withInputsMasked returns the call as a step with a placeholder for each value that is the task's data.
// A search for "delete" and a page called Delete_key are no evidence of a write.
func withInputsMasked(c *decode.Call) skill.Step {
	return c.Step(func(s decode.Slot) (skill.Pair, bool) {
		pair := skill.Pair{Name: template.Literal(s.Name), Value: s.Literal(s.Value)}
		if s.Place != decode.InText && isInput(c.Example, s.Value) || s.Place == decode.InPath && isTitle(c, s.Value) {
			pair.Value = decode.Sample{Slot: s}.Ref(template.Input, "value")
		}
		return pair, true
	})
}

// isInput reports whether text is an input's value, however it is punctuated.
func isInput(t *decode.Example, text string) bool {
	const longestInput = 2000
	if len(t.Inputs) == 0 || len(text) > longestInput {
		return false
	}
	said := words.InText(text)
	for _, value := range t.Inputs {
		if len(said) > 0 && slices.Equal(said, words.InText(value)) {
			return true
		}
	}
	return false
}

// isTitle reports whether text is the name that the call's page gives itself. A single word may be a command's page.
func isTitle(c *decode.Call, text string) bool {
	said := words.InText(text)
	return len(said) > 1 && c.Method == http.MethodGet && !c.Redirected && c.Doc.Format() == skill.HTML &&
		slices.Equal(said, words.InText(c.Doc.HTML().Find("h1").First().Text()))
}

// onlyChoosesView reports whether a call only put a choice such as a currency in a cookie. Its button may well say "Save".
func onlyChoosesView(c *decode.Call, step skill.Step) bool {
	return len(c.Sets) > 0 && effects.NamesView(step)
}
