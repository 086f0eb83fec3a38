package decode

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// Scripts holds the text of a recording's script files, by address.
type Scripts map[string][]byte

func scriptsOf(r trace.Recording) Scripts {
	scripts := Scripts{}
	for _, x := range scriptFiles(r) {
		scripts[x.URL] = x.ResponseBody
	}
	return scripts
}

// scriptFiles returns the exchanges that gave a script's text. One from the browser's cache has the status 304.
func scriptFiles(r trace.Recording) []trace.Exchange {
	return slices.DeleteFunc(slices.Concat(r.Scripts, r.Exchanges), func(x trace.Exchange) bool {
		isScript := x.Kind == "script" || strings.Contains(x.ResponseHeader.Get("Content-Type"), "javascript")
		return !isScript || len(x.ResponseBody) == 0 || x.Status != http.StatusOK && x.Status != http.StatusNotModified
	})
}

// Read returns a script's text, or "" if the recording lacks it. It never fails.
func (s Scripts) Read(address string) (string, error) { return string(s[address]), nil }

// Around returns the text on either side of the place where a script has value as a whole string.
func (s Scripts) Around(value string, reach int) (before, after string, found bool) {
	for _, text := range s {
		for _, quote := range []string{`"`, `'`, "`"} {
			head, tail, isThere := bytes.Cut(text, []byte(quote+value+quote))
			// Maps have no order, so of several places the same one must be taken each time.
			if next := string(tail[:min(len(tail), reach)]); isThere && (!found || next < after) {
				before, after, found = string(head[max(0, len(head)-reach):]), next, true
			}
		}
	}
	return before, after, found
}
