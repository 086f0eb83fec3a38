package scan

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/skill/codec"
)

const (
	maxLayers = 6
	// The layers of a text may come to maxGrowth times its length, and minLayerBytes more.
	maxGrowth     = 40
	minLayerBytes = 16 << 10
)

// layers returns a text and all that is encoded in it, each with its escapes undone. complete is false if the encodings
// go on past a limit.
func layers(text string) (all []string, complete bool) {
	seen, bytesLeft := map[string]bool{text: true}, maxGrowth*len(text)+minLayerBytes
	current := []string{text}
	for range maxLayers {
		var next []string
		for _, layer := range current {
			plain := decoded(layer)
			all = append(all, plain)
			for _, inner := range append(inBase64OrHex(plain), inJSON(layer)...) {
				if seen[inner] {
					continue
				}
				if bytesLeft -= len(inner); bytesLeft < 0 {
					return all, false
				}
				seen[inner], next = true, append(next, inner)
			}
		}
		current = next
	}
	return all, len(current) == 0
}

// A run of base64 may be a whole path segment, have slashes of its own, or follow a word, as in "base64-eyJ".
var encodedRuns = []*regexp.Regexp{
	regexp.MustCompile(`[A-Za-z0-9+_-]{16,}`),
	regexp.MustCompile(`[A-Za-z0-9+][A-Za-z0-9+/]{15,}`),
	regexp.MustCompile(`(?:eyJ|W3s)[A-Za-z0-9+/_-]{13,}`),
}

var urlAlphabet = strings.NewReplacer("+", "-", "/", "_")

// inBase64OrHex decodes each such run in text, and returns those that are text themselves.
func inBase64OrHex(text string) (texts []string) {
	for _, pattern := range encodedRuns {
		for _, run := range pattern.FindAllString(text, -1) {
			data, err := hex.DecodeString(run)
			if err != nil {
				data, err = base64.RawURLEncoding.DecodeString(urlAlphabet.Replace(run))
			}
			if err == nil && utf8.Valid(data) {
				texts = append(texts, string(data))
			}
		}
	}
	return texts
}

// inJSON returns the JSON in a JSON text's strings, and what the codecs with references make of the text. Those keep a
// name apart from its value: devalue writes {"password":"x"} as [{"password":1},"x"]. The other codecs leave the two
// side by side, where the scan sees them anyway.
func inJSON(text string) (texts []string) {
	text = asJSONEscapes.Replace(text)
	value, _ := codec.ParseJSON(text) // Other text has no scalars.
	for scalar := range codec.Scalars(value) {
		if inner, _ := scalar.(string); strings.ContainsAny(inner, "{[") {
			texts = append(texts, inner)
		}
	}
	for _, c := range codec.All() {
		if !c.Expands || !strings.ContainsAny(text, "{[") {
			continue
		}
		if tree, err := c.Decode(codec.SourceOf(text)); err == nil && (codec.IsObject(tree) || codec.IsList(tree)) {
			encoded, _ := json.Marshal(tree) // A codec's values always encode.
			texts = append(texts, fromJSONEscapes.Replace(string(encoded)))
		}
	}
	return texts
}

// JSON does not allow the characters that stand for placeholders.
var (
	asJSONEscapes   = strings.NewReplacer(placeholder, `\u0000`, credential, `\u0001`)
	fromJSONEscapes = strings.NewReplacer(`\u0000`, placeholder, `\u0001`, credential)
)
