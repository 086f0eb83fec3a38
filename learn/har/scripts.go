package har

import (
	"net/http"
	"strings"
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
	if recording.Scripts == nil {
		recording.Scripts = map[string][]byte{}
	}
	recording.Scripts[e.Request.URL] = text
	p.scriptBytes += len(e.Request.URL) + len(text)
}
