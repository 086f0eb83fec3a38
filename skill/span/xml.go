package span

import (
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// The markers around a CData span.
const (
	CDataStart = "<![CDATA["
	CDataEnd   = "]]>"
)

const (
	commentStart, commentEnd = "<!--", "-->"

	nameCharacter = `[\pL\pM\pN_.-]`
)

var (
	xmlToken = lazyregexp.New(
		`(?s)<!\[CDATA\[.*?]]>|<!--.*?-->|<!DOCTYPE[^\[>]*\[.*?]\s*>|<(?:[^>"']|"[^"]*"|'[^']*')*>|[^<]+`)
	xmlElement   = lazyregexp.New(`^<(?:` + nameCharacter + `+:)?(` + nameCharacter + `+)`)
	xmlAttribute = lazyregexp.New(`((?::|` + nameCharacter + `)+)\s*=\s*("[^"]*"|'[^']*')`)
	xmlQuoted    = lazyregexp.New(`"[^"]*"|'[^']*'`)
)

// InXML returns the text, the comments and the attributes' values of an XML document.
// Namespace declarations and <?xml ?> are protocol, and are left out.
func InXML(text string) []Span {
	var spans []Span
	element := ""
	add := func(kind Kind, start, end int, attribute string) {
		spans = append(spans, Span{Kind: kind, Start: start, End: max(start, end), Name: element, Attribute: attribute})
	}
	for _, m := range xmlToken().FindAllStringIndex(text, -1) {
		start, end := m[0], m[1]
		switch token := text[start:end]; {
		case token[0] != '<':
			add(Text, start, end, "")
		case strings.HasPrefix(token, CDataStart):
			add(CData, start+len(CDataStart), end-len(CDataEnd), "")
		case strings.HasPrefix(token, commentStart):
			add(Comment, start+len(commentStart), end-len(commentEnd), "")
		case strings.HasPrefix(token, "<!"):
			for _, quoted := range xmlQuoted().FindAllStringIndex(token, -1) {
				add(Comment, start+quoted[0]+1, start+quoted[1]-1, "")
			}
		case !strings.HasPrefix(token, "<?"):
			if name := xmlElement().FindStringSubmatch(token); name != nil {
				element = name[1]
			}
			for _, a := range xmlAttribute().FindAllStringSubmatchIndex(token, -1) {
				if name := token[a[2]:a[3]]; !strings.HasPrefix(name, "xmlns") {
					add(Attribute, start+a[4]+1, start+a[5]-1, name)
				}
			}
		}
	}
	return spans
}
