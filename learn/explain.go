package learn

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/encoded"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// pair explains one slot's name and value, or leaves the slot out.
func (p *plan) pair(s sample) (skill.Pair, bool) {
	name := template.Literal(s.name)
	if s.place == inQuery || s.place == inField {
		names := s.with(s.names)
		if pieces, ok := names.findInputs(); ok && (names.varies() || len(s.track) == 1 && len(pieces[0].text+pieces[len(pieces)-1].text) > 0) {
			name = names.join(pieces)
		}
	}
	if s.partial && s.isPair() {
		if !p.surveying || s.place != inQuery || sensitive.IsSecretName(s.name) {
			return skill.Pair{}, false
		}
		return skill.Pair{Name: name, Value: s.ref(template.Input, p.addInput(s, skill.Input{}))}, true
	}
	return skill.Pair{Name: name, Value: p.fulfil(p.situation.value(s))}, true
}

// An explainer says where a value comes from, or declines. It is pure: what it wants from the plan, it returns as needs.
type explainer func(situation, sample) (explanation, bool)

// explainers lists the surest explanations first. The first that holds in every recording is taken.
func explainers() []explainer {
	return []explainer{
		asCredential,
		asNestedJSON,
		asInput,
		asUsername,
		asCookie,
		asClock,
		asCallback,
		asBinding,
		asPassword,
		asOption,
		asNew,
		asCode,
		asParts,
		asConstant,
		asLocalValue,
	}
}

// A situation is what an explainer may know of the plan that it explains a value for.
type situation struct {
	// outcome is the request whose response holds the answer.
	outcome track
	// surveying means that no task was given, and that every data route becomes a skill.
	surveying bool
	// variables are the positions of the outcome's variable path segments, in a survey.
	variables []int
	// seeking names the inputs that reached no request. A value that never varied may be the id of a row that one picks.
	seeking []string
	// planned reports whether a call is already a step. A source that costs no further request is preferred.
	planned func(*call) bool
}

// value explains a sample. A value that no explainer can account for is left to the caller, and never guessed.
func (in situation) value(s sample) explanation {
	for _, explain := range explainers() {
		if found, ok := explain(in, s); ok {
			return found
		}
	}
	return asUnknown(s)
}

// An explanation is the template that gives a sample's values, with the evidence for it.
type explanation struct {
	// template holds the placeholder of each of needs, which the plan replaces by a name of its choice.
	template string
	needs    []need
	// evidence has a sentence for each part of the value. It quotes no recorded value.
	evidence []string
	// unexplained counts the parts that have no known source.
	unexplained int
	// localValues are the constants that look like data, and not like the site's vocabulary.
	localValues []string
}

func because(evidence, text string, needs ...need) explanation {
	return explanation{template: text, needs: needs, evidence: []string{evidence}}
}

// withoutSource marks an explanation as a fallback, so that a plan that needs none is preferred.
func (e explanation) withoutSource() explanation {
	e.unexplained++
	return e
}

// add appends some literal template text, and then the explanation of the next part of the value.
func (e *explanation) add(text string, part explanation) {
	e.template += text + part.template
	e.needs = append(e.needs, part.needs...)
	e.evidence = append(e.evidence, part.evidence...)
	e.unexplained += part.unexplained
	e.localValues = append(e.localValues, part.localValues...)
}

// A needKind is something that only the plan can give, since it takes a step or a name that is not yet in use.
type needKind int

// The kinds of need.
const (
	// needsStep asks for producer to be sent first. It has no placeholder.
	needsStep needKind = iota
	// needsBinding also asks for the value that from finds in its response.
	needsBinding
	// needsInput asks for a new input, like input.
	needsInput
	// needsSecret asks for a new name in the vault.
	needsSecret
	// needsRandom asks for a value from generator, which stays the same wherever the recording had the same.
	needsRandom
)

// A need is what an explanation asks of the plan.
type need struct {
	kind      needKind
	sample    sample
	producer  track
	from      skill.Selector
	input     skill.Input
	generator string
}

// placeholder stands for the need in a template. Equal needs have equal placeholders, and no binding has such a name.
func (n need) placeholder() template.Source {
	producer := -1
	if n.producer != nil {
		producer = n.producer[0].index
	}
	key := fmt.Sprintf("%d %q %q %d %#v %#v %q", n.kind, n.sample.label(), n.sample.values, producer, n.from, n.input, n.generator)
	return template.Source{Scope: template.Bind, Name: fmt.Sprintf("need.%.12x", sha256.Sum256([]byte(key)))}
}

// ref writes the placeholder, escaped for the sample's position.
func (n need) ref() string { return n.sample.ref(template.Bind, n.placeholder().Name) }

// explained is the explanation of a value that is only the need's.
func (n need) explained(evidence string) explanation { return because(evidence, n.ref(), n) }

var (
	authScheme   = lazyregexp.New(`^[A-Za-z]+ `)
	knownSchemes = words.NewSet("basic bearer token jwt oauth apikey key bot")
)

// schemeOf returns the start of a secret header that is no part of its secret. Any other word may be of a passphrase.
func schemeOf(name, value string) string {
	scheme := authScheme().FindString(value)
	rest := value[len(scheme):]
	if knownSchemes[strings.ToLower(strings.TrimSpace(scheme))] || strings.EqualFold(name, "Authorization") && !authScheme().MatchString(rest) && cookies.LooksRandom(rest) {
		return scheme
	}
	return ""
}

func asCredential(in situation, s sample) (explanation, bool) {
	if name, ok := s.credentialName(); ok {
		return because("it was sent to sign in", s.ref(template.Vault, name)), true
	}
	scheme := schemeOf(s.name, s.value)
	if s.place != inHeader || !sensitive.IsSecretName(s.name) || scheme == "" {
		return explanation{}, false
	}
	if strings.EqualFold(scheme, "Basic ") {
		return because("it is a login for HTTP Basic", scheme+s.ref(template.Vault, "basic")), true
	}
	var tokens []string
	for _, value := range s.values {
		tokens = append(tokens, strings.TrimPrefix(value, scheme))
	}
	var found explanation
	found.add(scheme, in.value(s.with(tokens)))
	return found, true
}

// maxNesting is the most filters that a placeholder can spend on the values around it.
const maxNesting = 2

// asNestedJSON explains each scalar of JSON that travels as a string.
func asNestedJSON(in situation, s sample) (explanation, bool) {
	var parsed [][]slot
	var end string
	alike := len(s.escapes) < maxNesting && s.every(func(c *call, value string) bool {
		slots, tail, ok := jsonSlots(value)
		parsed, end = append(parsed, slots), tail
		return ok && slices.EqualFunc(slots, parsed[0], func(a, b slot) bool { return a.before == b.before && !c.take.isSensitive(a.before) })
	})
	if !alike || s.track[0].take.isSensitive(end) {
		return explanation{}, false
	}
	var found explanation
	for i, inner := range parsed[0] {
		var values []string
		for _, slots := range parsed {
			values = append(values, slots[i].value)
		}
		part := s.with(values)
		part.name, part.escapes = cmp.Or(inner.name, s.name), slices.Concat([]string{"json"}, s.escapes)
		if inner.bare {
			part.escapes[0] = "word"
		}
		found.add(s.text(inner.before), in.value(part))
	}
	found.template += s.text(end)
	return found, true
}

func asInput(_ situation, s sample) (explanation, bool) {
	pieces, ok := s.findInputs()
	if !ok || slices.ContainsFunc(pieces, func(part piece) bool { return s.track[0].take.isSensitive(part.text) }) {
		return explanation{}, false
	}
	return because("it holds what was typed, in every recording", s.join(pieces)), true
}

func asUsername(_ situation, s sample) (explanation, bool) {
	ok := s.every(func(c *call, value string) bool { return value != "" && slices.Contains(c.take.usernames, value) })
	// A user called admin does not make /admin a variable, unless the site's answers say so.
	if ok && s.place == inPath && commonAccounts[s.value] && !sensitive.IsPersonalName(strings.TrimSuffix(s.name, "s")) {
		return explanation{}, false
	}
	return because("it is the name that signed in", s.ref(template.Vault, "username")), ok
}

var commonAccounts = words.NewSet("admin root user api test demo guest")

func asClock(in situation, s sample) (explanation, bool) {
	name, ok := s.asTime()
	if !ok || in.cameFromForm(s) {
		return explanation{}, false
	}
	return because("it follows the time at which the request was sent", s.ref(template.Now, name)), true
}

// asCallback fixes the name of a JSONP function, which the page numbers as it goes.
func asCallback(_ situation, s sample) (explanation, bool) {
	found := because("the response calls a function of this name", "callback")
	return found, s.place == inQuery && s.value != "" && s.every(func(c *call, value string) bool {
		return bytes.Contains(c.doc.Body[:min(len(c.doc.Body), 300)], []byte(value+"(")) && c.doc.Format() == skill.JSON && c.doc.Body[0] != '{' && c.doc.Body[0] != '['
	})
}

var optionName = lazyregexp.New(`(?i)^_?(sort([_-]?(by|order))?|order([_-]?by)?|limit|offset|page|size|per[_-]?page|page[_-]?size|max[_-]?results)$`)

// asOption keeps the outcome's sorting and paging open to the caller.
func asOption(in situation, s sample) (explanation, bool) {
	isOutcomes := slices.ContainsFunc(in.outcome[0].slots, func(o slot) bool { return o.name == s.name && o.value == s.value })
	if !isOutcomes || s.place == inPath || s.track[0].writes || !optionName().MatchString(s.name) || s.varies() || s.value == "" || !s.isHarmless() {
		return explanation{}, false
	}
	option := need{kind: needsInput, sample: s, input: skill.Input{Default: s.value}}
	return option.explained("it sets the order or the page of the answer"), true
}

func asNew(in situation, s sample) (explanation, bool) {
	before, name, after := s.asRandom()
	if name == "" || (in.surveying && s.place == inPath) {
		return explanation{}, false
	}
	// What the site said first is a thing that exists, even if no selector finds it.
	if c := s.track[0]; slices.ContainsFunc(c.take.calls[:c.index], func(earlier *call) bool { return earlier.mentions(s.value) }) {
		return explanation{}, false
	}
	random := need{kind: needsRandom, sample: s, generator: name}
	return because("it looks random, and no earlier response gave it", s.text(before)+random.ref()+s.text(after), random), true
}

var argumentName = lazyregexp.New(`([A-Za-z_]\w*)\W*$`)

// asCode explains the quoted strings of a query one by one, and keeps the text around them.
func asCode(in situation, s sample) (explanation, bool) {
	around := quoted().Split(s.value, -1)
	var literals [][]string
	alike := len(around) > 1 && len(s.escapes) < maxNesting && s.every(func(_ *call, value string) bool {
		literals = append(literals, quoted().FindAllString(value, -1))
		return slices.Equal(quoted().Split(value, -1), around)
	})
	if code := strings.Join(around, " "); !alike || !codeText().MatchString(code) || s.track[0].take.isSensitive(code) || sensitive.IsSecretName(s.name) {
		return explanation{}, false
	}
	var whole explanation
	for i, first := range literals[0] {
		var values []string
		for _, found := range literals {
			values = append(values, found[i][1:len(found[i])-1])
		}
		part := s.with(values)
		part.escapes = slices.Concat([]string{escapeIn(s.value, first[0])}, s.escapes)
		if m := argumentName().FindStringSubmatch(around[i]); m != nil {
			part.name = m[1]
		}
		// A directive's argument is part of the page's own code.
		_, isCredential := part.credentialName()
		isCode := !isCredential && !part.varies() && (part.isHarmless() || directive().MatchString(around[i]) && !s.track[0].take.isSensitive(part.value))
		inner := because("it is part of the page's own query", s.text(part.value))
		if !isCode {
			inner = in.value(part)
		}
		whole.add(s.text(around[i]+first[:1]), inner)
		whole.template += s.text(first[:1])
	}
	whole.template += s.text(around[len(around)-1])
	return whole, true
}

var directive = lazyregexp.New(`@\w+\([^)]*$`)

func asConstant(in situation, s sample) (explanation, bool) {
	if s.varies() || !s.isHarmless() || (s.place == inPath && slices.Contains(in.variables, s.nth) && s.track[0] == in.outcome[0]) {
		return explanation{}, false
	}
	return because("it never varied, and is a flag, a short word or the protocol's", s.text(s.value)), true
}

var dateText = lazyregexp.New(`\d{4}[-/.]\d\d?[-/.]\d|\d[-/.]\d\d?[-/.]\d{4}|^20\d{6}$`)

// asLocalValue keeps a value that was the same in several recordings, such as the user's town, so that the teacher
// need not give it again. It is withheld from the shape. A secret belongs in the vault, and a date would go stale.
func asLocalValue(in situation, s sample) (explanation, bool) {
	plain, isEncoded := encoded.Text(s.value)
	if !isEncoded {
		plain = s.value
	}
	isSecret := sensitive.IsSecretName(s.name) && s.place != inPath || s.track[0].take.private.isIn(plain) ||
		sensitive.HoldsToken(plain) || uuidPattern().MatchString(plain)
	_, at := readTime(s.value)
	isDate := !at.IsZero() || dateText().MatchString(plain)
	// JSON or GraphQL that the other explanations gave up on has data among its names, which would pass for the site's.
	isStructured := strings.ContainsAny(s.value, "{}")
	if in.surveying || len(s.track) == 1 || s.varies() || isSecret || isDate || isStructured {
		return explanation{}, false
	}
	found := because("it was the same in every recording, and its source is unknown", s.text(s.value)).withoutSource()
	found.localValues = []string{s.value}
	return found, true
}

// asUnknown leaves a value to the caller: in the vault if it looks secret, and otherwise as an input.
func asUnknown(s sample) explanation {
	if s.place != inPath && (sensitive.IsSecretName(s.name) || s.place == inHeader || (sensitive.HoldsToken(s.value) && !idNames.In(s.name) && !s.varies())) &&
		!cursorNames.In(s.name) {
		const evidence = "its source is unknown, and it looks secret"
		if s.track[0].take.holdsData(s.name) {
			return need{kind: needsSecret, sample: s}.explained(evidence).withoutSource()
		}
		name := identifier(s.name, "secret")
		if name == "basic" || name == "username" {
			name += "_value"
		}
		return because(evidence, s.ref(template.Vault, name)).withoutSource()
	}
	asked := need{kind: needsInput, sample: s, input: skill.Input{Required: true}}
	return asked.explained("its source is unknown, so the caller gives it").withoutSource()
}
