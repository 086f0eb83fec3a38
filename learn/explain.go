package learn

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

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
	return skill.Pair{Name: name, Value: p.explain(s)}, true
}

// explain returns the template that gives the sample's values. The surest explanations come first.
func (p *plan) explain(s sample) string {
	for _, explanation := range []func(sample) (string, bool){
		p.asCredential, p.asNestedJSON, asInput, asUsername, p.asCookie, p.asClock, asCallback,
		p.asBinding, p.asPassword, p.asOption, p.asNew, p.asCode, p.asParts, p.asConstant, p.asLocalValue,
	} {
		if text, ok := explanation(s); ok {
			return text
		}
	}
	return p.asUnknown(s)
}

var (
	authScheme   = lazyRegexp(`^[A-Za-z]+ `)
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

func (p *plan) asCredential(s sample) (string, bool) {
	if name, ok := s.credentialName(); ok {
		return s.ref(template.Vault, name), true
	}
	scheme := schemeOf(s.name, s.value)
	if s.place != inHeader || !sensitive.IsSecretName(s.name) || scheme == "" {
		return "", false
	}
	if strings.EqualFold(scheme, "Basic ") {
		return scheme + s.ref(template.Vault, "basic"), true
	}
	var tokens []string
	for _, value := range s.values {
		tokens = append(tokens, strings.TrimPrefix(value, scheme))
	}
	return scheme + p.explain(s.with(tokens)), true
}

// maxNesting is the most filters that a placeholder can spend on the values around it.
const maxNesting = 2

// asNestedJSON explains each scalar of JSON that travels as a string.
func (p *plan) asNestedJSON(s sample) (string, bool) {
	var parsed [][]slot
	var end string
	alike := len(s.escapes) < maxNesting && s.every(func(c *call, value string) bool {
		slots, tail, ok := jsonSlots(value)
		parsed, end = append(parsed, slots), tail
		return ok && slices.EqualFunc(slots, parsed[0], func(a, b slot) bool { return a.before == b.before && !c.take.isSensitive(a.before) })
	})
	if !alike || s.track[0].take.isSensitive(end) {
		return "", false
	}
	var out strings.Builder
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
		out.WriteString(s.text(inner.before) + p.explain(part))
	}
	return out.String() + s.text(end), true
}

func asInput(s sample) (string, bool) {
	pieces, ok := s.findInputs()
	if !ok || slices.ContainsFunc(pieces, func(part piece) bool { return s.track[0].take.isSensitive(part.text) }) {
		return "", false
	}
	return s.join(pieces), true
}

func asUsername(s sample) (string, bool) {
	ok := s.every(func(c *call, value string) bool { return value != "" && slices.Contains(c.take.usernames, value) })
	// A user called admin does not make /admin a variable, unless the site's answers say so.
	if ok && s.place == inPath && commonAccounts[s.value] && !sensitive.IsPersonalName(strings.TrimSuffix(s.name, "s")) {
		return "", false
	}
	return s.ref(template.Vault, "username"), ok
}

var commonAccounts = words.NewSet("admin root user api test demo guest")

func (p *plan) asClock(s sample) (string, bool) {
	name, ok := s.asTime()
	if !ok || p.cameFromForm(s) {
		return "", false
	}
	return s.ref(template.Now, name), true
}

// asCallback fixes the name of a JSONP function, which the page numbers as it goes.
func asCallback(s sample) (string, bool) {
	return "callback", s.place == inQuery && s.value != "" && s.every(func(c *call, value string) bool {
		return bytes.Contains(c.doc.Body[:min(len(c.doc.Body), 300)], []byte(value+"(")) && c.doc.Format() == skill.JSON && c.doc.Body[0] != '{' && c.doc.Body[0] != '['
	})
}

var optionName = lazyRegexp(`(?i)^_?(sort([_-]?(by|order))?|order([_-]?by)?|limit|offset|page|size|per[_-]?page|page[_-]?size|max[_-]?results)$`)

// asOption keeps the outcome's sorting and paging open to the caller.
func (p *plan) asOption(s sample) (string, bool) {
	isOutcomes := slices.ContainsFunc(p.outcome[0].slots, func(o slot) bool { return o.name == s.name && o.value == s.value })
	if !isOutcomes || s.place == inPath || s.track[0].writes || !optionName().MatchString(s.name) || s.varies() || s.value == "" || !s.isHarmless() {
		return "", false
	}
	return s.ref(template.Input, p.addInput(s, skill.Input{Default: s.value})), true
}

func (p *plan) asNew(s sample) (string, bool) {
	before, name, after := s.asRandom()
	if name == "" || (p.surveying && s.place == inPath) {
		return "", false
	}
	// What the site said first is a thing that exists, even if no selector finds it.
	if c := s.track[0]; slices.ContainsFunc(c.take.calls[:c.index], func(earlier *call) bool { return earlier.mentions(s.value) }) {
		return "", false
	}
	// The same made-up value in two places stays the same value.
	if p.made[s.value] == "" {
		p.made[s.value] = name + "." + strconv.Itoa(len(p.made)+1)
	}
	return s.text(before) + s.ref(template.New, p.made[s.value]) + s.text(after), true
}

var argumentName = lazyRegexp(`([A-Za-z_]\w*)\W*$`)

// asCode explains the quoted strings of a query one by one, and keeps the text around them.
func (p *plan) asCode(s sample) (string, bool) {
	around := quoted().Split(s.value, -1)
	var literals [][]string
	alike := len(around) > 1 && len(s.escapes) < maxNesting && s.every(func(_ *call, value string) bool {
		literals = append(literals, quoted().FindAllString(value, -1))
		return slices.Equal(quoted().Split(value, -1), around)
	})
	if code := strings.Join(around, " "); !alike || !codeText().MatchString(code) || s.track[0].take.isSensitive(code) || sensitive.IsSecretName(s.name) {
		return "", false
	}
	var out strings.Builder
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
		inner := s.text(part.value)
		if !isCode {
			inner = p.explain(part)
		}
		out.WriteString(s.text(around[i]+first[:1]) + inner + s.text(first[:1]))
	}
	return out.String() + s.text(around[len(around)-1]), true
}

var directive = lazyRegexp(`@\w+\([^)]*$`)

func (p *plan) asConstant(s sample) (string, bool) {
	if s.varies() || !s.isHarmless() || (s.place == inPath && slices.Contains(p.variables, s.nth) && s.track[0] == p.outcome[0]) {
		return "", false
	}
	return s.text(s.value), true
}

var dateText = lazyRegexp(`\d{4}[-/.]\d\d?[-/.]\d|\d[-/.]\d\d?[-/.]\d{4}|^20\d{6}$`)

// asLocalValue keeps a value that was the same in several recordings, such as the user's town, so that the teacher
// need not give it again. It is withheld from the shape. A secret belongs in the vault, and a date would go stale.
func (p *plan) asLocalValue(s sample) (string, bool) {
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
	if p.surveying || len(s.track) == 1 || s.varies() || isSecret || isDate || isStructured {
		return "", false
	}
	p.unexplained++
	p.localValues = append(p.localValues, s.value)
	return s.text(s.value), true
}

// asUnknown leaves a value to the caller: in the vault if it looks secret, and otherwise as an input.
func (p *plan) asUnknown(s sample) string {
	p.unexplained++
	if s.place != inPath && (sensitive.IsSecretName(s.name) || s.place == inHeader || (sensitive.HoldsToken(s.value) && !idNames.In(s.name) && !s.varies())) &&
		!cursorNames.In(s.name) {
		name := identifier(s.name, "secret")
		if s.track[0].take.holdsData(s.name) {
			name = p.names.Claim("secret")
		}
		if name == "basic" || name == "username" {
			name += "_value"
		}
		return s.ref(template.Vault, name)
	}
	return s.ref(template.Input, p.addInput(s, skill.Input{Required: true}))
}
