package replay

import (
	"context"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/replay/advice"
)

// checkLabelSent fails if a filter found nothing because it was given a menu's label, such as "On hold", and the
// site wants the value on_hold. A menu that a script draws is in no recorded response, so learning cannot see its
// values. The control sends only the caller's own words, respelt.
func checkLabelSent(ctx context.Context, x *run) error {
	if !x.SendsControls || x.mayWrite() {
		return nil
	}
	for _, name := range x.skill.Outcome.Like.Searched {
		for _, value := range spellingsAsValue(x.call.Inputs[name]) {
			// A control that fails shows nothing about the first answer. That answer stands without it, so it is never paid for.
			if result, _ := resultFor(ctx, x.asControl(), name, value); result != nil {
				f := fail(CodeInvalidInput, "the site finds nothing for the input %s as it is written, but does for %q", name, value)
				f.next = advice.Plain("Call again with that spelling, if it is what you meant.")
				return f
			}
		}
	}
	return nil
}

// spellingsAsValue returns the values that a label usually stands for. A label is short, and starts with a capital.
func spellingsAsValue(label string) []string {
	const mostWords = 3
	parts := strings.Fields(strings.ToLower(label))
	if label == strings.ToLower(label) || len(parts) > mostWords {
		return nil
	}
	return slices.Compact([]string{strings.Join(parts, "_"), strings.Join(parts, "-")})
}
