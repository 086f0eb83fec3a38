package ground

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"html"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

var (
	charsetParameter = lazyregexp.New(`(?i);\s*charset\s*=[^,;]*`)
	controlByte      = lazyregexp.New(`[\x00-\x08\x0e-\x1f]`)
	// longWord may be a token. It is taken with its name, if it has one as in YAML or a form.
	longWord = lazyregexp.New(`(?:([A-Za-z_-]{1,30})["']?\s*(?:=|:[\s"'])[\s"']*)?([\w.~+/%:|-]{15,}[\w+/-]=*)`)
	// escape is a character as markup or a script's string writes it.
	escape = lazyregexp.New(`&#?\w{2,8};|\\+(["'/]|u0022|x22)`)
)

// askForPlainText removes the headers by which a response could carry a secret past the mask: compressed, cut into
// ranges, or in another charset.
func askForPlainText(header http.Header) {
	for _, name := range []string{"Accept-Encoding", "Accept-Charset", "Range"} {
		header.Del(name)
	}
	for i, value := range header["Accept"] {
		header["Accept"][i] = charsetParameter().ReplaceAllString(value, "")
	}
}

// isText is false for an answer such as MessagePack or UTF-16, in which no token can be told. A page may be in an old charset.
func isText(header http.Header, body []byte) bool {
	return !controlByte().Match(body) && (utf8.Valid(body) || isPage(header, body))
}

func isPage(header http.Header, body []byte) bool {
	isOtherXML := bytes.HasPrefix(bytes.TrimSpace(body), []byte("<?xml")) && !bytes.Contains(body, []byte("<html"))
	return strings.Contains(strings.ToLower(cmp.Or(header.Get("Content-Type"), http.DetectContentType(body))), "html") && !isOtherXML
}

// xmlFields names each text by its element, and each attribute's value by the attribute.
func xmlFields(body []byte) (fields []field, _ error) {
	if !bytes.HasPrefix(bytes.TrimLeft(body, "\ufeff \t\r\n"), []byte("<")) {
		return nil, errEncoding
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	// Tokens are ASCII, whatever charset is declared.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	var element string
	for {
		next, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return fields, nil
		}
		if err != nil {
			return nil, err
		}
		switch node := next.(type) {
		case xml.StartElement:
			element = node.Name.Local
			for _, attribute := range node.Attr {
				if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
					fields = append(fields, field{attribute.Name.Local, attribute.Value})
				}
			}
		case xml.CharData:
			fields = append(fields, field{element, string(node)})
		}
	}
}

// wordFields reads a text of no known format. It leaves out what only repeats a redirect's address.
func wordFields(text, location string) (fields []field) {
	for _, found := range longWord().FindAllStringSubmatch(withoutEscapes(text), -1) {
		if !strings.Contains(location, found[2]) {
			fields = append(fields, field{found[1], found[2]})
		}
	}
	return fields
}

func withoutEscapes(text string) string {
	return escape().ReplaceAllStringFunc(text, func(escaped string) string {
		if escaped[0] == '&' {
			return html.UnescapeString(escaped)
		}
		if character := strings.TrimLeft(escaped, `\`); len(character) == 1 {
			return character
		}
		return `"`
	})
}
