package learn

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/template"
)

// MayWrite reports whether a recording of a task holds a request, besides its sign-in, that is not shown to read.
// What a page sends by itself before since is left out, as any visit would send it.
func MayWrite(recording Recording, intent string, since time.Time) bool {
	recording.Exchanges = slices.DeleteFunc(slices.Clone(recording.Exchanges), func(e Exchange) bool {
		return e.Kind != "document" && e.Started.Before(since) || e.Kind == "ping"
	})
	t := newTake(recording)
	classifyCalls([]*take{t}, []Recording{recording}, intent)
	return t.teaching.asksToWrite() != 0 ||
		slices.ContainsFunc(t.calls, func(c *call) bool { return c.effect.held && (t.login == nil || t.login.call != c) })
}

// AsksToWrite reports whether the wording of a task may ask for a change.
func AsksToWrite(intent string) bool { return effects.IntentEffect(intent) == effects.Writes }

// A teaching is what the teacher said about a recording.
type teaching struct {
	intent    string
	judged    effects.Intent
	statement skill.Statement
}

// asksToWrite says how surely the teacher means the task to change something. It is zero if nothing says so.
func (t teaching) asksToWrite() skill.Weight {
	switch weight := t.judged.Against.Weight; {
	case t.statement.Says == skill.SaysWrite:
		return skill.Proof
	case t.statement.Says == skill.SaysRead && (t.statement.ByPerson || weight < skill.Proof):
		return 0
	default:
		return weight
	}
}

// saysItReads reports whether the teacher's word settles a request with this effect.
func (t teaching) saysItReads(effect effects.Effect) bool {
	return t.statement.Says == skill.SaysRead && (t.statement.ByPerson || effect == effects.Unproven && t.asksToWrite() == 0)
}

// A callEffect is what a recording shows of whether a call changed something.
type callEffect struct {
	// referer is the address of the page that made the call.
	referer string
	// own is the verdict without the teacher's word, and recorded the part of its evidence that the request lacks.
	own      effects.Effect
	recorded []skill.Finding
	// held says that the call is not shown to read, even with the teacher's word.
	held bool
	// chosen says that the user sent the call with a control whose label asks for a write.
	chosen bool
}

// judgeCalls decides which calls are treated as writes.
func judgeCalls(takes []*take, recordings []Recording, intent string) {
	// The latest statement holds for all the recordings of a task.
	taught := teaching{intent: intent, judged: effects.JudgeIntent(intent)}
	for _, r := range recordings {
		taught.statement = cmp.Or(r.Statement, taught.statement)
	}
	intentReads := taught.judged.Reads && taught.asksToWrite() == 0
	answered := responseFindings(takes)
	for i, t := range takes {
		t.teaching = taught
		clicked := t.controlFindings(recordings[i].Clicks)
		for _, c := range t.calls {
			step := c.withInputsMasked()
			if recorded := slices.Concat(clicked[c], answered[c]); len(recorded) > 0 && !c.onlyChoosesView(step) {
				c.effect.recorded = recorded
				c.effect.chosen = slices.ContainsFunc(clicked[c], func(f skill.Finding) bool { return f.Weight > skill.Hint })
			}
			c.effect.own = effects.OfRecordedStep(step, c.effect.recorded, false).Effect
			effect := c.effect.own
			if effect == effects.Unproven && intentReads {
				effect = effects.OfRecordedStep(step, c.effect.recorded, true).Effect
			}
			c.effect.held = effect != effects.Reads && !taught.saysItReads(effect)
			// With no example there is no proof of a write to look for. A POST that gives rows is then planned as
			// a search, with its pages and options, which serve once its user has said that it reads.
			isSurvey := len(t.inputs) == 0 && t.answer == ""
			mayBeSearch := isSurvey && effect == effects.Unproven && len(c.effect.recorded) == 0 && c.response().givesRows()
			c.writes = c.effect.held && !mayBeSearch
		}
	}
}

// withInputsMasked returns the call as a step with a placeholder for each value that is the task's data.
// A search for "delete" and a page called Delete_key are no evidence of a write.
func (c *call) withInputsMasked() skill.Step {
	return c.step(func(s slot) (skill.Pair, bool) {
		pair := skill.Pair{Name: template.Literal(s.name), Value: s.literal(s.value)}
		if s.place != inText && c.take.isInput(s.value) || s.place == inPath && c.isTitle(s.value) {
			pair.Value = sample{slot: s}.ref(template.Input, "value")
		}
		return pair, true
	})
}

// isInput reports whether text is an input's value, however it is punctuated.
func (t *take) isInput(text string) bool {
	const longestInput = 2000
	if len(t.inputs) == 0 || len(text) > longestInput {
		return false
	}
	said := words.InText(text)
	for _, value := range t.inputs {
		if len(said) > 0 && slices.Equal(said, words.InText(value)) {
			return true
		}
	}
	return false
}

// isTitle reports whether text is the name that the call's page gives itself. A single word may be a command's page.
func (c *call) isTitle(text string) bool {
	said := words.InText(text)
	return len(said) > 1 && c.method == http.MethodGet && !c.redirected && c.doc.Format() == skill.HTML &&
		slices.Equal(said, words.InText(c.doc.HTML().Find("h1").First().Text()))
}

// onlyChoosesView reports whether a call only put a choice such as a currency in a cookie. Its button may well say "Save".
func (c *call) onlyChoosesView(step skill.Step) bool {
	return len(c.sets) > 0 && effects.NamesView(step)
}

// readsByItself reports whether the call is a read without the teacher's word for it.
func (c *call) readsByItself() bool { return !c.writes && c.effect.own == effects.Reads }

// noteEffects gives the skill what its teacher said, and what its recordings showed, about its effect.
func (p *plan) noteEffects(s *skill.Skill) {
	taught := p.outcome[0].take.teaching
	local := skill.LocalEffects{Taught: true, Statement: taught.statement}
	// Without examples, only the first of several skills is for the intent.
	if !p.surveying || s.Description == p.outcome.withoutTyped(taught.intent) {
		local.Intent = taught.intent
	} else if taught.intent != "" {
		local.Statement = skill.Statement{}
	}
	for i, c := range slices.DeleteFunc(p.steps.calls(), p.outcome.signsIn) {
		for _, finding := range c.effect.recorded {
			local.Recorded = append(local.Recorded, skill.StepFinding{Step: i, Finding: finding})
		}
	}
	s.Local.Effects = local
	effects.LabelForOthers(s)
}

// stepWrites returns, for each of the skill's Steps, whether it is treated as a write.
func stepWrites(s *skill.Skill) []bool {
	verdicts := effects.OfEachStep(s)
	var writes []bool
	for _, verdict := range verdicts[len(verdicts)-len(s.Steps):] {
		writes = append(writes, verdict.Effect != effects.Reads)
	}
	return writes
}

// suspect has the track's calls treated as writes, for a reason that only the task as a whole shows.
func (t track) suspect(finding skill.Finding) {
	for _, c := range t {
		c.writes, c.effect.recorded = true, append(c.effect.recorded, finding)
	}
}
