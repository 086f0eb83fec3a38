package skill

import (
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/skill/template"
)

// IsHandoutStatus reports whether a refusal may hand out a token. Each of these says that the request was not handled,
// so sending it again cannot repeat a write. Laravel answers 419 for a missing token.
func IsHandoutStatus(status int) bool {
	const tokenExpired = 419
	return slices.Contains([]int{
		http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusConflict,
		http.StatusPreconditionFailed, tokenExpired, http.StatusPreconditionRequired,
	}, status)
}

// handout defines the bindings that a step takes from its own refusal, since its request uses them.
func (v *validator) handout(step Step) {
	v.require(step.Handout == 0 || IsHandoutStatus(step.Handout), "a %d hands out no token", step.Handout)
	for _, binding := range step.Bind {
		if binding.InRefusal {
			v.require(step.Handout != 0, "in_refusal needs the step's handout")
			v.require(binding.From.Rows == "", "a token in a refusal is no row")
			v.define(template.Bind, binding.Name)
		}
	}
}
