package har

import (
	"net/http"
	"strings"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// Scripts are kept only to find the ids in them, so one that is past a limit is passed over without a word.
const (
	maxScriptBytes  = 1 << 20
	maxScriptsBytes = 8 << 20
)

// keepScript keeps the text of a skipped entry, if it is a script and there is room.
func (p *parser) keepScript(e *entry) {
	c, recording := e.Response.Content, &p.file.Recording
	isScript := strings.Contains(strings.ToLower(c.MimeType), "javascript") && e.Request.Method == http.MethodGet
	isSetAside := strings.HasPrefix(c.Text, reference)
	if !isScript || isSetAside || c.Size.count() > maxScriptBytes || p.scriptBytes >= maxScriptsBytes {
		return
	}
	text, _ := p.body(c, header(e.Response.Headers)) // What cannot be read holds no id.
	if len(text) == 0 || len(text) > maxScriptBytes {
		return
	}
	// The headers show whether the site would give the same script to a guest.
	script := trace.Exchange{
		Kind: "script", Method: http.MethodGet, URL: e.Request.URL, RequestHeader: requestHeader(e),
		Status: e.Response.Status.count(), ResponseHeader: header(e.Response.Headers), ResponseBody: text,
	}
	recording.Scripts = append(recording.Scripts, script)
	p.scriptBytes += size(script)
}
