package extract

import (
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

var noticeWords = map[string]*lexicon.List{
	skill.NoticeMissing: lexicon.Named("notices/missing"),
	skill.NoticeConsent: lexicon.Named("notices/consent"),
	skill.NoticePaywall: lexicon.Named("notices/paywall"),
	skill.NoticeNoMatch: noMatchWords,
}

// A longer text than this has content of its own, whatever words are in it.
const longestMissingNotice, longestConsentNotice = 300, 1200

// maxWordsAroundRows bounds the text of a page that is searched for a notice.
const maxWordsAroundRows = 64 << 10

// Gives reports whether a page gives a kind of notice. The inputs do not count as its words, since a page that is
// about "not found" errors is no such error.
func (d *Doc) Gives(notice string, o skill.Outcome, inputs []string) bool {
	has := func(text string) bool {
		said := lexicon.Prose(words.Blanking(inputs...)(text))
		return noticeWords[notice].Has(said) || notice == skill.NoticeNoMatch && maybeNoMatchWords.Has(said)
	}
	content := d.Content()
	if o.From.Rows != "" && notice != skill.NoticeNoMatch {
		content = d.HTML().Find(o.From.Rows)
	}
	text := VisibleText(content)
	switch notice {
	case skill.NoticeMissing:
		return len(text) <= longestMissingNotice && has(text)
	case skill.NoticeConsent:
		// A recipe speaks of cookies too, but does not ask anything.
		return len(text) <= longestConsentNotice && content.Find("button, input[type=submit], form").Length() > 0 && has(text)
	case skill.NoticePaywall:
		return has(text[max(0, len(text)-longestMissingNotice):])
	case skill.NoticeNoMatch:
		return has(text[:min(len(text), maxWordsAroundRows)])
	default:
		return false
	}
}

// LikeRows returns the elements that could be rows in another markup. A notice that nothing was found is none, although
// it often stands in the rows' place and has their tag.
func LikeRows(d *Doc, empty skill.EmptyPage) *goquery.Selection {
	within := d.HTML().Find(empty.Within)
	return within.Find(empty.Like).NotNodes(noMatchNotices(d, within)...)
}

// These bound the work that a page can make noMatchNotices do.
const maxNotices, maxNoticeWrappers = 10, 4

// noMatchNotices returns the elements that say that nothing was found and little else, with those that wrap them.
func noMatchNotices(d *Doc, within *goquery.Selection) (found []*html.Node) {
	read, notices := 0, 0
	for _, text := range within.Find("*").Contents().Nodes {
		said := strings.TrimSpace(text.Data)
		if text.Type != html.TextNode || said == "" || len(said) > longestMissingNotice {
			continue
		}
		if read += len(said); read > maxWordsAroundRows || notices == maxNotices {
			break
		}
		if !noMatchWords.Has(lexicon.Prose(said)) {
			continue
		}
		notices++
		wrapper := goquery.NewDocumentFromNode(text.Parent).Selection
		for range maxNoticeWrappers {
			// A row may use a notice's words, as a bug's title does, but it links to its record.
			if !saysOnlyNoMatch(d, VisibleText(wrapper), roomForANoun) || wrapper.Is("a") || wrapper.Find("a[href]").Length() > 0 {
				break
			}
			found, wrapper = append(found, wrapper.Nodes...), wrapper.Parent()
		}
	}
	return found
}

// NoticesLacking returns those of the kinds of notice that a page does not give.
func (d *Doc) NoticesLacking(notices []string, o skill.Outcome, inputs []string) []string {
	return slices.DeleteFunc(notices, func(notice string) bool { return d.Gives(notice, o, inputs) })
}
