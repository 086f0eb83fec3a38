package decode

import (
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// asSent undoes a browser's misreading of a recorded body. Chromium's tools read a text/* response that names no
// charset as Windows-1252, and so record € as â‚¬, although the page's script read it as UTF-8.
// Text that was really in Windows-1252 is almost never valid UTF-8 as well.
func asSent(header http.Header, recorded []byte) []byte {
	contentType := strings.ToLower(header.Get("Content-Type"))
	if !strings.HasPrefix(contentType, "text/") || strings.Contains(contentType, "charset") || !utf8.Valid(recorded) {
		return recorded
	}
	sent := make([]byte, 0, len(recorded))
	for _, r := range string(recorded) {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if r <= 0xff {
			// Browsers read the five bytes that the charset leaves undefined as control characters.
			b, ok = byte(r), true
		}
		if !ok {
			return recorded
		}
		sent = append(sent, b)
	}
	if !utf8.Valid(sent) {
		return recorded
	}
	return sent
}
