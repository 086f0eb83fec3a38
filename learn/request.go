package learn

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/span"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A place is the part of a request that holds a value.
type place string

const (
	inPath   place = "path"
	inQuery  place = "query"
	inHeader place = "header"
	inField  place = "field"
	inJSON   place = skill.JSON
	inXML    place = skill.XML
	inText   place = skill.Text
)

// A slot is one decoded value of a request.
type slot struct {
	place place
	// name is the parameter, the nearest key or element, or the previous path segment.
	name  string
	value string
	// nth counts the earlier slots of this place and name. In a path it is the position.
	nth int
	// before is the markup between the previous slot of a JSON or XML body and this one.
	before string
	// bare marks a JSON number or boolean.
	bare bool
	// spans marks a part of a path that an input with slashes filled.
	spans bool
}

// literal returns the template that puts exactly text in the slot.
func (s slot) literal(text string) string {
	switch s.place {
	case inPath:
		text = (&url.URL{Path: "/" + strings.ReplaceAll(text, "/", "\x00")}).EscapedPath()[1:]
		text = strings.ReplaceAll(text, "%00", "%2F")
	case inJSON:
		text = template.JSONText(text)
	case inXML:
		text = template.XMLText(text)
	}
	return template.Literal(text)
}

// A request is a list of slots, with what is needed to put them together again.
type request struct {
	method, origin string
	slots          []slot
	bodyKind       string
	// bodyEnd is the markup after the last slot.
	bodyEnd string
	// opaque marks a body that a skill cannot hold: a file, or bytes that are not text.
	opaque bool
}

// Browsers and tracers add these, and replay either sets its own or needs none.
var ambientHeader = lazyregexp.New(`(?i)^(:.*|host|cookie|connection|keep-alive|content-length|transfer-encoding|te|upgrade.*|user-agent|` +
	`accept-(encoding|language|charset)|referer|cache-control|pragma|priority|dnt|purpose|range|if-(none-match|modified-since|range)|sec-.*|proxy-.*|` +
	`traceparent|tracestate|baggage|sentry-trace|newrelic|x-(b3|datadog|forwarded)-.*|x-client-data)$`)

func (t *take) parseRequest(method string, u *url.URL, header http.Header, body []byte) request {
	r := request{method: strings.ToUpper(method)}
	r.origin, _ = skill.OriginOf(u.String())
	previous := ""
	for i, segment := range strings.Split(strings.TrimPrefix(u.EscapedPath(), "/"), "/") {
		value, _ := url.PathUnescape(segment) // EscapedPath is well formed.
		r.slots, previous = append(r.slots, slot{place: inPath, name: previous, value: value, nth: i}), value
	}
	for _, name := range t.inputNames() {
		r.slots = joinSegments(r.slots, t.inputs[name])
	}
	rest := pairSlots(inQuery, u.RawQuery)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if value := strings.Join(header[name], ", "); sendsHeader(r.method, name, value, len(body) > 0) {
			rest = append(rest, slot{place: inHeader, name: http.CanonicalHeaderKey(name), value: value})
		}
	}
	r.slots = append(r.slots, numbered(append(rest, r.parseBody(header.Get("Content-Type"), body, t.isDataKey)...))...)
	return r
}

// joinSegments makes one slot of the segments that an input such as a file's path was spread over.
func joinSegments(segments []slot, input string) []slot {
	parts := strings.Split(input, "/")
	for at := 0; len(parts) > 1 && at+len(parts) <= len(segments); at++ {
		if slices.EqualFunc(segments[at:at+len(parts)], parts, func(s slot, part string) bool { return s.value == part }) {
			segments[at].value, segments[at].spans = input, true
			segments = slices.Delete(segments, at+1, at+len(parts))
		}
	}
	for i := range segments {
		segments[i].nth = i
	}
	return segments
}

func sendsHeader(method, name, value string, hasBody bool) bool {
	switch strings.ToLower(name) {
	case "accept":
		return value != "*/*"
	case "content-type":
		return hasBody && !strings.HasPrefix(value, "multipart/")
	case "origin":
		return method != http.MethodGet
	default:
		return !ambientHeader().MatchString(name)
	}
}

func numbered(slots []slot) []slot {
	seen := map[[2]string]int{}
	for i, s := range slots {
		key := [2]string{string(s.place), s.name}
		slots[i].nth = seen[key]
		seen[key]++
	}
	return slots
}

var cacheBuster = lazyregexp.New(`^(\d{10,13}|0\.\d{8,})$`)

func pairSlots(where place, encoded string) []slot {
	unescape := func(text string) string {
		if plain, err := url.QueryUnescape(text); err == nil {
			return plain
		}
		return text
	}
	var slots []slot
	for pair := range strings.SplitSeq(encoded, "&") {
		if name, value, _ := strings.Cut(pair, "="); pair != "" && (value != "" || !cacheBuster().MatchString(name)) {
			slots = append(slots, slot{place: where, name: unescape(name), value: unescape(value)})
		}
	}
	return slots
}

func (r *request) parseBody(contentType string, body []byte, isDataKey func(string) bool) []slot {
	if len(body) == 0 {
		return nil
	}
	media, params, _ := mime.ParseMediaType(contentType)
	var slots []slot
	var ok bool
	if !utf8.Valid(body) || bytes.ContainsRune(body, 0) {
		r.opaque = true
	} else if media == "multipart/form-data" {
		r.bodyKind = skill.Multipart
		slots, ok = multipartSlots(body, params["boundary"])
		r.opaque = !ok
	} else if slots, r.bodyEnd, ok = keyedSlots(string(body), isDataKey); ok {
		r.bodyKind = skill.JSON
	} else if media == "application/x-www-form-urlencoded" {
		r.bodyKind, slots = skill.Form, pairSlots(inField, string(body))
	} else if slots, r.bodyEnd, ok = xmlSlots(string(body)); ok {
		r.bodyKind = skill.XML
	} else {
		r.bodyKind, slots = skill.Text, []slot{{place: inText, name: "body", value: string(body)}}
	}
	return slots
}

func multipartSlots(body []byte, boundary string) ([]slot, bool) {
	var slots []slot
	reader := multipart.NewReader(bytes.NewReader(body), boundary)
	for {
		part, err := reader.NextPart()
		if err != nil {
			return slots, err == io.EOF //nolint:errorlint // A wrapped EOF is a body that was cut short.
		}
		value, err := io.ReadAll(part)
		if err != nil || part.FileName() != "" {
			return nil, false
		}
		slots = append(slots, slot{place: inField, name: part.FormName(), value: string(value)})
	}
}

// jsonSlots cuts an object or a list at its scalars.
func jsonSlots(text string) (slots []slot, end string, ok bool) {
	return keyedSlots(text, func(string) bool { return false })
}

// keyedSlots also cuts at the keys that are data. What lies under one is named after the object.
func keyedSlots(text string, isDataKey func(string) bool) (slots []slot, end string, ok bool) {
	if trimmed := strings.TrimSpace(text); trimmed == "" || (trimmed[0] != '{' && trimmed[0] != '[') || !json.Valid([]byte(text)) {
		return nil, "", false
	}
	unquote := func(s span.Span) (plain string) {
		_ = json.Unmarshal([]byte(`"`+s.In(text)+`"`), &plain) // The whole text is valid.
		return plain
	}
	nameUnder := func(key span.Span) string {
		if name := unquote(key); !isDataKey(name) {
			return name
		}
		return key.Name
	}
	done := 0
	for _, s := range span.InJSON(text, "", nameUnder) {
		found := slot{place: inJSON, name: s.Name, before: text[done:s.Start]}
		switch {
		case s.Kind == span.String:
			found.value = unquote(s)
		case s.Kind == span.Key && isDataKey(unquote(s)):
			found.name, found.value = s.Name+"_id", unquote(s)
		case s.Kind == span.Bare && s.In(text) != "null":
			found.value, found.bare = s.In(text), true
		default:
			continue
		}
		slots, done = append(slots, found), s.End
	}
	return slots, text[done:], true
}

// xmlSlots cuts a document at its text and attribute values.
func xmlSlots(text string) (slots []slot, end string, ok bool) {
	if _, isXML := xmlText(text); !isXML || !strings.HasPrefix(strings.TrimSpace(text), "<") {
		return nil, "", false
	}
	done := 0
	for _, s := range span.InXML(text) {
		name, escaped := s.Name, s.In(text)
		switch s.Kind {
		case span.Comment:
			continue
		case span.CData:
			// A template escapes its values as ordinary text, so the slot takes the section's markers too.
			s.Start, s.End = s.Start-len(span.CDataStart), s.End+len(span.CDataEnd)
			escaped = s.In(text)
		case span.Attribute:
			name += "_" + s.Attribute[strings.IndexByte(s.Attribute, ':')+1:] + "_attr"
			escaped = strings.ReplaceAll(escaped, ">", "&gt;") // An attribute may hold "]]>", which text may not.
		}
		if value, _ := xmlText(escaped); s.Kind == span.Attribute || strings.TrimSpace(value) != "" {
			slots, done = append(slots, slot{place: inXML, name: name, value: value, before: text[done:s.Start]}), s.End
		}
	}
	return slots, text[done:], true
}

// xmlText returns the decoded text of some XML, and whether the XML could be read to its end.
func xmlText(source string) (string, bool) {
	decoder := xml.NewDecoder(strings.NewReader(source))
	var text strings.Builder
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return text.String(), from == len(source)
		}
		if data, isText := token.(xml.CharData); isText {
			text.Write(data)
		}
	}
}

// step puts the request together from each slot's templates. fill may leave out a named pair.
func (r request) step(fill func(slot) (skill.Pair, bool)) skill.Step {
	step := skill.Step{Method: r.method, Origin: r.origin}
	var body skill.Body
	var text strings.Builder
	for _, s := range r.slots {
		pair, keep := fill(s)
		switch {
		case s.place == inPath:
			step.Path += "/" + pair.Value
		case !s.isPair():
			text.WriteString(template.Literal(s.before) + pair.Value)
		case !keep:
		case s.place == inQuery:
			step.Query = append(step.Query, pair)
		case s.place == inHeader:
			step.Headers = append(step.Headers, pair)
		default:
			body.Fields = append(body.Fields, pair)
		}
	}
	if r.bodyKind != "" {
		body.Kind, body.Text = r.bodyKind, text.String()+template.Literal(r.bodyEnd)
		step.Body = &body
	}
	return step
}

func (s slot) isPair() bool { return s.place == inQuery || s.place == inHeader || s.place == inField }

// key names the slot's position in a request, whatever its value.
func (s slot) key() string {
	if s.place == inPath {
		return "path " + strconv.Itoa(s.nth)
	}
	return string(s.place) + " " + s.name + " " + strconv.Itoa(s.nth)
}

func (r request) segments() []slot {
	end := slices.IndexFunc(r.slots, func(s slot) bool { return s.place != inPath })
	if end < 0 {
		return r.slots
	}
	return r.slots[:end]
}
