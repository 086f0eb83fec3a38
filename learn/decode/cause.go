package decode

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// A Cause is what made the browser send a call.
type Cause int

// The causes.
const (
	// ByScript means that nothing shows the user to have asked for the call.
	ByScript Cause = iota
	// ByNavigation is a page that the user went to, by no control that the recording shows.
	ByNavigation
	// ByControl is a call that a link, a form, a menu or a button sent.
	ByControl
)

// MaxChoiceValues is the most values that a script sends to make one choice. Trackers and searches send more.
const MaxChoiceValues = 3

// Payload returns the values of the query and the body, without empty ones and tokens against forgery.
func (c *Call) Payload() []Slot {
	return slices.DeleteFunc(slices.Clone(c.Slots), func(s Slot) bool {
		return s.Place == InPath || s.Place == InHeader || s.Value == "" || sensitive.MayBeForgeryToken(s.Name)
	})
}

// Given returns the cookies that the response or its redirects set, with the values that the browser then sent.
func (c *Call) Given() (given []*http.Cookie) {
	for _, name := range c.Sets {
		var next *http.Cookie
		for _, later := range c.Example.Following(c) {
			if at := slices.IndexFunc(later.Cookies, func(sent *http.Cookie) bool { return sent.Name == name }); at >= 0 {
				next = later.Cookies[at]
			}
			if next != nil && later.Doc != c.Doc {
				break
			}
		}
		if next != nil {
			given = append(given, next)
		}
	}
	return given
}

// OfferedValues returns the values that a page's options, radio buttons and buttons stand for.
func OfferedValues(page *extract.Doc) map[string]bool {
	offered := map[string]bool{}
	if page.Format() != skill.HTML {
		return offered
	}
	const choices = "option, [type=radio], button, [role=option], [role=menuitem], [role=menuitemradio], a[href='#']"
	for _, node := range page.HTML().Find(choices).Nodes {
		for _, attr := range node.Attr {
			if attr.Key == "value" || strings.HasPrefix(attr.Key, "data-") {
				offered[attr.Val] = true
			}
		}
	}
	return offered
}
