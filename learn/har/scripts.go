package har

import (
	"net/http"
	"strings"

	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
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
	if !isScript || !webURL().MatchString(e.Request.URL) || isSetAside || c.Size.count() > maxScriptBytes || p.scriptBytes >= maxScriptsBytes {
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
	// A script from the browser's cache is listed without the credentials that it was first fetched with.
	site, _ := skill.SiteOf(script.URL)
	for name := range p.credentials[site] {
		fillIn(script.RequestHeader, name, p.credentials[site].Get(name))
	}
	recording.Scripts = append(recording.Scripts, script)
	p.scriptBytes += size(script)
}

// noteCredentials remembers the latest cookies and login that a site was sent.
func (p *parser) noteCredentials(x trace.Exchange) {
	site, _ := skill.SiteOf(x.URL)
	for _, name := range []string{"Cookie", "Authorization"} {
		if value := x.RequestHeader.Get(name); value != "" {
			if p.credentials[site] == nil {
				p.credentials[site] = http.Header{}
			}
			p.credentials[site].Set(name, value)
		}
	}
}
