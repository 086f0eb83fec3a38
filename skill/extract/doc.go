// Package extract reads values out of responses. Learning and replay share it,
// so a selector that learning tried on a recording means the same on the site.
package extract

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html/charset"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
)

const maxXMLDepth = 200

// A Doc is one response. Each way of reading it is parsed at most once.
type Doc struct {
	URL    *url.URL
	Status int
	Header http.Header
	Body   []byte

	json, xml func() (any, bool)
	html      func() *goquery.Selection
	scripts   func() map[string]any
}

// NewDoc wraps a response.
func NewDoc(u *url.URL, status int, header http.Header, body []byte) *Doc {
	d := &Doc{URL: u, Status: status, Header: header, Body: bytes.TrimPrefix(body, []byte("\ufeff"))}
	d.json = sync.OnceValues(func() (any, bool) { return parseJSON(d.Body) })
	d.xml = sync.OnceValues(func() (any, bool) { return parseXML(d.Body) })
	d.html = sync.OnceValue(func() *goquery.Selection {
		page, err := goquery.NewDocumentFromReader(strings.NewReader(d.Text()))
		if err != nil {
			return &goquery.Selection{}
		}
		return page.Selection
	})
	d.scripts = sync.OnceValue(d.parseScripts)
	return d
}

// MediaType is the declared type without its parameters.
func (d *Doc) MediaType() string {
	media, _, _ := mime.ParseMediaType(d.Header.Get("Content-Type"))
	return media
}

// Text is the body as UTF-8.
func (d *Doc) Text() string {
	if utf8.Valid(d.Body) {
		return string(d.Body)
	}
	encoding, _, _ := charset.DetermineEncoding(d.Body, d.Header.Get("Content-Type"))
	text, _ := encoding.NewDecoder().Bytes(d.Body) // Decoders replace what they cannot read.
	return string(text)
}

// Format is skill.JSON, XML, HTML or Text. Sites mislabel JSON, so the body decides that.
func (d *Doc) Format() string {
	if _, ok := d.json(); ok {
		return skill.JSON
	}
	switch media := d.MediaType(); {
	case strings.Contains(media, "html"):
		return skill.HTML
	case strings.HasSuffix(media, "xml"):
		return skill.XML
	default:
		return skill.Text
	}
}

// Data returns the body as a JSON value, read as skill.JSON or skill.XML.
func (d *Doc) Data(format string) (any, bool) {
	if format == skill.XML {
		return d.xml()
	}
	return d.json()
}

// HTML returns the body as a page.
func (d *Doc) HTML() *goquery.Selection { return d.html() }

// ScriptAddresses returns the absolute addresses of the scripts that a page loads.
func (d *Doc) ScriptAddresses() (addresses []string) {
	if d.Format() != skill.HTML {
		return nil
	}
	for _, element := range d.HTML().Find("script[src], link[rel=modulepreload][href]").EachIter() {
		if u, err := d.URL.Parse(element.AttrOr("src", element.AttrOr("href", ""))); err == nil && strings.HasPrefix(u.Scheme, "http") {
			addresses = append(addresses, u.String())
		}
	}
	return addresses
}

// Scripts starts a pointer into the JSON that a page embeds for its own scripts.
const Scripts = "/~scripts"

// Embedded returns what Scripts points at: each JSON script of a page, by its id or else its type.
func (d *Doc) Embedded() map[string]any { return d.scripts() }

func (d *Doc) parseScripts() map[string]any {
	members := map[string]any{}
	if d.Format() != skill.HTML {
		return members
	}
	for _, script := range d.HTML().Find(`script[type$="json"]`).EachIter() {
		if value, ok := parseJSON([]byte(script.Text())); ok {
			addMember(members, script.AttrOr("id", script.AttrOr("type", "")), value)
		}
	}
	return members
}

// jsonPadding is a JSONP call, or a prefix that stops the body from running as a script.
var jsonPadding = lazyregexp.New(`^\s*(\)\]\}',?|while\s*\(1\);|for\s*\(;;\);|` +
	`(/\*\*/\s*)?(typeof [\w$.]+ === 'function' && )?[\w$.]+\()`)

func parseJSON(body []byte) (any, bool) {
	body = bytes.TrimSpace(body[len(jsonPadding().Find(body[:min(len(body), 300)])):])
	if len(body) == 0 || (body[0] != '{' && body[0] != '[') {
		return nil, false
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var value any
	if decoder.Decode(&value) != nil || len(bytes.Trim(body[decoder.InputOffset():], "); \r\n")) > 0 {
		return nil, false
	}
	return value, true
}

// parseXML maps elements to objects by local name. Repeated elements become a
// list, attributes get an @, and an element with only text is that text.
func parseXML(body []byte) (any, bool) {
	type element struct {
		members map[string]any
		text    []byte
	}
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = charset.NewReaderLabel
	open := []*element{{members: map[string]any{}}}
	for len(open) <= maxXMLDepth {
		token, err := decoder.Token()
		if err != nil {
			break
		}
		top := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child := &element{members: map[string]any{}}
			for _, attr := range token.Attr {
				if attr.Name.Space != "xmlns" && attr.Name.Local != "xmlns" {
					child.members["@"+attr.Name.Local] = attr.Value
				}
			}
			open = append(open, child)
		case xml.CharData:
			top.text = append(top.text, token...)
		case xml.EndElement:
			open = open[:len(open)-1]
			addMember(open[len(open)-1].members, token.Name.Local, elementValue(top.members, string(bytes.TrimSpace(top.text))))
			if len(open) == 1 {
				return open[0].members, true
			}
		}
	}
	return nil, false
}

func elementValue(members map[string]any, text string) any {
	if len(members) == 0 {
		return text
	}
	if text != "" {
		members["#text"] = text
	}
	return members
}

func addMember(members map[string]any, name string, value any) {
	switch earlier := members[name].(type) {
	case nil:
		members[name] = value
	case []any:
		members[name] = append(earlier, value)
	default:
		members[name] = []any{earlier, value}
	}
}
