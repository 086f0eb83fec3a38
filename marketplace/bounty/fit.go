package bounty

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/scan"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/verify/expect"
)

// checkExpected validates the texts that the requester expects in the answers. It refuses texts that would prove
// nothing, because a skill for some other task would contain them just as easily.
func checkExpected(page *skill.Skill, request api.BountyRequest) error {
	if len(request.Expected) == 0 {
		return nil
	}
	if len(request.Expected) != len(request.Dummies) {
		return fault.Invalid.Errorf("give one expected text for each of the %d dummies, not %d",
			len(request.Dummies), len(request.Expected))
	}
	for i, text := range request.Expected {
		if !isLine(text) || expect.Blank(text) {
			return fault.Invalid.Errorf("expected text %d must be a line of up to %d bytes, with a word or a number",
				i+1, maxTextBytes)
		}
		inputs := slices.Collect(maps.Values(request.Dummies[i]))
		if slices.ContainsFunc(inputs, func(input string) bool { return expect.In(input, text) }) {
			return fault.Invalid.Errorf("expected text %d only repeats its dummy, as any search would; "+
				"give something that only the right answer holds", i+1)
		}
		if errs, _ := scan.Skill(page, map[string]string{page.Inputs[0].Name: text}); len(errs) > 0 {
			return fault.Invalid.Errorf("a bounty is public, and with expected text %d it would not be safe to publish: %s",
				i+1, strings.Join(errs, "; "))
		}
	}
	first := request.Expected[0]
	differs := func(text string) bool { return !expect.In(text, first) || !expect.In(first, text) }
	if !slices.ContainsFunc(request.Expected, differs) {
		return fault.Invalid.Errorf("the expected texts are all the same, so a page's heading would meet them; " +
			"choose dummies whose answers differ")
	}
	return nil
}

// A finding is the outcome of the market's check of a delivery. It has a fit and trials only if it passed.
type finding struct {
	verify.Verdict
	fit    api.BountyFit
	trials []api.Trial
}

const codeUnexpected = "unexpected_answer"

// judgeFit compares the delivery's answers with the expected texts. It is given the answers for the delivery's own
// example and for the hidden inputs, and runs the other examples itself.
//
// An answer that lacks a public expected text fails the check, since the worker could have seen that. A hidden text may
// be wrong or out of date without the worker knowing, so missing one only marks the fit as missed, and the requester or
// the validators then decide.
func judgeFit(
	ctx context.Context, prober *verify.Prober, b bounty, offered *skill.Skill,
	example json.RawMessage, hidden []json.RawMessage,
) finding {
	f := finding{Verdict: verify.Verdict{Status: verify.Passed}, fit: api.FitUnproven}
	f.trials = []api.Trial{trialOf(b.Examples, b.Expected, b.example, example)}
	for i, answer := range hidden {
		f.trials = append(f.trials, trialOf(b.hidden, b.hiddenExpected, i, answer))
	}
	if len(b.Expected) == 0 {
		return f
	}
	answers := slices.Clone(hidden)
	for i, text := range b.Expected {
		v := verify.Verdict{Status: verify.Passed, Answer: example}
		if i != b.example {
			v = prober.Probe(ctx, offered, b.Examples[i])
		}
		if v.Status != verify.Passed {
			v.Reason = fmt.Sprintf("example %d has no answer: %s", i+1, v.Reason)
			return finding{Verdict: v}
		}
		if !expect.Holds(v.Answer, text) {
			reason := fmt.Sprintf("the answer to example %d does not hold the expected %q", i+1, text)
			return finding{Verdict: verify.Verdict{Status: verify.Failed, Code: codeUnexpected, Reason: reason}}
		}
		answers = append(answers, v.Answer)
	}
	switch {
	case slices.ContainsFunc(f.trials, func(t api.Trial) bool { return !t.Held }):
		f.fit = api.FitMissed
	case expect.Telling(answers, slices.Concat(b.Expected, b.hiddenExpected)):
		f.fit = api.FitMet
	}
	return f
}

const maxTrialBytes = 2000

func trialOf(dummies []map[string]string, expected []string, i int, answer json.RawMessage) api.Trial {
	t := api.Trial{Inputs: dummies[i], Answer: strings.ToValidUTF8(string(answer[:min(len(answer), maxTrialBytes)]), "")}
	if i < len(expected) {
		t.Expected, t.Held = expected[i], expect.Holds(answer, expected[i])
	}
	return t
}
