// Package extract reads values out of responses. Learning and replay share it,
// so a selector that learning tried on a recording means the same on the site.
package extract

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/wayfare-market/wayfare/internal/htmltree"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
)

// A Doc is one response. Each way of reading it is parsed at most once.
type Doc struct {
	URL    *url.URL
	Status int
	Header http.Header
	// Body must not be changed: the text and the values that are read from it share its memory.
	Body []byte
	// FoldsPage has a large page parsed in little memory, as package htmltree describes. Selectors and outcomes still read
	// all of it, but HTML gives only the part outside its folds. Set it before the first use.
	FoldsPage bool

	text        func() string
	json        func() (any, error)
	xml         func() (any, error)
	html        func() (htmltree.Page, error)
	wholeHTML   func() (htmltree.Page, error)
	dash        func() (string, bool)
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
	d.html = sync.OnceValues(d.parseHTML)
	d.wholeHTML = sync.OnceValues(func() (htmltree.Page, error) { return htmltree.ParseWhole(markupOf(d)) })
	d.dash = sync.OnceValues(func() (string, bool) { return drawDash(d) })
	d.scripts = sync.OnceValue(d.parseScripts)
	d.bodyCodec = sync.OnceValue(d.findBodyCodec)
	d.views = sync.OnceValue(d.findViews)
	d.encodedText = sync.OnceValue(d.flattenViews)
	return d
}

func (d *Doc) parseHTML() (htmltree.Page, error) {
	switch {
	case d.MediaType() == codec.FlightType:
		root, err := codec.FlightPage(d.Text())
		if !errors.Is(err, codec.ErrTooLarge) && !errors.Is(err, codec.ErrTooDeep) {
			err = nil // A malformed stream draws an empty page.
		}
		return htmltree.Page{Root: root}, err
	case d.FoldsPage:
		return htmltree.Parse(markupOf(d))
	default:
		return d.wholeHTML()
	}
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
		return unsafe.String(unsafe.SliceData(d.Body), len(d.Body)) //nolint:gosec // Body never changes, and may be 16 MiB.
	}
	if declared == "" && strings.Contains(d.MediaType(), "json") && bytes.IndexByte(d.Body, 0) < 0 {
		return strings.ToValidUTF8(string(d.Body), "\ufffd")
	}
	encoding, _, _ := charset.DetermineEncoding(d.Body, d.Header.Get("Content-Type"))
	text, _ := encoding.NewDecoder().Bytes(d.Body) // Decoders replace what they cannot read.
	return strings.TrimPrefix(string(text), "\ufeff")
}

// Format is skill.JSON, XML, HTML or Text. Sites mislabel JSON, so the body decides that.
// What a codec turns into JSON counts as JSON, and React's or Dash's components as the page that they draw.
func (d *Doc) Format() string {
	if _, isDrawn := d.dash(); isDrawn || d.MediaType() == codec.FlightType && d.bodyCodec().Name != "" {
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
		value, err := d.xml()
		return value, err == nil
	}
	value, err := d.json()
	return value, err == nil
}

// HTML returns the body as a page, which is empty if the body is past a limit.
func (d *Doc) HTML() *goquery.Selection {
	page, err := d.html()
	if err != nil {
		return &goquery.Selection{}
	}
	return selectionOf(page.Root)
}

// IsFolded reports whether HTML leaves out a part of the page.
func (d *Doc) IsFolded() bool {
	page, _ := d.html()
	return page.HasFolds()
}

// pageFor returns the page in a form in which a selector means what it would in a browser.
func pageFor(d *Doc, sel skill.Selector) (Node, error) {
	page, err := d.html()
	if slices.ContainsFunc(pathsOf(sel), page.CountsFolded) {
		page, err = d.wholeHTML()
	}
	if skipsLooseRows(d, sel) {
		page, err = htmltree.ParseWhole(d.Text())
	}
	if err != nil {
		return Node{}, limitError{err}
	}
	return Node{Element: selectionOf(page.Root)}, nil
}

// elementsOf yields the page's elements that match a CSS selector, folded or not.
func elementsOf(d *Doc, css string, hints ...string) iter.Seq[*html.Node] {
	return htmltree.Find(d.HTML().Nodes, css, hints...)
}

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
	var reader codec.Reader
	for n := range elementsOf(d, `script[type$="json"]`, "<script") {
		if value, err := reader.ParseJSON(htmltree.Text(n)); err == nil {
			script := selectionOf(n)
			addMember(members, script.AttrOr("id", script.AttrOr("type", "")), value)
		}
	}
	return members
}

func (d *Doc) parseXML() (any, error) {
	decoder := xml.NewDecoder(bytes.NewReader(d.Body))
	decoder.CharsetReader = charset.NewReaderLabel
	if utf8.Valid(d.Body) || d.declaredCharset() != "" {
		// The text is UTF-8 by now, whatever encoding its first line still names.
		decoder = xml.NewDecoder(strings.NewReader(d.Text()))
		decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	}
	return codec.ParseXML(decoder)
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
