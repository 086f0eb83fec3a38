package skill

import (
	"encoding/base64"

	"github.com/wayfare-market/wayfare/skill/template"
)

// The encodings of a Pair. Base64URL has no padding.
const (
	Base64    = "base64"
	Base64URL = "base64url"
)

// Encoded returns the pair's value as it is sent, once its template has been filled.
func (p Pair) Encoded(filled string) string {
	switch p.Encode {
	case Base64:
		return base64.StdEncoding.EncodeToString([]byte(filled))
	case Base64URL:
		return base64.RawURLEncoding.EncodeToString([]byte(filled))
	default:
		return filled
	}
}

func (v *validator) encodings(step Step) {
	lists := [][]Pair{step.Query, step.Headers}
	if step.Body != nil {
		lists = append(lists, step.Body.Fields)
	}
	for _, pairs := range lists {
		for _, pair := range pairs {
			if pair.Encode == "" {
				continue
			}
			v.require(pair.Encode == Base64 || pair.Encode == Base64URL, "%.40q is not an encoding", pair.Encode)
			// Once encoded, a secret could not be masked where a request is shown or a site repeats it.
			usesSecret := template.Uses(pair.Value, template.Vault) || template.Uses(pair.Value, template.Cookie)
			v.require(!usesSecret, "an encoded value cannot use a secret")
		}
	}
}
