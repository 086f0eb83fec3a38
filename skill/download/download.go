// Package download tells a response that is a file from one that is a page or a message, and names the file safely.
// Learning and replay share it.
package download

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// Sites send errors, login pages and notices in these types.
var messageType = lazyregexp.New(`^$|html|json|^text/(plain|xml|event-stream|x-component)$|^application/(problem\+)?xml$|script`)

// MediaType is the response's declared type, without its parameters.
func MediaType(header http.Header) string {
	media, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return media
}

// IsAttachment reports whether the response tells a browser to save it.
func IsAttachment(header http.Header) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(header.Get("Content-Disposition"))), "attachment")
}

// Is reports whether a response's content is a file: it is an attachment, or is of a type that no message has.
func Is(header http.Header) bool {
	return IsAttachment(header) || !messageType().MatchString(MediaType(header))
}

// GivenName is the name that the site gives the file, which may be hostile.
func GivenName(address *url.URL, header http.Header) string {
	disposition := header.Get("Content-Disposition")
	_, params, err := mime.ParseMediaType(disposition)
	if _, loose, found := strings.Cut(disposition, "filename="); err != nil && found {
		// Browsers accept a name with spaces and no quotes.
		loose, _, _ = strings.Cut(loose, ";")
		return strings.Trim(loose, `" `)
	}
	return cmp.Or(params["filename"], path.Base(address.Path))
}

const maxNameBytes = 120

var windowsDevice = lazyregexp.New(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// SafeName makes a site's name for a file into one that stays in its folder, is not hidden, cannot pass for a
// command's flag, and shows its real extension.
func SafeName(given string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.N, unicode.M) || strings.ContainsRune(" ._-+,()", r) {
			return r
		}
		return '_'
	}, given[strings.LastIndexAny(given, `/\`)+1:])
	name = strings.TrimRight(strings.TrimLeft(name, ".- "), ". ")
	if extension := path.Ext(name); len(name) > maxNameBytes {
		if len(extension) > 16 {
			extension = ""
		}
		name = strings.ToValidUTF8(name[:maxNameBytes-len(extension)], "") + extension
	}
	if windowsDevice().MatchString(name) {
		name = "_" + name
	}
	return cmp.Or(name, "download")
}
