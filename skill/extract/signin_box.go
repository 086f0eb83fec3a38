package extract

import (
	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

const frameTags = "nav, aside, header, footer, [role=navigation], [role=banner], [role=complementary], [role=menu]"

var (
	frameName   = lazyregexp.New(`(?i)header|footer|sidebar|navbar|topbar|menu|dropdown`)
	signInWords = lexicon.Named("effects/sessions")
	deniedText  = lazyregexp.New(`(?i)\b(not (allowed|authori[sz]ed|permitted)|permission|denied|forbidden|(logged|signed) in|password)\b`)
)

// OnlyOffersSignIn reports whether a page has a sign-in box in its frame, as some sites put on every page, while its
// own content asks for no login.
func OnlyOffersSignIn(d *Doc) bool {
	const password = "input[type=password]"
	if d.Format() != skill.HTML || d.HTML().Find(password).Length() == 0 {
		return false
	}
	content := d.Content().Clone()
	content.Find("*").FilterFunction(func(_ int, e *goquery.Selection) bool {
		return e.Is(frameTags) || frameName().MatchString(e.AttrOr("class", "")+" "+e.AttrOr("id", ""))
	}).Remove()
	text := VisibleText(content)
	return content.Find(password).Length() == 0 && text != "" && !signInWords.Has(lexicon.Prose(text)) && !deniedText().MatchString(text)
}
