package sharing

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
)

// trimProduct leaves out whatever in a shape's fingerprint repeats a withheld value.
func (c classification) trimProduct(shared *skill.Skill) {
	p := shared.Product
	if p == nil {
		return
	}
	// The prefix may leave only if the requests show it anyway. Where it was withheld, an input stands in them.
	if !shared.StaysUnder(p.Prefix) {
		p.Prefix = ""
	}
	for _, text := range []*string{&p.Name, &p.Version} {
		if c.repeats(*text) {
			*text = ""
		}
	}
	p.Marks = slices.DeleteFunc(p.Marks, func(mark string) bool {
		_, value, _ := strings.Cut(mark, ":")
		return c.repeats(value)
	})
	if len(p.Marks) == 0 {
		shared.Product = nil
	}
}
