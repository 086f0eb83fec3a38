package replay

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// urlEncoded writes a query or a form. It keeps the order, which url.Values would lose.
func (r *renderer) urlEncoded(pairs []skill.Pair, spelling skill.Spelling) string {
	// An equals sign in a name would end the name.
	ofNames := spelling
	ofNames.Unescaped = strings.ReplaceAll(spelling.Unescaped, "=", "")
	ofNames.UnescapedInValues = strings.ReplaceAll(spelling.UnescapedInValues, "=", "")
	encoded := make([]string, len(pairs))
	for i, pair := range pairs {
		if pair.Encode != "" {
			pair.Value = template.Literal(r.encoded(r.fill(pair.Value, template.Plain), pair.Encode))
		}
		if encoded[i] = r.spell(pair.Name, ofNames); !pair.Bare {
			encoded[i] += "=" + r.spell(pair.Value, spelling)
		}
	}
	if spelling.Semicolons {
		return strings.Join(encoded, ";")
	}
	return strings.Join(encoded, "&")
}

// spell fills a template, and escapes its own text and its values each in their way.
func (r *renderer) spell(text string, spelling skill.Spelling) string {
	if !strings.Contains(text, "${") {
		return percentEncode(text, spelling, spelling.Unescaped)
	}
	parts, _ := template.Parse(text) // The skill has been validated.
	var escaped, literal strings.Builder
	endLiteral := func() {
		escaped.WriteString(template.Literal(percentEncode(literal.String(), spelling, spelling.Unescaped)))
		literal.Reset()
	}
	for _, part := range parts {
		if literal.WriteString(part.Text); part.Ref != nil {
			endLiteral()
			escaped.WriteString(part.Ref.String())
		}
	}
	endLiteral()
	return r.fill(escaped.String(), func(value string, _ template.Ref) (string, error) {
		return percentEncode(value, spelling, spelling.UnescapedInValues), nil
	})
}

func percentEncode(text string, spelling skill.Spelling, unescaped string) string {
	var out strings.Builder
	for _, b := range []byte(inCharset(text, spelling.Charset)) {
		isAlphanumeric := 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9'
		switch {
		case isAlphanumeric, strings.IndexByte("-_.~", b) >= 0, strings.IndexByte(unescaped, b) >= 0:
			out.WriteByte(b)
		case b == ' ' && spelling.Space == "":
			out.WriteByte('+')
		default:
			fmt.Fprintf(&out, "%%%02X", b)
		}
	}
	return out.String()
}

// inCharset encodes text as a browser encodes a form. Text that is not UTF-8 came from one of the site's own links,
// and so is in the site's charset already.
func inCharset(text, name string) string {
	if name == "" || !utf8.ValidString(text) {
		return text
	}
	encoding, _ := charset.Lookup(name)              // The skill has been validated.
	encoded, _ := encoding.NewEncoder().String(text) // This encoder writes &#N; for what it lacks.
	return encoded
}
