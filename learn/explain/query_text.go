package explain

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// asCode explains the quoted strings of a query one by one, and keeps the text around them.
func asCode(in Situation, s decode.Sample) (Explanation, bool) {
	around := decode.Quoted().Split(s.Value, -1)
	var literals [][]string
	alike := len(around) > 1 && len(s.Escapes) < maxNesting && s.Every(func(_ *decode.Call, value string) bool {
		literals = append(literals, decode.Quoted().FindAllString(value, -1))
		return slices.Equal(decode.Quoted().Split(value, -1), around)
	})
	if code := strings.Join(
		around,
		" ",
	); !alike || !decode.CodeText().MatchString(code) || s.Series[0].Example.IsSensitive(code) ||
		sensitive.IsSecretName(s.Name) {
		return Explanation{}, false
	}
	var whole Explanation
	for i, first := range literals[0] {
		var values []string
		for _, found := range literals {
			values = append(values, found[i][1:len(found[i])-1])
		}
		part := s.With(values)
		part.Escapes = slices.Concat([]string{decode.EscapeIn(s.Value, first[0])}, s.Escapes)
		if m := decode.ArgumentName().FindStringSubmatch(around[i]); m != nil {
			part.Name = m[1]
		}
		// A directive's argument is part of the page's own code.
		_, isCredential := credentialName(part)
		_, isFollowed := asFollowed(in, part)
		isCode := !isCredential && !isFollowed && !part.Varies() &&
			(part.IsHarmless() || directive().MatchString(around[i]) && !s.Series[0].Example.IsSensitive(part.Value))
		inner := because("it is part of the page's own query", s.Text(part.Value))
		if !isCode {
			inner = in.Value(part)
		}
		whole.add(s.Text(around[i]+first[:1]), inner)
		whole.Template += s.Text(first[:1])
	}
	whole.Template += s.Text(around[len(around)-1])
	return whole, true
}

var directive = lazyregexp.New(`@\w+\([^)]*$`)
