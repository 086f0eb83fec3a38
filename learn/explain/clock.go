package explain

import (
	"fmt"
	"time"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/template"
)

func asClock(in Situation, s decode.Sample) (Explanation, bool) {
	name, ok := asTime(s)
	if !ok || in.cameFromForm(s) {
		return Explanation{}, false
	}
	return because("it follows the time at which the request was sent", s.Ref(template.Now, name)), true
}

const (
	// clockSlack covers a time that the page read when it loaded.
	clockSlack   = 90 * time.Second
	maxTimeShift = 400 * 24 * time.Hour
)

// asTime names the generator for values that lie at one distance from their request's time.
func asTime(s decode.Sample) (string, bool) {
	var names []string
	ok := s.Every(func(c *decode.Call, value string) bool {
		unit, at := decode.ReadTime(value)
		shift := at.Sub(c.Started)
		rounded := shift.Round(5 * time.Minute)
		if rounded != 0 {
			unit += fmt.Sprintf("%+d", int(rounded.Seconds()))
		}
		names = append(names, unit)
		// A value that is the same in every recording may be a fixed date. It counts as the clock only if it is the
		// present.
		return !at.IsZero() && shift.Abs() < maxTimeShift && (shift-rounded).Abs() < clockSlack && (rounded == 0 || s.Varies())
	})
	return names[0], ok && decode.AllEqual(names)
}
