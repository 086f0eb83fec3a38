package replay

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// checkFallback fails if the answer is the one that the site gives for any value it does not know, such as the
// weather of its default city. It finds that out by asking for nonsense.
func checkFallback(ctx context.Context, x *run, answer extract.Answer) error {
	if !x.SendsControls || x.mayWrite() || answer.Empty {
		return nil
	}
	for _, in := range x.skill.Inputs {
		if !slices.Contains(x.skill.Outcome.Like.FallsBack, in.Name) || x.call.Inputs[in.Name] == "" {
			continue
		}
		isFallback, err := equalsFallback(ctx, x, in, x.mask(extract.Flatten(answer.Value)))
		if err != nil {
			return err
		}
		if isFallback {
			f := fail(CodeNotFound, "the site gives this same answer for any %s that it does not know", in.Name)
			f.next = advice.Textf("Check the input %s.", in.Name)
			return f
		}
	}
	return nil
}

func equalsFallback(ctx context.Context, x *run, in skill.Input, answer string) (bool, error) {
	asked := x.call.Inputs[in.Name]
	nonsense := in.Nonsense(asked)
	fallback, err := answerTo(ctx, x, in.Name, nonsense)
	// A caller may well ask for the default itself. It is then named in the answer to nonsense too.
	if err != nil || fallback == "" || holdsWhole(fallback, asked) {
		return false, err
	}
	blank := words.Blanking(asked, nonsense)
	ours, theirs := words.InText(blank(answer)), words.InText(blank(fallback))
	if slices.Equal(ours, theirs) {
		return true, nil
	}
	differsInNumbersOnly := slices.EqualFunc(ours, theirs, func(a, b string) bool { return a == b || hasDigit(a) && hasDigit(b) })
	if !differsInNumbersOnly {
		return false, nil
	}
	// The numbers may be the data, or only a clock. A second control shows which of them change by themselves.
	if fallback, err = answerTo(ctx, x, in.Name, nonsense); err != nil {
		return false, err
	}
	again := words.InText(blank(fallback))
	for i := range min(len(ours), len(again)) {
		if ours[i] != theirs[i] && theirs[i] == again[i] {
			return false, nil
		}
	}
	return len(again) == len(ours), nil
}

// holdsWhole does not find 7 in 17.
func holdsWhole(text, part string) bool {
	spaced := func(text string) string { return " " + strings.Join(words.InText(text), " ") + " " }
	return strings.Contains(spaced(text), spaced(part))
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

// answerTo repeats the run's steps with one input changed, and returns the text of the answer. That is empty if the
// site refuses the value. If the site fails, nothing is known of the first answer either, and that is an error.
func answerTo(ctx context.Context, x *run, name, value string) (string, error) {
	control := x.asControl()
	control.SendsControls, control.call.Pages = false, 0
	control.bound, control.call.Inputs = maps.Clone(x.bound), maps.Clone(x.call.Inputs)
	control.call.Inputs[name] = value
	if err := control.steps(ctx); err != nil {
		refusals := []Code{CodeNotFound, CodeRejected, CodeChanged, CodeRedirect, CodeNoMatch, CodeChoiceRequired, CodeInvalidInput}
		if slices.Contains(refusals, asFailure(err).code) {
			return "", nil
		}
		return "", err
	}
	if control.result.Empty {
		return "", nil
	}
	answer, err := codec.ParseJSON(string(control.result.Result))
	return extract.Flatten(answer), err
}
