package replay

import (
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/urlquery"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/template"
)

// checkEnd fails if the redirects led to another kind of page than in the recordings, such as a consent page or
// the page of a search's only hit. Such a page may well have elements with the answer's markup.
func checkEnd(x *run, doc *extract.Doc) error {
	endsAt, step := x.skill.Outcome.Like.EndsAt, x.last().Step
	if endsAt == "" {
		return nil
	}
	asked, err := url.Parse(x.asked)
	if err != nil {
		return err
	}
	// If each recorded search led on to its one hit, a search that stays where it is lists several hits, or none.
	leadsOn := endsAt != skill.AskedAddress && x.skill.Outcome.Like.Record && len(template.Refs(step.Path)) == 0
	isAsked := asked.String() == doc.URL.String() || isAddressAsked(step, asked, doc.URL)
	if isAsked && !leadsOn || endsAt != skill.AskedAddress && fitsPath(endsAt, doc.URL) {
		return nil
	}
	if leadsOn && !isAsked && endsAtGeneralPage(x, doc) {
		f := fail(CodeNotFound, "%s led to %.200s, and not to a record's page", label(step), doc.URL.Path)
		f.next = advice.Plain("Check the inputs.")
		return diagnose(doc, f)
	}
	f := fail(CodeRedirect, "%s led to %.200s, which is another kind of page than in the recordings", label(step), doc.URL.Path)
	f.next = advice.Plain("Open that page in a browser: it may be the only hit, or ask for something first.")
	return diagnose(doc, f)
}

// endsAtGeneralPage reports whether a lookup ended above the records' pages, at an address that has forgotten what was asked.
func endsAtGeneralPage(x *run, doc *extract.Doc) bool {
	for _, value := range x.call.Inputs {
		if value != "" && extract.Mentions(doc.URL.Path+" "+template.Unescape(doc.URL.RawQuery), value) {
			return false
		}
	}
	return len(segmentsOf(doc.URL.Path)) < len(segmentsOf(x.skill.Outcome.Like.EndsAt)) &&
		!doc.Gives(skill.NoticeConsent, skill.Outcome{}, nil)
}

func segmentsOf(path string) []string {
	return strings.FieldsFunc(strings.ToLower(path), func(r rune) bool { return r == '/' })
}

func fitsPath(pattern string, u *url.URL) bool {
	return slices.EqualFunc(segmentsOf(pattern), strings.Split(strings.Trim(strings.ToLower(u.Path), "/"), "/"),
		func(want, have string) bool { return want == "*" || want == have })
}

// isAddressAsked allows a site to respell an address, to put a prefix such as /de before it,
// and to put a record's title after its id.
func isAddressAsked(step skill.Step, asked, ended *url.URL) bool {
	for _, pair := range step.Query {
		value := urlquery.Of(asked).Get(pair.Name)
		// index.php?search=x may lead to index.php?title=X, which is another page.
		isKept := extract.Mentions(urlquery.Of(ended).Get(pair.Name), value)
		if template.Uses(pair.Value, template.Input) && !isKept {
			return false
		}
	}
	want, have := segmentsOf(asked.Path), segmentsOf(ended.Path)
	if len(template.Refs(step.Path)) == 0 {
		return len(have) >= len(want) && slices.Equal(want, have[len(have)-len(want):]) && (len(want) > 0 || len(have) <= 1)
	}
	return extract.Mentions(ended.Path, asked.Path)
}
