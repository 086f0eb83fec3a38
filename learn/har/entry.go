package har

import (
	"encoding/base64"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/learn"
)

type pair struct{ Name, Value string }

type entry struct {
	StartedDateTime string
	ResourceType    string `json:"_resourceType"`
	Request         struct {
		Method, URL      string
		Headers, Cookies []pair
		PostData         postData
	}
	Response struct {
		Status           int
		Headers, Cookies []pair
		RedirectURL      string
		Content          struct{ MimeType, Text, Encoding string }
	}
	Messages []struct{ Type, Data string } `json:"_webSocketMessages"`
}

type postData struct {
	MimeType, Text string
	Params         []pair
}

var (
	webURL    = regexp.MustCompile(`(?i)^(https?|wss?)://`)
	mediaType = regexp.MustCompile(`(?i)^(image|font|audio|video)/|css|font|wasm`)
)

func (e *entry) skipReason() string {
	switch {
	case strings.EqualFold(e.Request.Method, http.MethodConnect):
		return "proxy tunnel"
	case !webURL.MatchString(e.Request.URL):
		return "not an HTTP request"
	default:
		return ""
	}
}

func (e *entry) exchange() learn.Exchange {
	started, _ := time.Parse(time.RFC3339Nano, e.StartedDateTime) // Without times, the file's order stands.
	x := learn.Exchange{
		Started: started, Kind: strings.ToLower(e.ResourceType), Method: strings.ToUpper(e.Request.Method), URL: e.Request.URL,
		RequestHeader: header(e.Request.Headers), Status: max(0, e.Response.Status), ResponseHeader: header(e.Response.Headers),
	}
	x.RequestBody = e.Request.PostData.body(x.RequestHeader)
	fillIn(x.ResponseHeader, "Content-Type", e.Response.Content.MimeType)
	fillIn(x.ResponseHeader, "Location", e.Response.RedirectURL)
	fillIn(x.RequestHeader, "Cookie", strings.Join(assignments(e.Request.Cookies), "; "))
	fillIn(x.ResponseHeader, "Set-Cookie", assignments(e.Response.Cookies)...)
	x.ResponseBody = e.responseBody(x.ResponseHeader.Get("Content-Type"))
	for _, message := range e.Messages {
		x.Frames = append(x.Frames, learn.Frame{Sent: message.Type == "send", Data: []byte(message.Data)})
	}
	return x
}

// header drops HTTP/2's pseudo-headers, and splits the values that Firefox joins with newlines.
func header(pairs []pair) http.Header {
	h := http.Header{}
	for _, p := range pairs {
		if !strings.HasPrefix(p.Name, ":") {
			for value := range strings.SplitSeq(p.Value, "\n") {
				h.Add(p.Name, value)
			}
		}
	}
	return h
}

// fillIn supplies a header that the exporter wrote only as a field.
func fillIn(h http.Header, name string, values ...string) {
	if h.Get(name) == "" && len(values) > 0 && values[0] != "" {
		h[name] = values
	}
}

func assignments(cookies []pair) []string {
	var texts []string
	for _, c := range cookies {
		texts = append(texts, c.Name+"="+c.Value)
	}
	return texts
}

// body rebuilds a form that the exporter wrote only as params.
func (p postData) body(h http.Header) []byte {
	if p.Text == "" && len(p.Params) == 0 {
		return nil
	}
	fillIn(h, "Content-Type", p.MimeType)
	if p.Text != "" {
		return []byte(p.Text)
	}
	if media, _, _ := mime.ParseMediaType(h.Get("Content-Type")); media == "multipart/form-data" {
		var out strings.Builder
		writer := multipart.NewWriter(&out)
		for _, param := range p.Params {
			_ = writer.WriteField(param.Name, param.Value) // A Builder never fails.
		}
		_ = writer.Close()
		h.Set("Content-Type", writer.FormDataContentType())
		return []byte(out.String())
	}
	var fields []string
	for _, param := range p.Params {
		fields = append(fields, url.QueryEscape(param.Name)+"="+url.QueryEscape(param.Value))
	}
	return []byte(strings.Join(fields, "&"))
}

// jsonp is how data that is loaded as a script begins.
var jsonp = regexp.MustCompile(`^\s*(/\*\*/\s*)?(typeof [^&]+&& )?[\w$.]+\(\s*(\{\s*"|\[)`)

func (e *entry) responseBody(contentType string) []byte {
	content := e.Response.Content
	if content.Text == "" || mediaType.MatchString(contentType) {
		return nil
	}
	body := []byte(content.Text)
	if strings.EqualFold(content.Encoding, "base64") {
		var err error
		if body, err = base64.StdEncoding.DecodeString(content.Text); err != nil {
			return nil
		}
	}
	if strings.Contains(contentType, "script") && !jsonp.Match(body[:min(len(body), 300)]) {
		return nil
	}
	return body
}
