package replay

import (
	"slices"

	"github.com/wayfare-market/wayfare/skill"
)

// MayBeOutdated reports whether a failure could mean that the skill does not match its site.
func MayBeOutdated(s *skill.Skill, code Code) bool {
	// A skill that needs no login can also be refused because the site requires a token of its guests.
	isRefusedGuest := !s.NeedsLogin() && (code == CodeUnauthorized || code == CodeForbidden)
	return isRefusedGuest || slices.Contains([]Code{CodeChanged, CodeNotFound, CodeRejected, CodeRedirect, CodeNoMatch}, code)
}
