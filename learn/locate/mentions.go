package locate

import (
	"bytes"
	"html"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Mentions is a quick test of whether the response could give value.
func Mentions(c *decode.Call, value string) bool {
	spellings := []string{
		value, url.QueryEscape(value), url.PathEscape(value), html.EscapeString(value), template.JSONText(value),
		strings.ReplaceAll(value, "/", `\/`),
	}
	for _, spelling := range slices.Compact(spellings) {
		if bytes.Contains(c.Doc.Body, []byte(spelling)) {
			return true
		}
	}
	return len(headerSelectors(c, value)) > 0 || strings.Contains(c.Doc.EncodedText(), value)
}
