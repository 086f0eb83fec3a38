package explain

import (
	"strings"

	"github.com/wayfare-market/wayfare/internal/encoded"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

var shortWord = lazyregexp.New(`^[a-z]{1,5}$`)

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
	// One recording cannot show that a value is not the task's. But a header such as X-Gradio-User: app is no input,
	// and its word is too short to be a secret.
	isShownToRepeat := len(s.Series) > 1 || s.Place == decode.InHeader && shortWord().MatchString(s.Value)
	if in.Surveying || !isShownToRepeat || s.Varies() || isSecret || isDate || isStructured {
		return Explanation{}, false
	}
	found := because("it was the same in every recording, and its source is unknown", s.Text(s.Value)).withoutSource()
	found.LocalValues = []string{s.Value}
	return found, true
}
