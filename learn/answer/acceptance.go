package answer

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// SignedInGuard requires a page to offer signing out, since a guest may be shown less with no complaint.
// A list in JSON must go on naming its reader, if it did.
func SignedInGuard(t decode.Series) []skill.Guard {
	for _, css := range extract.SignOutSelectors() {
		if every(t, func(c *decode.Call) bool { return c.Doc.Format() == skill.HTML && c.Doc.HTML().Find(css).Length() > 0 }) {
			return []skill.Guard{{Selector: skill.Selector{In: skill.HTML, Path: css}}}
		}
	}
	return readerGuard(t)
}

var readerNames = words.NewSet("viewer me user username login account session")

func readerGuard(t decode.Series) (guards []skill.Guard) {
	root, _ := t[0].Doc.Data(skill.JSON)
	var paths []string
	hasList := false
	extract.Walk(root, "", func(path string, node any) {
		hasList = hasList || strings.Contains(path, "/*")
		if name, _ := node.(string); slices.Contains(t[0].Example.Usernames, name) && !strings.Contains(path, "/*") {
			paths = append(paths, path)
		}
	})
	slices.Sort(paths)
	for _, path := range paths {
		from := skill.Selector{In: skill.JSON, Path: path, Pattern: "(.)"}
		namesReader := every(t, func(c *decode.Call) bool {
			found, _ := c.Doc.Values(from, nil) // Only a match can fail.
			return len(found) == 1 && !c.Writes
		})
		if hasList && namesReader && readerNames.In(path) && t[0].Example.IsShape(path) {
			return []skill.Guard{{Selector: from}}
		}
	}
	return nil
}

var acceptedNames = words.NewSet("success ok positive saved created")

// Acceptance guards a part of the page that a submitted form led to, which the form's own page lacked.
// A form that comes back with a complaint also repeats what was typed.
func Acceptance(t decode.Series) []skill.Guard {
	c := t[0]
	if !c.Writes || c.Doc.Format() != skill.HTML {
		return nil
	}
	form, answer := locate.FormPage(c.Example, c), words.NewSet(c.Example.Answer)
	if form == nil {
		return nil
	}
	var guards []skill.Guard
	judged := map[string]bool{}
	for _, element := range c.Doc.HTML().Find("body [class], body [id]").EachIter() {
		names := prefixed(".", element.AttrOr("class", ""))
		for _, name := range append(names, prefixed("#", element.AttrOr("id", ""))...) {
			if judged[name] || len(judged) >= maxFields || !locate.IsSteady(c.Example, name[1:]) || locate.StateNames.In(name) ||
				!answer.In(extract.VisibleText(element)) {
				continue
			}
			judged[name] = true
			lacks := func(page *decode.Call) bool { return page.Doc.HTML().Find(name).Length() == 0 }
			if !lacks(form) || slices.ContainsFunc(t, lacks) {
				continue
			}
			guard := []skill.Guard{{Selector: skill.Selector{In: skill.HTML, Path: name}}}
			if acceptedNames.In(name) {
				return guard
			}
			// Failing that, the part that shows what was written.
			if guards == nil && len(locate.MatchesIn(c.Example, extract.Node{Element: element})) > 0 {
				guards = guard
			}
		}
	}
	return guards
}

// HowAccepted describes how the site answered a write. It is zero for a read.
func HowAccepted(t decode.Series) skill.Acceptance {
	if !t[0].Writes {
		return skill.Acceptance{}
	}
	return skill.Acceptance{
		Redirects: t[0].Method != http.MethodGet && every(t, func(c *decode.Call) bool { return c.Redirected }),
		NoError:   every(t, func(c *decode.Call) bool { return c.Doc.Format() == skill.HTML && !extract.ShowsError(c.Doc) }),
	}
}

func prefixed(prefix, names string) []string {
	var all []string
	for name := range strings.FieldsSeq(names) {
		all = append(all, prefix+name)
	}
	return all
}
