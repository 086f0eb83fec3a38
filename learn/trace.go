package learn

import (
	"bytes"
	"cmp"
	"html"
	"iter"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// These bound the search for one value's source, which keeps learning linear in the recording.
const (
	maxProducers = 12
	maxSelectors = 60
)

// asBinding explains a value by the earlier response that gave it.
func asBinding(in situation, s sample) (explanation, bool) {
	evidence := "a form of an earlier page held it"
	producer, from, ok := in.formField(s)
	if !ok {
		evidence = "an earlier response gave it, in every recording"
		producer, from, ok = in.source(s)
	}
	if !ok {
		return explanation{}, false
	}
	return need{kind: needsBinding, sample: s, producer: producer, from: from}.explained(evidence), true
}

// source finds the response that gave an id, a token or any value that varied.
func (in situation) source(s sample) (track, skill.Selector, bool) {
	isToken := sensitive.HoldsToken(s.value) && !sensitive.IsProtocolName(s.name) || sensitive.IsSecretName(s.name) && !isFlagOrEmpty(s.value)
	names := s.value != "" && (isID(s.value) && s.place == inPath || idNames.In(s.name) && isID(s.value) || cursorNames.In(s.name) && s.value[0] != '/' || uuidPattern().MatchString(s.value))
	traceable := s.value != "" && (s.varies() || isToken || names)
	if in.surveying {
		// With no task to go by, an id is the caller's choice.
		traceable = isToken && s.place != inPath && !idNames.In(s.name)
	}
	if !traceable && (len(in.seeking) == 0 || s.value == "" || s.place == inHeader || optionName().MatchString(s.name)) {
		return nil, skill.Selector{}, false
	}
	gives := func(c *call) bool {
		// A redirect to this very request is another way to its response, and no source for it.
		return c.doc != s.track[0].doc && c.mentions(s.value) && !slices.ContainsFunc(c.slots, func(o slot) bool { return o.value == s.value && (isToken || o.name == s.name || idNames.In(o.name)) })
	}
	var fallback track
	var doubtful skill.Selector
	for producer := range in.producers(s, gives) {
		selectors := s.linksFirst(producer.selectors(s))
		if !traceable {
			selectors = slices.DeleteFunc(selectors, func(from skill.Selector) bool { return !namesRow(producer[0].doc, from, in.seeking) })
		}
		if from, ok := in.firstThatGives(s, producer, slices.DeleteFunc(slices.Clone(selectors), s.couldBeChance)); ok {
			// A small id that no input led to, such as the user's own, gives way to one that an input did.
			if len(s.value) >= shortValue || s.varies() || picksByInput(from) || len(producer.carried()) > 0 {
				return producer, from, true
			}
			if fallback == nil {
				fallback, doubtful = producer, from
			}
		}
		// Chance seldom follows a value that changes.
		if fallback == nil && s.varies() {
			if from, ok := in.firstThatGives(s, producer, selectors); ok {
				fallback, doubtful = producer, from
			}
		}
	}
	if fallback == nil && traceable {
		return in.lostSource(s)
	}
	return fallback, doubtful, fallback != nil
}

// lostSource looks for a new thing's id in the write's response, whose body a browser drops if the page moves on at once.
// The selector is untried, so it may only lead to a last read that must show what was written.
func (in situation) lostSource(s sample) (track, skill.Selector, bool) {
	c := s.track[0]
	if s.place != inPath || c != in.outcome[0] || c.writes || !isID(s.value) || !c.take.isSteady(s.name) {
		return nil, skill.Selector{}, false
	}
	isLost := func(c *call) bool { return len(c.doc.Body) == 0 && strings.Contains(c.doc.MediaType(), "json") }
	for write := range in.producers(s, func(earlier *call) bool {
		return earlier.writes && in.planned(earlier) && !in.outcome.signsIn(earlier)
	}) {
		proven := slices.ContainsFunc(write.carried(), func(name string) bool {
			return !slices.Contains(s.track.carried(), name) && words.Holds(c.take.answer, c.take.inputs[name])
		})
		if proven && slices.ContainsFunc(write, isLost) {
			return write, skill.Selector{In: skill.Text, Pattern: `(?:/` + s.name + `\\?/|"id"\s*:\s*"?)([\w-]+)`}, true
		}
	}
	return nil, skill.Selector{}, false
}

const shortValue = 6

var keyNames = words.NewSet("id ids uid iid pk key number no value slug")

// couldBeChance reports whether nothing but a few equal characters ties a selector to the sample, as with a count that equals an id.
func (s sample) couldBeChance(from skill.Selector) bool {
	name := cmp.Or(from.Param, from.Attr, from.Path[strings.LastIndex(from.Path, "/")+1:])
	related := keyNames.In(name) || words.NewSet(strings.Join(words.Of(s.name+" "+s.label()), " ")).In(name)
	return len(s.value) < shortValue && !related && from.Pattern == "" && from.Attr != "href" && !picksByInput(from)
}

// namesRow reports whether a selector picks, by one of the inputs, a value that tells rows apart, as a flag does not.
func namesRow(doc *extract.Doc, from skill.Selector, inputs []string) bool {
	if !slices.ContainsFunc(inputs, func(name string) bool {
		return slices.ContainsFunc(from.Where, func(m skill.Match) bool { return m.Value == inputRef(name) })
	}) {
		return false
	}
	from.Where = nil
	found, _ := doc.Values(from, nil) // Only a match can fail.
	return len(found) > 2 || (len(found) == 2 && len(doc.Rows(from)) == 2)
}

func picksByInput(from skill.Selector) bool {
	return slices.ContainsFunc(from.Where, func(m skill.Match) bool { return len(template.Refs(m.Value)) > 0 })
}

// firstThatGives returns the first selector that finds exactly the sample's value in every recording.
func (in situation) firstThatGives(s sample, producer track, selectors []skill.Selector) (skill.Selector, bool) {
	for _, from := range selectors[:min(len(selectors), maxSelectors)] {
		// A kept session skips the sign-in, so a row picked there would be an earlier caller's.
		gives := (!picksByInput(from) || !in.outcome.signsIn(producer[0])) && !producer[0].take.selectsByData(from)
		for i := 0; gives && i < len(producer); i++ {
			found, err := producer[i].doc.Values(from, producer[i].take.lookup())
			gives = err == nil && len(found) == 1 && found[0].Value == s.values[i]
		}
		if gives {
			return from, true
		}
	}
	return skill.Selector{}, false
}

// producers yields the earlier tracks that pass a test: those in the plan, then reads, latest first.
func (in situation) producers(s sample, test func(*call) bool) iter.Seq[track] {
	first := s.track[0]
	var found []*call
	for _, c := range slices.Backward(first.take.calls[:first.index]) {
		if (in.planned(c) || len(found) < maxProducers) && !c.opaque && test(c) {
			found = append(found, c)
		}
	}
	rank := func(c *call) int {
		switch {
		case in.planned(c):
			return 0
		case !c.writes:
			return 1
		default:
			return 2
		}
	}
	slices.SortStableFunc(found, func(a, b *call) int { return cmp.Compare(rank(a), rank(b)) })
	return func(yield func(track) bool) {
		for _, c := range found {
			if t := c.before(s.track); t != nil && !yield(t) {
				return
			}
		}
	}
}

// mentions is a quick test of whether the response could give value.
func (c *call) mentions(value string) bool {
	for _, spelling := range []string{value, url.QueryEscape(value), html.EscapeString(value), template.JSONText(value), strings.ReplaceAll(value, "/", `\/`)} {
		if bytes.Contains(c.doc.Body, []byte(spelling)) {
			return true
		}
	}
	return len(c.headerSelectors(value)) > 0
}

// fulfil meets an explanation's needs, and returns its template with the names that they got.
func (p *plan) fulfil(e explanation) string {
	p.unexplained += e.unexplained
	p.localValues = append(p.localValues, e.localValues...)
	if len(e.needs) == 0 {
		return e.template
	}
	named := map[template.Source]template.Source{}
	for _, n := range e.needs {
		if _, met := named[n.placeholder()]; !met {
			named[n.placeholder()] = p.meet(n)
		}
	}
	return template.Repoint(e.template, func(source template.Source) template.Source { return cmp.Or(named[source], source) })
}

// meet adds to the plan what one need asks for, and returns where its value then comes from.
func (p *plan) meet(n need) template.Source {
	switch n.kind {
	case needsBinding:
		return template.Source{Scope: template.Bind, Name: p.binding(n.sample, n.producer, n.from)}
	case needsInput:
		return template.Source{Scope: template.Input, Name: p.addInput(n.sample, n.input)}
	case needsSecret:
		return template.Source{Scope: template.Vault, Name: p.names.Claim("secret")}
	case needsRandom:
		// The same made-up value in two places stays the same value.
		if p.made[n.sample.value] == "" {
			p.made[n.sample.value] = n.generator + "." + strconv.Itoa(len(p.made)+1)
		}
		return template.Source{Scope: template.New, Name: p.made[n.sample.value]}
	default:
		p.add(n.producer)
		return template.Source{}
	}
}

// binding adds the producer's step, and returns the name of its value.
func (p *plan) binding(s sample, producer track, from skill.Selector) string {
	step := p.add(producer)
	at := slices.IndexFunc(step.Bind, func(b skill.Binding) bool { return reflect.DeepEqual(b.From, from) })
	if at < 0 {
		at, step.Bind = len(step.Bind), append(step.Bind, skill.Binding{Name: p.names.Claim(s.label()), From: from})
	}
	return step.Bind[at].Name
}
