package decode

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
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
	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/span"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Address is where the call itself went. Its doc has the address at the end of any redirects.
func (c *Call) Address() *url.URL {
	u, query := &url.URL{}, url.Values{}
	_, u.Host, _ = strings.Cut(c.Origin, "://")
	for _, s := range c.Slots {
		switch s.Place {
		case InPath:
			u.Path += "/" + s.Value
		case InQuery:
			query.Add(s.Name, s.Value)
		default:
		}
	}
	u.RawQuery = query.Encode()
	return u
}

// A Place is the part of a request that holds a value.
type Place string

// The places.
const (
	InPath   Place = "path"
	InQuery  Place = "query"
	InHeader Place = "header"
	InField  Place = "field"
	InJSON   Place = skill.JSON
	InXML    Place = skill.XML
	InText   Place = skill.Text
)

// A Slot is one decoded value of a request.
type Slot struct {
	Place Place
	// Name is the parameter, the nearest key or element, or the previous path segment.
	Name  string
	Value string
	// Nth counts the earlier slots of this place and name. In a path it is the position.
	Nth int
	// Before is the markup between the previous slot of a JSON or XML body and this one.
	Before string
	// Bare marks a JSON number or boolean.
	Bare bool
	// List is set if the slot stands for all the values of a list input.
	List *List
	// spans marks a part of a path that an input with slashes filled.
	spans bool
	// escaped is a path segment as it was sent.
	escaped string
	// encoding is how the pair's whole value was encoded, if it was.
	encoding string
}

// Literal returns the template that puts exactly text in the slot.
func (s Slot) Literal(text string) string {
	switch s.Place {
	case InPath:
		text = (&url.URL{Path: "/" + strings.ReplaceAll(text, "/", "\x00")}).EscapedPath()[1:]
		text = strings.ReplaceAll(text, "%00", "%2F")
		// Browsers leave these marks alone, and a router may match them only as they are.
		for _, mark := range "!'()*[]" {
			if strings.ContainsRune(s.escaped, mark) {
				text = strings.ReplaceAll(text, fmt.Sprintf("%%%02X", mark), string(mark))
			}
		}
	case InJSON:
		text = template.JSONText(text)
	case InXML:
		text = template.XMLText(text)
	}
	return template.Literal(text)
}

// A request is a list of slots, with what is needed to put them together again.
type request struct {
	Method, Origin string
	Slots          []Slot
	bodyKind       string
	// bodyEnd is the markup after the last slot.
	bodyEnd string
	// encoded lists the segments and the JSON strings that were sent in base64. Their slots hold them decoded.
	encoded []skill.EncodedPart
	// Opaque marks a body that a skill cannot hold: a file, or bytes that are not text.
	Opaque bool
	Wait   Wait
}

// Browsers and tracers add these, and replay either sets its own or needs none.
var ambientHeader = lazyregexp.New(`(?i)^(:.*|host|cookie|connection|keep-alive|content-length|transfer-encoding|te|upgrade.*|user-agent|` +
	`accept-(encoding|language|charset)|referer|cache-control|pragma|priority|dnt|purpose|range|if-(none-match|modified-since|range)|sec-.*|proxy-.*|` +
	`traceparent|tracestate|baggage|sentry-trace|newrelic|x-(b3|datadog|forwarded)-.*|x-client-data)$`)

func (t *Example) parseRequest(method string, u *url.URL, header http.Header, body []byte) request {
	r := request{Method: strings.ToUpper(method)}
	r.Origin, _ = skill.OriginOf(u.String())
	previous := ""
	for i, segment := range strings.Split(strings.TrimPrefix(u.EscapedPath(), "/"), "/") {
		value, _ := url.PathUnescape(segment) // EscapedPath is well formed.
		r.Slots, previous = append(r.Slots, Slot{Place: InPath, Name: previous, Value: value, Nth: i, escaped: segment}), value
	}
	for _, name := range t.InputNames() {
		r.Slots = joinSegments(r.Slots, t.Inputs[name])
	}
	rest := PairSlots(InQuery, u.RawQuery)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		if value := strings.Join(header[name], ", "); sendsHeader(r.Method, name, value, len(body) > 0) {
			rest = append(rest, Slot{Place: InHeader, Name: http.CanonicalHeaderKey(name), Value: value})
		}
	}
	r.Slots = append(r.Slots, numbered(append(rest, r.parseBody(header.Get("Content-Type"), body, t.IsDataKey)...))...)
	r.Slots = withoutRouterState(r.Slots)
	t.openBase64(&r, body)
	return r
}

// joinSegments makes one slot of the segments that an input such as a file's path was spread over.
func joinSegments(segments []Slot, input string) []Slot {
	parts := strings.Split(input, "/")
	for at := 0; len(parts) > 1 && at+len(parts) <= len(segments); at++ {
		if slices.EqualFunc(segments[at:at+len(parts)], parts, func(s Slot, part string) bool { return s.Value == part }) {
			segments[at].Value, segments[at].spans = input, true
			segments = slices.Delete(segments, at+1, at+len(parts))
		}
	}
	for i := range segments {
		segments[i].Nth = i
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

func numbered(slots []Slot) []Slot {
	seen := map[[2]string]int{}
	for i, s := range slots {
		key := [2]string{string(s.Place), s.Name}
		slots[i].Nth = seen[key]
		seen[key]++
	}
	return slots
}

var cacheBuster = lazyregexp.New(`^(\d{10,13}|0\.\d{8,})$`)

// PairSlots decodes a query or a form.
func PairSlots(where Place, encoded string) []Slot {
	unescape := func(text string) string {
		if plain, err := url.QueryUnescape(text); err == nil {
			return plain
		}
		return text
	}
	var slots []Slot
	separator := "&"
	if where == InQuery {
		separator = urlquery.Separator(encoded)
	}
	for pair := range strings.SplitSeq(encoded, separator) {
		if name, value, _ := strings.Cut(pair, "="); pair != "" && (value != "" || !cacheBuster().MatchString(name)) {
			slots = append(slots, Slot{Place: where, Name: unescape(name), Value: unescape(value)})
		}
	}
	return slots
}

func (r *request) parseBody(contentType string, body []byte, isDataKey func(string) bool) []Slot {
	if len(body) == 0 {
		return nil
	}
	media, params, _ := mime.ParseMediaType(contentType)
	var slots []Slot
	var ok bool
	if !utf8.Valid(body) || bytes.ContainsRune(body, 0) {
		r.Opaque = true
	} else if media == "multipart/form-data" {
		r.bodyKind = skill.Multipart
		slots, ok = multipartSlots(body, params["boundary"])
		r.Opaque = !ok
	} else if slots, r.bodyEnd, ok = keyedSlots(string(body), isDataKey); ok {
		r.bodyKind = skill.JSON
	} else if media == "application/x-www-form-urlencoded" {
		r.bodyKind, slots = skill.Form, PairSlots(InField, string(body))
	} else if slots, r.bodyEnd, ok = xmlSlots(string(body)); ok {
		r.bodyKind = skill.XML
	} else {
		r.bodyKind, slots = skill.Text, []Slot{{Place: InText, Name: "body", Value: string(body)}}
	}
	return slots
}

func multipartSlots(body []byte, boundary string) ([]Slot, bool) {
	var slots []Slot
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
		slots = append(slots, Slot{Place: InField, Name: part.FormName(), Value: string(value)})
	}
}

// JSONSlots cuts an object or a list at its scalars.
func JSONSlots(text string) (slots []Slot, end string, ok bool) {
	return keyedSlots(text, func(string) bool { return false })
}

// keyedSlots also cuts at the keys that are data. What lies under one is named after the object.
func keyedSlots(text string, isDataKey func(string) bool) (slots []Slot, end string, ok bool) {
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
		found := Slot{Place: InJSON, Name: s.Name, Before: text[done:s.Start]}
		switch {
		case s.Kind == span.String:
			found.Value = unquote(s)
		case s.Kind == span.Key && isDataKey(unquote(s)):
			found.Name, found.Value = s.Name+"_id", unquote(s)
		case s.Kind == span.Bare && s.In(text) != "null":
			found.Value, found.Bare = s.In(text), true
		default:
			continue
		}
		slots, done = append(slots, found), s.End
	}
	return slots, text[done:], true
}

// xmlSlots cuts a document at its text and attribute values.
func xmlSlots(text string) (slots []Slot, end string, ok bool) {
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
			slots, done = append(slots, Slot{Place: InXML, Name: name, Value: value, Before: text[done:s.Start]}), s.End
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

// Step puts the request together from each slot's templates. fill may leave out a named pair.
func (r request) Step(fill func(Slot) (skill.Pair, bool)) skill.Step {
	step := skill.Step{Method: r.Method, Origin: r.Origin, Receive: r.Wait.Receive, Encode: slices.Clone(r.encoded)}
	var body skill.Body
	var text strings.Builder
	for _, s := range r.Slots {
		pair, keep := fill(s)
		pair.Encode = s.encoding
		switch {
		case s.Place == InPath:
			step.Path += "/" + pair.Value
		case !s.IsPair():
			text.WriteString(template.Literal(s.Before) + pair.Value)
		case !keep:
		case s.Place == InQuery:
			step.Query = append(step.Query, pair)
		case s.Place == InHeader:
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

// IsPair reports whether the slot is sent as a name and a value.
func (s Slot) IsPair() bool { return s.Place == InQuery || s.Place == InHeader || s.Place == InField }

// Key names the slot's position in a request, whatever its value.
func (s Slot) Key() string {
	if s.Place == InPath {
		return "path " + strconv.Itoa(s.Nth)
	}
	return string(s.Place) + " " + s.Name + " " + strconv.Itoa(s.Nth)
}

// Segments returns the slots of the path.
func (r request) Segments() []Slot {
	end := slices.IndexFunc(r.Slots, func(s Slot) bool { return s.Place != InPath })
	if end < 0 {
		return r.Slots
	}
	return r.Slots[:end]
}

// Has reports whether the call sends a value under this name.
func (c *Call) Has(name string) bool {
	return slices.ContainsFunc(c.Slots, func(s Slot) bool { return s.Place != InPath && s.Name == name })
}

// IDSegments returns the positions of the path's segments that look like ids.
func (c *Call) IDSegments() []int {
	var positions []int
	for _, s := range c.Segments() {
		if isVersion := s.Name == "api" && len(s.Value) <= 2; IsID(s.Value) && !isVersion {
			positions = append(positions, s.Nth)
		}
	}
	return positions
}

// RouteKey is equal for calls of one route, whatever they have at the path positions in variables.
func (c *Call) RouteKey(variables []int) string {
	key := c.Method + " " + c.Origin + " " + c.Operation + " "
	for _, s := range c.Segments() {
		if slices.Contains(variables, s.Nth) {
			s.Value = "\x00"
		}
		key += "/" + s.Value
	}
	return key
}
