package classify

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/product"
)

// maxProductPages is how many pages of a guest's, and of a user's, are read for a fingerprint.
const maxProductPages = 4

// productsOf returns a function that works out each origin's fingerprint once, since a survey's skills all ask for it.
func productsOf(examples []*decode.Example, signedInFrom map[*decode.Example]int) func(origin string) *skill.Product {
	known := map[string]*skill.Product{}
	return func(origin string) *skill.Product {
		if _, ok := known[origin]; !ok {
			known[origin] = product.Sketch(recordedAt(origin, examples, signedInFrom))
		}
		return known[origin]
	}
}

func recordedAt(origin string, examples []*decode.Example, signedInFrom map[*decode.Example]int) product.Recorded {
	r := product.Recorded{IsPrivate: func(text string) bool {
		return slices.ContainsFunc(examples, func(t *decode.Example) bool { return t.HoldsData(text) })
	}}
	for _, t := range examples {
		for _, c := range t.Calls {
			if c.Origin != origin || c.Redirected || !product.IsPage(c.Doc) {
				continue
			}
			pages := &r.SignedIn
			if c.Index < signedInFrom[t] || isFileForAnybody(c) {
				pages = &r.Guest
			}
			isSamePage := func(doc *extract.Doc) bool { return doc.URL.Path == c.Doc.URL.Path }
			if len(*pages) < maxProductPages && !slices.ContainsFunc(*pages, isSamePage) {
				*pages = append(*pages, c.Doc)
			}
		}
	}
	return r
}

// isFileForAnybody reports whether a page is a stored file that was asked for with nothing to tell the user by. The
// shell of an application is one, though it may hold a link to sign out, ready for later.
func isFileForAnybody(c *decode.Call) bool {
	isPersonal := strings.Contains(c.Doc.Header.Get("Cache-Control"), "private")
	return c.Method == http.MethodGet && c.Doc.Header.Get("Last-Modified") != "" && !isPersonal && len(c.Cookies) == 0 &&
		sendsOnlyInputs(c) && !slices.ContainsFunc(c.Slots, func(s decode.Slot) bool { return sendsCredential(c, s) })
}
