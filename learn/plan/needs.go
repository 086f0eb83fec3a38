package plan

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/explain"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// pair explains one slot's name and value, or leaves the slot out.
func (p *plan) pair(s decode.Sample) (skill.Pair, bool) {
	name := template.Literal(s.Name)
	if s.Place == decode.InQuery || s.Place == decode.InField {
		names := s.With(s.Names)
		if pieces, ok := names.FindInputs(); ok && (names.Varies() || len(s.Series) == 1 && len(pieces[0].Text+pieces[len(pieces)-1].Text) > 0) {
			name = names.Join(pieces)
		}
	}
	if s.Partial && s.IsPair() {
		if !p.Surveying || s.Place != decode.InQuery || sensitive.IsSecretName(s.Name) {
			return skill.Pair{}, false
		}
		text := s.Ref(template.Input, p.addInput(s, skill.Input{}))
		p.reasons.value(s, text, []string{"only some calls of this route sent it, so it is optional"})
		return skill.Pair{Name: name, Value: text}, true
	}
	explanation := p.Value(s)
	text := p.fulfil(explanation)
	p.reasons.value(s, text, explanation.Evidence)
	if s.List != nil && s.List.Indexed {
		position := template.Refs(text)[0]
		position.Filters = []string{template.IndexFilter}
		name += "[" + position.String() + "]"
	}
	return skill.Pair{Name: name, Value: text}, true
}

// addInput declares an input for a value that no example named.
func (p *plan) addInput(s decode.Sample, in skill.Input) string {
	key := s.Label() + "\x00" + strings.Join(s.Values, "\x00")
	if p.added[key] != "" {
		return p.added[key]
	}
	in.Name, in.Type = p.names.Claim(s.Label()), skill.TypeString
	for _, narrower := range []string{skill.TypeBoolean, skill.TypeNumber, skill.TypeInteger} {
		fits := s.Every(func(_ *decode.Call, value string) bool { return skill.Input{Type: narrower}.Check(value) == nil })
		if fits && (s.Bare || (decode.OptionName().MatchString(s.Name) && narrower == skill.TypeInteger)) {
			in.Type = narrower
		}
	}
	p.inputs, p.added[key] = append(p.inputs, in), in.Name
	return in.Name
}

// fulfil meets an explanation's needs, and returns its template with the names that they got.
func (p *plan) fulfil(e explain.Explanation) string {
	p.unexplained += e.Unexplained
	p.localValues = append(p.localValues, e.LocalValues...)
	if len(e.Needs) == 0 {
		return e.Template
	}
	named := map[template.Source]template.Source{}
	for _, n := range e.Needs {
		if _, met := named[n.Placeholder()]; !met {
			named[n.Placeholder()] = p.meet(n)
		}
	}
	return template.Repoint(e.Template, func(source template.Source) template.Source { return cmp.Or(named[source], source) })
}

// meet adds to the plan what one need asks for, and returns where its value then comes from.
func (p *plan) meet(n explain.Need) template.Source {
	switch n.Kind {
	case explain.NeedsBinding:
		return template.Source{Scope: template.Bind, Name: p.binding(n.Sample, n.Producer, n.From)}
	case explain.NeedsHandout:
		return template.Source{Scope: template.Bind, Name: handout(p, n)}
	case explain.NeedsInput:
		return template.Source{Scope: template.Input, Name: p.addInput(n.Sample, n.Input)}
	case explain.NeedsSecret:
		return template.Source{Scope: template.Vault, Name: p.names.Claim("secret")}
	case explain.NeedsRandom:
		// The same made-up value in two places stays the same value.
		if p.made[n.Sample.Value] == "" {
			p.made[n.Sample.Value] = n.Generator + "." + strconv.Itoa(len(p.made)+1)
		}
		return template.Source{Scope: template.New, Name: p.made[n.Sample.Value]}
	default:
		p.add(n.Producer)
		p.reasons.step(n.Producer, "it set a cookie that a later request repeats")
		return template.Source{}
	}
}

// binding adds the producer's step, and returns the name of its value.
func (p *plan) binding(s decode.Sample, producer decode.Series, from skill.Selector) string {
	step := p.add(producer)
	at := slices.IndexFunc(step.Bind, func(b skill.Binding) bool { return reflect.DeepEqual(b.From, from) })
	if at < 0 {
		at, step.Bind = len(step.Bind), append(step.Bind, skill.Binding{Name: p.names.Claim(bindingLabel(s)), From: from, Each: s.List != nil})
	}
	return step.Bind[at].Name
}

// bindingLabel calls the value in /boards/7 board_id, and not board_2, when the input that picks it is called board.
func bindingLabel(s decode.Sample) string {
	label := s.Label()
	// A label is the segment before the value without its final s, which makes "companie" of /companies/7.
	for _, name := range []string{label, strings.TrimSuffix(label, "ie") + "y"} {
		if _, isInput := s.Series[0].Example.Inputs[name]; isInput && s.Place == decode.InPath && name != "id" {
			return name + "_id"
		}
	}
	return label
}
