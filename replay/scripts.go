package replay

import (
	"context"
	"net/http"
	"regexp"
	"slices"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// withScriptsApart moves the bindings that read scripts out of a step's Bind.
func withScriptsApart(step preparedStep) preparedStep {
	all := step.Bind
	step.Bind = nil
	for _, binding := range all {
		if binding.From.In == skill.Script {
			step.fromScripts = append(step.fromScripts, binding)
		} else {
			step.Bind = append(step.Bind, binding)
		}
	}
	return step
}

// bindings returns all that a step binds.
func (s preparedStep) bindings() []skill.Binding { return slices.Concat(s.Bind, s.fromScripts) }

// bindFromScripts takes a binding's value from the script files of the page that a step got.
func bindFromScripts(ctx context.Context, x *run, page *extract.Doc, step skill.Step, binding skill.Binding) (string, error) {
	pattern, err := regexp.Compile(binding.From.Pattern)
	if err != nil {
		return "", err
	}
	values, err := extract.InScripts(page, pattern, func(address string) (string, error) {
		script, err := x.send(ctx, Request{Method: http.MethodGet, URL: address}, true)
		if err != nil || script.Status != http.StatusOK {
			return "", networkFailure(ctx, step, err)
		}
		return script.Text(), checkSelectorCost(ctx, script, binding.From)
	})
	switch {
	case err != nil:
		return "", err
	case len(values) != 1:
		return "", diagnose(page, fail(CodeChanged, "the scripts of %s no longer give one value for %s", label(step), binding.Name))
	default:
		return values[0], nil
	}
}
