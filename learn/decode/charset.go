package decode

import (
	"bytes"
	"cmp"
	"html"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// A sending says which page sent a call, and how the browser wrote it.
type sending struct {
	// Page is the call that loaded the page which sent this one. It is nil if the recording lacks it.
	Page *Call
	// Navigates is set for a link or a form, and not for a script's request.
	Navigates bool
	// Languages is the browser's Accept-Language.
	Languages   string
	query, form written
}

// readSending works out how an exchange was sent. It returns its address and body with the query and form in UTF-8.
func (t *Example) readSending(x trace.Exchange, u *url.URL, response *extract.Doc) (sending, *url.URL, []byte) {
	s := sending{Page: t.pageAt(x.RequestHeader.Get("Referer")), Navigates: navigates(x, response)}
	s.Languages = x.RequestHeader.Get("Accept-Language")
	media, _, _ := mime.ParseMediaType(x.RequestHeader.Get("Content-Type"))
	isForm, isMultipart := media == "application/x-www-form-urlencoded", media == "multipart/form-data"
	if u.RawQuery == "" && !isForm && !isMultipart {
		return s, u, x.RequestBody
	}
	// If recording began on an open page, the site's answer is the only sign of its pages' charset.
	page := response
	if s.Page != nil {
		page = s.Page.Doc
	}
	ofPage := pageCharset(page)
	ofForm := formCharset(page, u, ofPage)
	address, body := *u, x.RequestBody
	// The query of a POST is part of the form's action, which is a link like any other.
	if x.Method == http.MethodGet {
		ofPage = ofForm
	}
	query, hasSemicolons := u.RawQuery, urlquery.Separator(u.RawQuery) == ";"
	if hasSemicolons {
		query = strings.ReplaceAll(query, ";", "&")
	}
	s.query, address.RawQuery = t.readPairs(query, ofPage, s.Navigates)
	s.query.hasSemicolons = hasSemicolons
	switch {
	case isForm:
		var text string
		s.form, text = t.readPairs(string(body), ofForm, s.Navigates)
		body = []byte(text)
	case isMultipart && !sendsFile().Match(body):
		s.form.charset = t.charsetOf(string(body), ofForm, s.Navigates)
		body = []byte(fromCharset(string(body), s.form.charset))
	case isMultipart && s.Navigates:
		s.form.charset = ofForm
	}
	return s, &address, body
}

var sendsFile = lazyregexp.New(`(?i);\s*filename="[^"]`)

func navigates(x trace.Exchange, response *extract.Doc) bool {
	if x.Kind != "" {
		return x.Kind == "document"
	}
	if mode := x.RequestHeader.Get("Sec-Fetch-Mode"); mode != "" {
		return mode == "navigate"
	}
	return x.RequestHeader.Get("X-Requested-With") == "" && (isRedirect(x) || strings.Contains(response.MediaType(), "html"))
}

// pagesSearched bounds the look back for a call's page, which keeps decoding linear.
const pagesSearched = 500

// pageAt returns the latest page with an address, or else the latest page, since a script may change the address.
func (t *Example) pageAt(address string) (latest *Call) {
	for _, c := range slices.Backward(t.Calls[max(0, len(t.Calls)-pagesSearched):]) {
		if !c.Navigates || c.Redirected || c.Doc.Status != http.StatusOK || !strings.Contains(c.Doc.MediaType(), "html") {
			continue
		}
		if address == "" || c.Doc.URL.String() == address {
			return c
		}
		latest = cmp.Or(latest, c)
	}
	return latest
}

var metaCharset = lazyregexp.New(`(?i)<meta\b[^>]*\bcharset\s*=\s*["']?([\w:.-]+)`)

// pageCharset returns the charset that a page declares, and "" for UTF-8 or none.
func pageCharset(page *extract.Doc) string {
	if !strings.Contains(page.MediaType(), "html") {
		return ""
	}
	_, params, _ := mime.ParseMediaType(page.Header.Get("Content-Type"))
	name, known := skill.FormCharset(params["charset"])
	if known {
		return name
	}
	const headBytes = 8 << 10
	if m := metaCharset().FindSubmatch(page.Body[:min(len(page.Body), headBytes)]); m != nil {
		name, _ = skill.FormCharset(string(m[1]))
	}
	return name
}

// formCharset returns the charset that the page's form for an address asks for, or else the page's own.
func formCharset(page *extract.Doc, target *url.URL, ofPage string) string {
	if !strings.Contains(page.MediaType(), "html") || !bytes.Contains(bytes.ToLower(page.Body), []byte("accept-charset")) {
		return ofPage
	}
	for _, form := range page.HTML().Find("form[accept-charset]").EachIter() {
		action, err := page.URL.Parse(form.AttrOr("action", ""))
		if err != nil || action.Path != target.Path {
			continue
		}
		for label := range strings.FieldsSeq(strings.ReplaceAll(form.AttrOr("accept-charset", ""), ",", " ")) {
			if name, known := skill.FormCharset(label); known {
				return name
			}
		}
	}
	return ofPage
}

// readPairs returns how a query or a form was written, and the same pairs in UTF-8.
func (t *Example) readPairs(text, declared string, navigates bool) (written, string) {
	sent, err := url.QueryUnescape(text)
	if err != nil {
		return written{text: text}, text
	}
	w := written{text: text, charset: t.charsetOf(sent, declared, navigates)}
	if w.charset == "" {
		return w, text
	}
	return w, pairPart().ReplaceAllStringFunc(text, func(part string) string {
		plain, _ := url.QueryUnescape(part) // The whole was well formed.
		return url.QueryEscape(fromCharset(plain, w.charset))
	})
}

var pairPart = lazyregexp.New(`[^&=]+`)

// charsetOf returns the charset of the bytes that were sent. If they do not fit the charset that the page declared, the
// bytes decide.
func (t *Example) charsetOf(sent, declared string, navigates bool) string {
	holdsInputIn := func(name string) bool {
		decoded := fromCharset(sent, name)
		return slices.ContainsFunc(t.InputNames(), func(input string) bool {
			return !strings.Contains(sent, t.Inputs[input]) && strings.Contains(decoded, t.Inputs[input])
		})
	}
	isASCII := !strings.ContainsFunc(sent, func(r rune) bool { return r >= utf8.RuneSelf })
	switch {
	case isASCII && navigates, declared != "" && holdsInputIn(declared):
		return declared
	case utf8.ValidString(sent):
		// Scripts encode in UTF-8, whatever their page is in.
		return ""
	}
	if at := slices.IndexFunc(commonCharsets, holdsInputIn); at >= 0 {
		return commonCharsets[at]
	}
	return declared
}

// commonCharsets are tried on a request that is not UTF-8, if the declared charset does not give what was typed.
var commonCharsets = strings.Fields("windows-1252 windows-1250 windows-1251 iso-8859-2 shift_jis euc-jp gbk big5 euc-kr")

var characterReference = lazyregexp.New(`&#\d{3,7};`)

// fromCharset decodes text, with the &#N; that a browser writes for a character that the charset lacks.
func fromCharset(text, name string) string {
	encoding, _ := charset.Lookup(name)
	if encoding == nil {
		return text
	}
	decoded, _ := encoding.NewDecoder().String(text) // Decoders replace what they cannot read.
	return characterReference().ReplaceAllStringFunc(decoded, func(reference string) string {
		character := html.UnescapeString(reference)
		if encoded, _ := encoding.NewEncoder().String(character); encoded == reference {
			return character
		}
		return reference
	})
}
