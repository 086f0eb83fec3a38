package replay

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// checkFallback fails if the answer is the one that the site gives for any value it does not know, such as the
// weather of its default city. It finds that out by asking for nonsense.
func checkFallback(ctx context.Context, x *run, answer extract.Answer) error {
	if answer.Empty {
		return nil
	}
	return checkEachDoubted(x, func(in skill.Input) (bool, error) {
		return equalsFallback(ctx, x, in, x.mask(extract.Flatten(answer.Value)))
	})
}

// checkEachDoubted applies a test to each input for which the site is known to fall back, or has not been tried.
func checkEachDoubted(x *run, isFallback func(skill.Input) (bool, error)) error {
	if !x.SendsControls || x.mayWrite() {
		return nil
	}
	like := x.skill.Outcome.Like
	for _, in := range x.skill.Inputs {
		fallsBack := slices.Contains(like.FallsBack, in.Name)
		// An input that the answer must hold has a check of its own, which needs no further request.
		isUntried := slices.Contains(x.Untried, in.Name) && in.Type != skill.TypeBoolean && !slices.Contains(like.Searched, in.Name)
		if !fallsBack && !isUntried || x.call.Inputs[in.Name] == "" {
			continue
		}
		isSame, err := isFallback(in)
		// With no sign that the site has a fallback, a control that cannot be made takes nothing from the answer.
		if err != nil && (fallsBack || asFailure(err).code == CodeCancelled) {
			return err
		}
		if isSame {
			f := fail(CodeNotFound, "the site gives this same answer for any %s that it does not know", in.Name)
			f.next = advice.Textf("Check the input %s.", in.Name)
			return f
		}
	}
	return nil
}

// noteExact is given the error of a control that had no answer, and returns it.
func noteExact(x *run, in skill.Input, err error) error {
	// Many sites have no better answer than a 500 to a value that they lack. A gateway's error says nothing.
	crashed := err != nil && asFailure(err).httpStatus == http.StatusInternalServerError
	if (err == nil || crashed) && slices.Contains(x.Untried, in.Name) && !slices.Contains(x.result.Exact, in.Name) {
		x.result.Exact = append(x.result.Exact, in.Name)
	}
	return err
}

func equalsFallback(ctx context.Context, x *run, in skill.Input, answer string) (bool, error) {
	asked := x.call.Inputs[in.Name]
	nonsense := in.Nonsense(asked)
	fallback, err := answerTo(ctx, x, in.Name, nonsense)
	if fallback == "" {
		return false, noteExact(x, in, err)
	}
	// A caller may well ask for the default itself. It is then named in the answer to nonsense too.
	if holdsWhole(fallback, asked) {
		return false, nil
	}
	blank := words.Blanking(asked, nonsense)
	ours, theirs := words.InText(blank(answer)), words.InText(blank(fallback))
	if slices.Equal(ours, theirs) {
		return true, nil
	}
	differsInNumbersOnly := slices.EqualFunc(ours, theirs, func(a, b string) bool { return a == b || words.HasDigit(a) && words.HasDigit(b) })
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

// answerTo returns the text of the result for another value of an input. It is empty if there is none.
func answerTo(ctx context.Context, x *run, name, value string) (string, error) {
	result, err := resultFor(ctx, x, name, value)
	if result == nil {
		return "", err
	}
	answer, err := codec.ParseJSON(string(result))
	return extract.Flatten(answer), err
}

// resultFor repeats the run's steps with one input changed. The result is nil if the site refuses the value, or finds
// nothing. If the site fails, nothing is known of the first answer either, and that is an error.
func resultFor(ctx context.Context, x *run, name, value string) (json.RawMessage, error) {
	control := x.asControl()
	control.SendsControls, control.call.Pages, control.asksNonsense = false, 0, true
	control.bound, control.call.Inputs = maps.Clone(x.bound), maps.Clone(x.call.Inputs)
	control.call.Inputs[name] = value
	if slices.Contains(x.skill.Outcome.Like.FallsBack, name) {
		// The answer is refused without this control, so a site's fee for it would otherwise have been paid in vain.
		control.Payer = x.Payer
	}
	if err := control.steps(ctx); err != nil {
		refusals := []Code{CodeNotFound, CodeRejected, CodeChanged, CodeRedirect, CodeNoMatch, CodeChoiceRequired, CodeInvalidInput}
		f := asFailure(err)
		if slices.Contains(refusals, f.code) {
			return nil, nil
		}
		f.httpStatus = control.result.HTTPStatus
		return nil, f
	}
	if control.result.Empty {
		return nil, nil
	}
	return control.result.Result, nil
}
