// Package encoded finds the text inside a value that is written in percent escapes, JSON, base64 or hexadecimal.
package encoded

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxEncodings = 5
	// maxEncodedBytes spares decoding the images and files that responses embed.
	maxEncodedBytes = 16 << 10
)

// Readings returns a value with everything that decoding it gives, through a few layers.
func Readings(value string) []string { return readings(value, maxEncodings) }

func readings(value string, depth int) []string {
	all := []string{value}
	if depth == 0 || len(value) > maxEncodedBytes {
		return all
	}
	for _, inner := range decodings(value) {
		all = append(all, readings(inner, depth-1)...)
	}
	return all
}

func decodings(value string) (inner []string) {
	if plain, err := url.QueryUnescape(value); err == nil && plain != value {
		return []string{plain}
	}
	if found, ok := inJSON(value); ok {
		return found
	}
	if text, ok := Text(value); ok {
		return []string{text}
	}
	// An encoded part may stand among other text, as in a JWT, a signed cookie or an expression.
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(`.|'"[](){}&,:; `, r) }) {
		if text, ok := Text(strings.TrimPrefix(part, "base64-")); ok {
			inner = append(inner, text)
		}
	}
	return inner
}

// inJSON returns the scalars of one JSON value, or of several in a row. Express puts "j:" before JSON in a cookie.
func inJSON(value string) (all []string, ok bool) {
	if !strings.ContainsAny(value, `{["`) {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(strings.TrimPrefix(value, "j:")))
	for {
		var tree any
		if err := decoder.Decode(&tree); err != nil {
			return all, errors.Is(err, io.EOF)
		}
		all = append(all, scalars(tree)...)
	}
}

func scalars(node any) (all []string) {
	switch node := node.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			all = append(all, scalars(node[key])...)
		}
	case []any:
		for _, item := range node {
			all = append(all, scalars(item)...)
		}
	case string:
		all = []string{node}
	case float64:
		all = []string{strconv.FormatFloat(node, 'f', -1, 64)}
	}
	return all
}

// minEncodedBytes is the length below which ordinary words decode to text by chance.
const minEncodedBytes = 8

var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "")

// Text returns the readable text that a value holds in hexadecimal or base64, if it does.
func Text(value string) (string, bool) {
	if len(value) < minEncodedBytes {
		return "", false
	}
	data, err := hex.DecodeString(value)
	if err != nil {
		data, err = base64.RawStdEncoding.DecodeString(toStandardBase64.Replace(value))
	}
	text := string(data)
	isUnreadable := func(r rune) bool { return !unicode.IsGraphic(r) && !strings.ContainsRune("\t\r\n", r) }
	return text, err == nil && utf8.ValidString(text) && !strings.ContainsFunc(text, isUnreadable)
}
