package explain

import (
	"strings"

	"github.com/wayfare-market/wayfare/internal/encoded"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// asLocalValue keeps a value that was the same in several recordings, such as the user's town, so that the teacher
// need not give it again. It is withheld from the shape. A secret belongs in the vault, and a date would go stale.
func asLocalValue(in Situation, s decode.Sample) (Explanation, bool) {
	plain, isEncoded := encoded.Text(s.Value)
	if !isEncoded {
		plain = s.Value
	}
	isSecret := sensitive.IsSecretName(s.Name) && s.Place != decode.InPath || s.Series[0].Example.Private.IsIn(plain) ||
		sensitive.HoldsToken(plain) || decode.UUIDPattern().MatchString(plain)
	_, at := decode.ReadTime(s.Value)
	isDate := !at.IsZero() || decode.DateText().MatchString(plain)
	// JSON or GraphQL that the other explanations gave up on has data among its names, which would pass for the site's.
	isStructured := strings.ContainsAny(s.Value, "{}")
	if in.Surveying || len(s.Series) == 1 || s.Varies() || isSecret || isDate || isStructured {
		return Explanation{}, false
	}
	found := because("it was the same in every recording, and its source is unknown", s.Text(s.Value)).withoutSource()
	found.LocalValues = []string{s.Value}
	return found, true
}
