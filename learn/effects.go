package learn

import (
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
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

// A teaching is what the teacher said about a recording.
type teaching struct {
	intent    string
	statement skill.Statement
}

// A callEffect is what a recording shows of whether a call changed something.
type callEffect struct {
	// referer is the address of the page that made the call.
	referer string
}

// judgeCalls decides which calls are treated as writes.
func judgeCalls(takes []*take, recordings []Recording, intent string) {
	for i, t := range takes {
		t.teaching = teaching{intent: intent, statement: recordings[i].Statement}
	}
}

// readsByItself reports whether the call is a read without the teacher's word for it.
func (c *call) readsByItself() bool { return !c.writes }

// noteEffects gives the skill what its teacher said, and what its recordings showed, about its effect.
func (p *plan) noteEffects(s *skill.Skill) {
	taught := p.outcome[0].take.teaching
	s.Local.Effects = skill.LocalEffects{Taught: true, Intent: taught.intent, Statement: taught.statement}
}
