package fit

import (
	"slices"
	"strings"
)

// convert is the verb that a question about units stands for.
const convert = "convert"

// A conversion is a task such as "convert a weight of flour from grams to cups", however it was put.
type conversion struct {
	verb     string
	from, to part
	// stuff is what is measured, if that can change the answer.
	stuff []part
	// rest follows the unit that is wanted.
	rest []part
}

// conversionOf also reads a question, as in "what is a weight in grams in cups".
func (g *grammar) conversionOf(t task) (c conversion, ok bool) {
	if len(t.parts) < 2 {
		return c, false
	}
	c.verb = convert
	parts, toLink := t.parts, in
	switch {
	case !t.lookup && g.is(parts[0].noun(), converts) && len(parts[0].words) == 1:
		c.verb, parts, toLink = parts[0].noun(), parts[1:], to
	case !t.lookup || !g.isMeasure(parts[0].noun()):
		return c, false
	case len(parts) > 2 && g.is(parts[0].noun(), number) && parts[1].link == of && parts[1].bare && parts[2].link == are:
		// "How many cups is a weight in grams" was reworded as "the number of cups is ...", and has its target first.
		parts, toLink = slices.Concat(parts[2:], []part{{link: to, words: parts[1].words}}), to
		parts[0].link = object
	}
	end := len(parts) - 1
	for end > 0 && parts[end].link != toLink {
		end--
	}
	if end == 0 {
		return c, false
	}
	c.to, c.rest, c.stuff = parts[end], parts[end+1:], slices.Clone(parts[:end])
	start := slices.IndexFunc(c.stuff, func(p part) bool { return p.link == from || p.link == in })
	if p := c.stuff[0]; start < 0 && len(c.stuff) == 1 && len(p.words) == 2 && g.is(p.noun(), measures, query) {
		// "A Celsius temperature" is one from Celsius.
		c.stuff, start = []part{{link: object, words: p.words[1:]}, {link: from, words: p.words[:1]}}, 1
	}
	if start < 0 {
		// With no "from", the unit comes first: "grams of flour", or "a number of grams".
		if start = 0; len(c.stuff) > 1 && c.stuff[1].link == of && g.isMeasure(c.stuff[0].noun()) {
			start = 1
		}
	}
	c.from = c.stuff[start]
	c.stuff = slices.Delete(c.stuff, start, start+1)
	if slices.ContainsFunc(c.rest, func(p part) bool { return p.link == from }) ||
		slices.ContainsFunc(c.stuff, func(p part) bool { return p.link != of && p.link != object && p.link != first }) {
		return c, false
	}
	c.stuff = g.lessMeasure(c)
	return c, true
}

// lessMeasure returns a conversion's stuff without a first part that the units already imply.
func (g *grammar) lessMeasure(c conversion) []part {
	if len(c.stuff) == 0 || !g.isMeasure(c.stuff[0].noun()) {
		return c.stuff
	}
	p, source, target := c.stuff[0], g.measureOf(c.from), g.measureOf(c.to)
	plain := len(p.words) == 1 || len(p.words) == 2 && g.is(p.words[0], setting)
	// Kilograms make as many pounds whatever is weighed, but a length from UK to US is no weight from UK to US.
	if source != "" && source == target || plain && (source != "" || target != "" || g.is(p.noun(), quantity, number)) {
		return c.stuff[1:]
	}
	return c.stuff
}

// task puts the conversion in one order: "convert grams of flour to cups".
func (c conversion) task() task {
	parts := []part{{words: []string{c.verb}}, {link: object, words: c.from.words}}
	for _, p := range c.stuff {
		parts = append(parts, part{link: of, words: p.words})
	}
	return task{parts: slices.Concat(parts, []part{{link: to, words: c.to.words}}, c.rest)}
}

// alignConversions puts both tasks in one order, if the skill converts and the intent may ask for that.
func (g *grammar) alignConversions(asked, offered task) (task, task) {
	if o, ok := g.conversionOf(offered); ok && !offered.lookup {
		if a, ok := g.conversionOf(asked); ok {
			if len(a.stuff) == 0 && len(o.stuff) == 1 && len(o.stuff[0].words) == 1 && g.is(o.stuff[0].noun(), query) {
				// What is translated is words, whether or not the intent says so.
				o.stuff = nil
			}
			return a.task(), o.task()
		}
	}
	return asked, offered
}

func (g *grammar) isMeasure(word string) bool { return g.is(word, quantity, number, measures) }

// measureOf returns what a unit measures, or nothing if the part is no unit.
func (g *grammar) measureOf(p part) string {
	for _, list := range g.kinds[p.noun()] {
		if measure, ok := strings.CutPrefix(list, unitOf); ok && len(p.words) == 1 {
			return measure
		}
	}
	return ""
}
