package explain

import (
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/template"
)

var (
	// pairsText matches several URL-encoded pairs, or an address with a query.
	pairsText = lazyregexp.New(`^([^\s?=&]*\?|[\w.%\[\]-]+=[^\s&"]*&)[\w.%\[\]-]+=[^\s&"]*(&[\w.%\[\]-]+=[^\s&"]*)*$`)
	// encodedJSON matches the start of an object or a list that was percent-encoded whole.
	encodedJSON = lazyregexp.New(`(?i)^%[57]B`)
)

// An encodedPart is one percent-encoded value inside another, with the text since the part before it.
type encodedPart struct{ before, name, encoded, plain string }

func encodedParts(value string) (parts []encodedPart, ok bool) {
	if encodedJSON().MatchString(value) {
		plain, err := url.QueryUnescape(value)
		return []encodedPart{{encoded: value, plain: plain}}, err == nil
	}
	if !pairsText().MatchString(value) {
		return nil, false
	}
	separator := ""
	for pair := range strings.SplitSeq(value, "&") {
		lead, encoded, _ := strings.Cut(pair, "=")
		plain, err := url.QueryUnescape(encoded)
		if err != nil {
			return nil, false
		}
		name := lead[strings.IndexByte(lead, '?')+1:]
		parts, separator = append(parts, encodedPart{separator + lead + "=", name, encoded, plain}), "&"
	}
	return parts, true
}

// asNestedURL explains each part of URL-encoded text that travels inside another value, as in
// {"params": "query=red%20rope&page=0"}.
func asNestedURL(in Situation, s decode.Sample) (Explanation, bool) {
	var parsed [][]encodedPart
	alike := len(s.Escapes) < maxNesting && s.Every(func(c *decode.Call, value string) bool {
		parts, ok := encodedParts(value)
		parsed = append(parsed, parts)
		return ok && !wasTypedAsPairs(c.Example, value) && slices.EqualFunc(parts, parsed[0], func(a, b encodedPart) bool {
			return a.before == b.before && !c.Example.IsSensitive(a.before) && c.Example.Mask(a.before) == strings.ToLower(a.before)
		})
	})
	if !alike {
		return Explanation{}, false
	}
	// An address that the site supplied whole is surer than one put together here.
	if _, supplied := asBinding(in, s); supplied {
		return Explanation{}, false
	}
	escape := "percent"
	if slices.ContainsFunc(s.Values, func(value string) bool { return strings.Contains(value, "+") }) {
		escape = "url"
	}
	var found Explanation
	for i, inner := range parsed[0] {
		var values []string
		for _, parts := range parsed {
			values = append(values, parts[i].plain)
		}
		part := s.With(values)
		part.Escapes = slices.Concat([]string{escape}, s.Escapes)
		if inner.name != "" {
			part.Name = inner.name
		}
		explained := in.Value(part)
		if len(template.Refs(explained.Template)) == 0 {
			explained.Template = s.Text(inner.encoded) // A constant keeps the page's own spelling.
		}
		found.add(s.Text(inner.before), explained)
	}
	holdsInput := slices.ContainsFunc(template.Refs(found.Template), func(ref template.Ref) bool { return ref.Scope == template.Input })
	return found, holdsInput || s.Varies()
}

// wasTypedAsPairs reports whether the pairs are in an input, such as an address, and so are not the page's doing.
func wasTypedAsPairs(t *decode.Example, value string) bool {
	for _, input := range t.Inputs {
		if strings.Contains(input, "=") && strings.Contains(value, input) {
			return true
		}
	}
	return false
}
