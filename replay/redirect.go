package replay

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// The rules for statuses, methods and headers are those of the Fetch standard's "HTTP-redirect fetch".
var (
	redirectStatuses = []int{
		http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther,
		http.StatusTemporaryRedirect, http.StatusPermanentRedirect,
	}
	bodyHeaders = []string{"Content-Encoding", "Content-Language", "Content-Location", "Content-Type"}
)

func isRedirect(doc *extract.Doc) bool {
	return slices.Contains(redirectStatuses, doc.Status) && doc.Header.Get("Location") != ""
}

func becomesGet(status int, method string) bool {
	if status == http.StatusSeeOther {
		return method != http.MethodGet && method != http.MethodHead
	}
	return method == http.MethodPost && (status == http.StatusMovedPermanently || status == http.StatusFound)
}

// redirected returns the request that a browser makes next, if it stays within the step's site.
func redirected(doc *extract.Doc, step skill.Step, request Request) (Request, error) {
	target, err := doc.URL.Parse(doc.Header.Get("Location"))
	if err != nil {
		return request, fail(CodeRedirect, "%s redirects to a malformed address", label(step))
	}
	target.User = nil
	request.URL = target.String()
	if becomesGet(doc.Status, request.Method) {
		request.Method, request.Body = http.MethodGet, ""
		request.Headers = slices.DeleteFunc(slices.Clone(request.Headers), func(header skill.Pair) bool {
			return slices.Contains(bodyHeaders, http.CanonicalHeaderKey(header.Name))
		})
	}
	if doc.URL.Scheme == "https" && target.Scheme != "https" {
		return request, fail(CodeRedirect, "%s redirects from https to an unencrypted address", label(step))
	}
	if origin, _ := skill.OriginOf(request.URL); origin != step.Origin {
		site, _ := skill.SiteOf(step.Origin)
		if targetSite, _ := skill.SiteOf(origin); targetSite != site || request.Body != "" {
			return request, fail(CodeRedirect, "%s redirects to another site or origin, %.100q", label(step), origin)
		}
		request.Headers = nil
	}
	return request, nil
}

func (r *Runner) checkNotShunned(step skill.Step, address string) error {
	if target, err := url.Parse(address); err == nil && r.Shuns != nil && r.Shuns(target) {
		return fail(CodeRedirect, "%s leads to another installation than the one that was named", label(step))
	}
	return nil
}

// languageOrVersion is a first segment such as /en, /pt-br or /v2.
var languageOrVersion = lazyregexp.New(`^/([a-z]{2}([-_][a-z]{2})?|v\d+)/`)

// onlyCorrectsAddress reports whether a redirect only corrects the address, as to https, to www or to a trailing slash.
// A router does that before any handler runs. Any other redirect may be a handler's answer.
func onlyCorrectsAddress(doc *extract.Doc) bool {
	to, err := doc.URL.Parse(doc.Header.Get("Location"))
	if err != nil || !isRedirect(doc) || doc.Status == http.StatusSeeOther {
		return false
	}
	from := doc.URL
	plain := func(u *url.URL) string { return strings.ToLower(path.Clean("/" + u.Path)) }
	samePlace := plain(to) == plain(from) || languageOrVersion().ReplaceAllString(plain(to), "/") == plain(from)
	// A redirect to the very same address is how a form's handler sends the browser back to its page.
	identical := to.Scheme == from.Scheme && to.Host == from.Host && to.Path == from.Path
	return samePlace && !identical && urlquery.Of(to).Encode() == urlquery.Of(from).Encode()
}

// A dropRisk is how likely it is that a redirect turned a write into a GET before the site had handled it.
type dropRisk int

const (
	notDropped dropRisk = iota
	// mayBeDropped fails the run, unless the outcome check looks for what was written.
	mayBeDropped
	// dropped fails the run whatever the outcome shows.
	dropped
)

// dropRiskOf judges a redirect that turns a write into a GET. A handler answers a form with 302 or 303,
// while 301 says that the address has moved.
func dropRiskOf(doc *extract.Doc) dropRisk {
	switch moved, corrected := doc.Status == http.StatusMovedPermanently, onlyCorrectsAddress(doc); {
	case moved && corrected:
		return dropped
	case moved || corrected:
		return mayBeDropped
	default:
		return notDropped
	}
}

// checkWriteArrived fails a run whose write was dropped by a redirect. The page at the new address would otherwise
// pass for the write's result.
func (x *run) checkWriteArrived() error {
	o := x.skill.Outcome
	showsWrite := len(o.Shows) > 0 || len(o.From.Where) > 0
	if x.dropRisk == dropped || x.dropRisk == mayBeDropped && !showsWrite {
		return fail(CodeRedirect, "the write's address has moved, and the redirect turned it into a GET, so it was probably not made")
	}
	return nil
}
