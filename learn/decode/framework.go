package decode

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// ActionHeader names the server action that a request to Next.js calls.
const ActionHeader = "Next-Action"

// ActionFieldPrefix matches what React puts before the name of each field of a form that it sends to an action.
var ActionFieldPrefix = lazyregexp.New(`^_?\d+_`)

// withoutRouterState leaves out what a framework's router sends about the browser's own state: which layouts and
// which build it already has. A server answers in full without these, and they would be stale on any other day.
func withoutRouterState(slots []Slot) []Slot {
	sends := func(place Place, name string) bool {
		return slices.ContainsFunc(slots, func(s Slot) bool { return s.Place == place && s.Value == name })
	}
	hasHeader := func(name string) bool {
		return slices.ContainsFunc(slots, func(s Slot) bool { return s.Place == InHeader && s.Name == name })
	}
	callsAction, wantsFlight, wantsNuxtPayload := hasHeader(ActionHeader), hasHeader("Rsc"), sends(InPath, "_payload.json")
	for i, s := range slots {
		// This is a hash of the router's headers, and is empty without them.
		if wantsFlight && s.Place == InQuery && s.Name == "_rsc" {
			slots[i].Value = ""
		}
	}
	return slices.DeleteFunc(slots, func(s Slot) bool {
		switch s.Place {
		case InHeader:
			// A script that sets a header to a value that it lacks sends "undefined", as Dash does for a token.
			return s.Value == "undefined" || s.Name == "Next-Router-State-Tree" || s.Name == "Next-Url" || s.Name == "X-Deployment-Id"
		case InField:
			// These name the action when a form is sent without scripts. The header replaces them.
			return callsAction && strings.HasPrefix(ActionFieldPrefix().ReplaceAllString(s.Name, ""), "$ACTION_")
		case InQuery:
			return wantsNuxtPayload && (s.Name == "_b" || UUIDPattern().MatchString(s.Name))
		default:
			return false
		}
	})
}
