package har

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill/codec"
)

type entry struct {
	StartedDateTime scalar
	ResourceType    string `json:"_resourceType"`
	// Priority is written by Chrome's developer tools alone.
	Priority scalar `json:"_priority"`
	Request  struct {
		Method, URL      string
		Headers, Cookies []pair
		BodySize         scalar
		PostData         struct {
			content
			Params []pair
		}
	}
	Response struct {
		Status           scalar
		Headers, Cookies []pair
		RedirectURL      string
		Content          content
	}
	Messages []message `json:"_webSocketMessages"`
}

type pair struct {
	Name, FileName string
	Value          scalar
}

type message struct {
	Type, Data string
	Opcode     scalar
	Time       scalar
}

// at reads the message's time, which Chrome writes in seconds and Playwright in milliseconds.
func (m message) at() time.Time {
	switch number, _ := strconv.ParseFloat(string(m.Time), 64); {
	case number > 1e12 && number < 1e13:
		return time.UnixMilli(int64(number))
	case number > 1e9 && number < 1e10:
		return time.UnixMilli(int64(number * 1000))
	default:
		return time.Time{}
	}
}

// A scalar is text that exporters also write as a number, or the other way round.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(s))
	case '{', '[', 'n':
	default:
		*s = scalar(data)
	}
	return nil
}

// count is zero for what is unknown, which exporters write as -1.
func (s scalar) count() int {
	n, _ := strconv.ParseFloat(string(s), 64)
	if n > 0 && n < 1<<31 {
		return int(n)
	}
	return 0
}

func (s scalar) time() (time.Time, bool) {
	text := strings.Replace(string(s), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, true
		}
	}
	ms, err := strconv.ParseInt(text, 10, 64)
	return time.UnixMilli(ms), err == nil && len(text) == len("1700000000000")
}

var (
	webURL    = lazyregexp.New(`(?i)^(https?|wss?)://`)
	assetType = lazyregexp.New(`(?i)^((image|font|audio|video)/|text/css|application/((x-)?font|vnd.ms-fontobject|wasm))`)
	// scriptedData is how JSON begins once its padding is off. Sites label it as a script too.
	scriptedData = lazyregexp.New(`^\s*(\{\s*["}]|\[)`)
)

func (p *parser) skipReason(e *entry) string {
	isRedirect := e.Response.Status.count()/100 == 3 && e.Response.Status.count() != http.StatusNotModified
	switch {
	case strings.EqualFold(e.Request.Method, http.MethodConnect):
		return "proxy tunnel"
	case !webURL().MatchString(e.Request.URL) || e.Request.Method == "":
		return "not an HTTP request"
	case strings.EqualFold(e.Request.Method, http.MethodGet) && !isRedirect && p.isAsset(e):
		return "image, font, style or script"
	default:
		return ""
	}
}

func (p *parser) isAsset(e *entry) bool {
	c, contentType := e.Response.Content, e.Response.Content.MimeType
	if at := slices.IndexFunc(e.Response.Headers, func(h pair) bool { return strings.EqualFold(h.Name, "Content-Type") }); at >= 0 {
		contentType = string(e.Response.Headers[at].Value)
	}
	if !strings.Contains(strings.ToLower(contentType), "script") {
		return assetType().MatchString(contentType)
	}
	start := []byte(p.start(c.Text))
	if c.File != "" || c.isBase64() {
		start, _ = p.body(c, header(e.Response.Headers)) // What cannot be read is no data.
	}
	return !scriptedData().MatchString(codec.WithoutPadding(string(start[:min(len(start), startBytes)])))
}

func (p *parser) exchange(e *entry) trace.Exchange {
	// An entry without a time is given that of the entry before it, so that sorting keeps their order.
	if at, ok := e.StartedDateTime.time(); ok {
		p.latest = at
	}
	x := trace.Exchange{
		Started: p.latest, Kind: strings.ToLower(e.ResourceType), Method: strings.ToUpper(e.Request.Method), URL: e.Request.URL,
		RequestHeader: requestHeader(e), Status: e.Response.Status.count(), ResponseHeader: header(e.Response.Headers),
	}
	fillIn(x.ResponseHeader, "Content-Type", strings.TrimPrefix(e.Response.Content.MimeType, "x-unknown"))
	fillIn(x.ResponseHeader, "Location", e.Response.RedirectURL)
	// Safari joins these headers with commas, which their dates also hold.
	if len(e.Response.Cookies) > len(x.ResponseHeader["Set-Cookie"]) {
		x.ResponseHeader["Set-Cookie"] = assignments(e.Response.Cookies)
	}
	var err error
	x.RequestBody, err = p.requestBody(e, x.RequestHeader)
	p.note(err)
	switch {
	case x.Kind == "websocket" || len(e.Messages) > 0:
		x.Frames, err = p.frames(e)
		p.note(err)
	case !p.isAsset(e):
		x.ResponseBody, err = p.body(e.Response.Content, x.ResponseHeader)
		p.note(cmp.Or(err, shortfall(x, e.Response.Content.Size.count())))
	}
	// A 304 with a body means that the browser used its cached copy, which the exporter wrote in place of the empty
	// response.
	if x.Status == http.StatusNotModified && len(x.ResponseBody) > 0 {
		x.Status = http.StatusOK
	}
	return x
}

func requestHeader(e *entry) http.Header {
	h := header(e.Request.Headers)
	fillIn(h, "Cookie", strings.Join(assignments(e.Request.Cookies), "; "))
	return h
}

func shortfall(x trace.Exchange, announced int) error {
	switch got := len(x.ResponseBody); {
	case x.Status/100 != 2 || x.Method == http.MethodHead || announced == 0:
		return nil
	case got == 0:
		return errNoBody
	case announced > got+got/100+len("\ufeff"):
		return errCutShort
	default:
		return nil
	}
}

// header drops HTTP/2's pseudo-headers, and splits the values that Firefox joins with newlines.
func header(pairs []pair) http.Header {
	h := http.Header{}
	for _, p := range pairs {
		if p.Name != "" && p.Name[0] != ':' && !strings.HasPrefix(string(p.Value), reference) {
			for value := range strings.SplitSeq(string(p.Value), "\n") {
				h.Add(p.Name, strings.TrimSpace(value))
			}
		}
	}
	return h
}

// fillIn supplies a header that the exporter wrote only as a field.
func fillIn(h http.Header, name, value string) {
	if h.Get(name) == "" && value != "" {
		h.Set(name, value)
	}
}

func assignments(cookies []pair) []string {
	var texts []string
	for _, c := range cookies {
		texts = append(texts, c.Name+"="+string(c.Value))
	}
	return texts
}

// frames reads a WebSocket's messages, which Playwright may attach as one on each line.
func (p *parser) frames(e *entry) (frames []trace.Frame, err error) {
	messages := e.Messages
	if name := e.Response.Content.File; name != "" {
		var lines []byte
		lines, err = p.attachment(name)
		for line := range bytes.Lines(lines) {
			var m message
			if json.Unmarshal(line, &m) != nil {
				err = errUnreadable
				continue
			}
			messages = append(messages, m)
		}
	}
	const binaryOpcode = 2
	for _, m := range messages {
		c := content{Text: m.Data}
		if m.Opcode.count() == binaryOpcode {
			c.Encoding = "base64"
		}
		data, missing := p.body(c, nil)
		frames, err = append(frames, trace.Frame{Sent: m.Type == "send", Data: data, At: m.at()}), cmp.Or(err, missing)
	}
	return frames, err
}
