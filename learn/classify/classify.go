// Package classify says what each request of a recording is for: signing in, renewing a session,
// reading or writing. It notes its findings in the decoded examples. Without evidence of a read, a request is a write.
package classify

import (
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
)

// All says what each call is: a sign-in, a renewal, a read or a write. It notes that in the examples,
// and returns what they show of how the site knew its user. examples are the decoded recordings, in the same order.
func All(examples []*decode.Example, recordings []trace.Recording, intent string) Accesses {
	Calls(examples, recordings, intent)
	all := findAccess(examples, recordings)
	findOrigins(examples, recordings, all)
	return all
}

// Calls finds each example's sign-in and private values, and then its writes.
func Calls(examples []*decode.Example, recordings []trace.Recording, intent string) {
	for _, t := range examples {
		findLogin(t)
	}
	for _, t := range examples {
		findPrivate(t, examples)
	}
	for i, t := range examples {
		findCauses(t, recordings[i])
	}
	judgeCalls(examples, recordings, intent)
}
