package extract

import (
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

const frameTags = "nav, aside, header, footer, [role=navigation], [role=banner], [role=complementary], [role=menu]"

var (
	frameName = lazyregexp.New(`(?i)header|footer|sidebar|navbar|topbar|menu|dropdown`)
	// A class such as has-sidebar or no-header tells how the page is laid out, and names no part of it.
	layoutClass = lazyregexp.New(`(?i)(^|[-_])(has|no|with|without|layout)([-_]|$)`)
	signInWords = lexicon.Named("effects/sessions")
	deniedText  = lazyregexp.New(`(?i)\b(not (allowed|authori[sz]ed|permitted)|permission|denied|forbidden|(logged|signed) in|password|` +
		`(members|subscribers|users|staff) only|restricted)\b`)
)

// OnlyOffersSignIn reports whether a page has a sign-in box in its frame, as some sites put on every page, while its
// own content asks for no login.
func OnlyOffersSignIn(d *Doc) bool {
	const password = "input[type=password]"
	if d.Format() != skill.HTML || d.HTML().Find(password).Length() == 0 {
		return false
	}
	content := withoutFrame(d)
	text := VisibleText(content)
	return content.Find(password).Length() == 0 && text != "" && !signInWords.Has(lexicon.Prose(text)) && !deniedText().MatchString(text)
}

// SaysNothingFound reports whether a page's own content says that a search found nothing.
func SaysNothingFound(d *Doc) bool {
	return d.Format() == skill.HTML && noMatchWords.Has(lexicon.Prose(VisibleText(withoutFrame(d))))
}

// withoutFrame returns a copy of a page's content without its header, menus, side bars and links that skip them.
func withoutFrame(d *Doc) *goquery.Selection {
	content := d.Content().Clone()
	content.Find(frameTags + `, a[href^="#"]`).Remove()
	headings, prose := content.Find("h1").Length(), proseLength(content)
	// A name is weaker evidence than a tag: the element around the whole page may be called after its side bar.
	wrapsPage := func(e *goquery.Selection) bool {
		if headings > 0 {
			return e.Find("h1").Length() == headings
		}
		return 2*proseLength(e) > prose
	}
	content.Find("*").FilterFunction(func(_ int, e *goquery.Selection) bool { return isNamedAsFrame(e) && !wrapsPage(e) }).Remove()
	return content
}

func isNamedAsFrame(e *goquery.Selection) bool {
	return slices.ContainsFunc(strings.Fields(e.AttrOr("class", "")+" "+e.AttrOr("id", "")), func(name string) bool {
		return frameName().MatchString(name) && !layoutClass().MatchString(name)
	})
}

// proseLength leaves out links, of which a menu may have more than a short page has text.
func proseLength(e *goquery.Selection) int {
	return max(0, len(VisibleText(e))-len(VisibleText(e.Find("a"))))
}
