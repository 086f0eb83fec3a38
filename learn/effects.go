package learn

import (
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/words"
)

// MayWrite reports whether a recording holds a write besides its sign-in. What
// a page sends by itself before since is left out, as any visit would send it.
func MayWrite(recording Recording, since time.Time) bool {
	recording.Exchanges = slices.DeleteFunc(slices.Clone(recording.Exchanges), func(e Exchange) bool {
		return e.Kind != "document" && e.Started.Before(since) || e.Kind == "ping"
	})
	t := newTake(recording)
	t.findPrivate([]*take{t})
	return slices.ContainsFunc(t.calls, func(c *call) bool { return c.writes && (t.login == nil || t.login.call != c) })
}

var commitments = words.NewSet("buy pay order book reserve transfer checkout purchase confirm approve accept like follow vote clear reset")

// AsksToWrite reports whether an intent, or a button's label, starts with a verb that changes something.
func AsksToWrite(text string) bool {
	said := words.InText(strings.TrimPrefix(words.Fold(text), "please "))
	return len(said) > 0 && (writeVerbs[said[0]] || commitments[said[0]])
}
