package ground

import (
	"net/http"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

var (
	// plainForm begins with a name, and so is no JSON or XML even to a lax parser. Its punctuation is what skills may leave
	// unescaped.
	plainForm = lazyregexp.New(`^[\w%$.*-][\w.~%+&` + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(skill.Unescapable) + `-]*$`)
	// plainBoundary has no second parameter, such as boundary*, which some servers heed and others do not.
	plainBoundary = lazyregexp.New(`^multipart/form-data; ?boundary=([\w.+-]+)$`)
	// plainPart is how a browser begins a field, or a file input that was left empty.
	plainPart = lazyregexp.New(`^\r\nContent-Disposition: form-data; name="[^"\\;\r\n]+"(; filename="")?` +
		`(\r\nContent-Type: [\w/.+-]+)?\r\n\r\n`)
)

// hasOneReading reports whether every server finds in a body the fields that bodyFields finds. A skill chooses both the
// body and its Content-Type, so it could have a secret's field be part of another field to the ground.
func hasOneReading(header http.Header, body, kind string) bool {
	switch kind {
	case Form:
		return plainForm().MatchString(body)
	case multipartForm:
		return isPlainMultipart(header.Get("Content-Type"), body)
	default:
		return kind == JSON
	}
}

func isPlainMultipart(contentType, body string) bool {
	boundary := plainBoundary().FindStringSubmatch(contentType)
	if boundary == nil {
		return false
	}
	pieces := strings.Split(body, "--"+boundary[1])
	last := len(pieces) - 1
	if pieces[0] != "" || strings.TrimSuffix(pieces[last], "\r\n") != "--" {
		return false
	}
	for _, part := range pieces[1:last] {
		if !plainPart().MatchString(part) || !strings.HasSuffix(part, "\r\n") {
			return false
		}
	}
	return true
}

// asNoForm respells valid JSON so that a server which reads any body as a form finds no fields in it.
var asNoForm = strings.NewReplacer("&", `\u0026`, ";", `\u003b`).Replace
