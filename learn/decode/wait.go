package decode

import (
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/skill"
)

// A Wait is what package transport found that a call waited for. It is zero for a plain request.
type Wait struct {
	Poll    *skill.Poll
	Receive *skill.Receive
	// Ties are the same places, in the same order, for each call of a series.
	Ties []Tie
	// After are the earlier calls that must be sent first, although they may supply no value: the start of a job, the
	// poll for a result, or a socket's greeting.
	After []*Call
}

// Received is a message that a stream or a socket delivered.
type Received struct {
	// After is when the page last sent something on that connection, or opened it.
	After time.Time
	// Tree is the message as {event, data}.
	Tree any
}

// A Tie is a value by which a message names the request that it answers, such as a job's id.
type Tie struct {
	Path, Value string
	// AtEnd says that the message which ends the answer has it too.
	AtEnd bool
}

// AddedTo returns r with the tie among its conditions. equals is the template that gives its value.
func (t Tie) AddedTo(r skill.Receive, equals string) skill.Receive {
	condition := skill.Condition{Path: t.Path, Equals: equals}
	if r.Keep = append(slices.Clone(r.Keep), condition); t.AtEnd {
		r.Until = append(slices.Clone(r.Until), condition)
	}
	return r
}

// TieSamples returns the series' ties as values to explain, or nil if some call has others.
func (t Series) TieSamples() []Sample {
	var samples []Sample
	for i, tie := range t[0].Wait.Ties {
		s := Sample{Slot: Slot{Place: InQuery, Name: LastKey(tie.Path), Value: tie.Value}, Series: t}
		for _, c := range t {
			if len(c.Wait.Ties) != len(t[0].Wait.Ties) {
				return nil
			}
			s.Names, s.Values = append(s.Names, s.Name), append(s.Values, c.Wait.Ties[i].Value)
		}
		samples = append(samples, s)
	}
	return samples
}
