// Package extract reads values out of responses. Learning and replay share it,
// so a selector that learning tried on a recording means the same on the site.
package extract

import (
	"bytes"
	"encoding/xml"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html/charset"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
)

const maxXMLDepth = 200

// A Doc is one response. Each way of reading it is parsed at most once.
type Doc struct {
	URL    *url.URL
	Status int
	Header http.Header
	Body   []byte

	text        func() string
	json        func() (any, error)
	xml         func() (any, bool)
	html        func() *goquery.Selection
	scripts     func() map[string]any
	bodyCodec   func() codec.Codec
	views       func() []View
	encodedText func() string
	// decoded holds, by a codec's name, the function that decodes the body with it once.
	decoded sync.Map
}

// NewDoc wraps a response.
func NewDoc(u *url.URL, status int, header http.Header, body []byte) *Doc {
	d := &Doc{URL: u, Status: status, Header: header, Body: bytes.TrimPrefix(body, []byte("\ufeff"))}
	d.text = sync.OnceValue(d.decodeText)
	d.json = sync.OnceValues(func() (any, error) { return codec.ParseJSON(d.Text()) })
	d.xml = sync.OnceValues(d.parseXML)
	d.html = sync.OnceValue(d.parseHTML)
	d.scripts = sync.OnceValue(d.parseScripts)
	d.bodyCodec = sync.OnceValue(d.findBodyCodec)
	d.views = sync.OnceValue(d.findViews)
	d.encodedText = sync.OnceValue(d.flattenViews)
	return d
}

func (d *Doc) parseHTML() *goquery.Selection {
	if d.MediaType() == codec.FlightType {
		page, _ := codec.FlightPage(d.Text()) // A stream that cannot be read draws an empty page.
		return goquery.NewDocumentFromNode(page).Selection
	}
	page, err := goquery.NewDocumentFromReader(strings.NewReader(d.Text()))
	if err != nil {
		return &goquery.Selection{}
	}
	return page.Selection
}

// MediaType is the declared type without its parameters.
func (d *Doc) MediaType() string {
	media, _, _ := mime.ParseMediaType(d.Header.Get("Content-Type"))
	return media
}

// Text is the body as UTF-8.
func (d *Doc) Text() string { return d.text() }

func (d *Doc) declaredCharset() string {
	_, params, _ := mime.ParseMediaType(d.Header.Get("Content-Type"))
	return strings.ToLower(params["charset"])
}

// decodeText believes the bytes before the header: a recorder stores text as UTF-8, whatever the site declared.
func (d *Doc) decodeText() string {
	declared := d.declaredCharset()
	isWide := strings.HasPrefix(declared, "utf-16") && bytes.IndexByte(d.Body, 0) >= 0
	if utf8.Valid(d.Body) && !isWide {
		return string(d.Body)
	}
	if declared == "" && strings.Contains(d.MediaType(), "json") && bytes.IndexByte(d.Body, 0) < 0 {
		return strings.ToValidUTF8(string(d.Body), "\ufffd")
	}
	encoding, _, _ := charset.DetermineEncoding(d.Body, d.Header.Get("Content-Type"))
	text, _ := encoding.NewDecoder().Bytes(d.Body) // Decoders replace what they cannot read.
	return strings.TrimPrefix(string(text), "\ufeff")
}

// Format is skill.JSON, XML, HTML or Text. Sites mislabel JSON, so the body decides that.
// What a codec turns into JSON counts as JSON, and React's flight format as the page that it draws.
func (d *Doc) Format() string {
	if d.MediaType() == codec.FlightType && d.bodyCodec().Name != "" {
		return skill.HTML
	}
	if _, err := d.json(); err == nil || d.bodyCodec().Name != "" {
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
	value, err := d.json()
	return value, err == nil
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
		if value, err := codec.ParseJSON(script.Text()); err == nil {
			addMember(members, script.AttrOr("id", script.AttrOr("type", "")), value)
		}
	}
	return members
}

// parseXML maps elements to objects by local name. Repeated elements become a
// list, attributes get an @, and an element with only text is that text.
func (d *Doc) parseXML() (any, bool) {
	type element struct {
		members map[string]any
		text    []byte
	}
	decoder := xml.NewDecoder(bytes.NewReader(d.Body))
	decoder.CharsetReader = charset.NewReaderLabel
	if utf8.Valid(d.Body) || d.declaredCharset() != "" {
		// The text is UTF-8 by now, whatever encoding its first line still names.
		decoder = xml.NewDecoder(strings.NewReader(d.Text()))
		decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	}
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
