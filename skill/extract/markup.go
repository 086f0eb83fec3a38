package extract

import (
	"regexp"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/codec"
)

// looseRows opens the table that rows without one are read in. Its class shows that a selector depends on that.
const looseRows = `<table class="loose-rows">`

var (
	tablePart   = lazyregexp.New(`(?is)^(\s|<!--.*?-->)*<(tr|td|th|tbody|thead|tfoot)[\s>]`)
	turboStream = lazyregexp.New(`(?s)^(\s|<!--.*?-->)*<turbo-stream[\s>]`)
	// streamedPart is the start of what a Turbo Stream puts in the page, and streamedEnd is its end.
	streamedPart = lazyregexp.New(`(<turbo-stream[^<>]*>\s*)<template>(\s*<t[rdh][\s>])?`)
	streamedEnd  = lazyregexp.New(`</template>(\s*</turbo-stream>)`)
)

// markupOf returns the body as HTML that a parser reads as the page will show it. Scripts such as htmx, Turbo and
// Dash ask for a piece of a page, which is not a document by itself.
func markupOf(d *Doc) string {
	if page, ok := d.dash(); ok {
		return page
	}
	switch text := d.Text(); {
	case opensWith(text, tablePart()):
		// A parser drops the tags of rows and cells that are outside a table.
		return looseRows + text
	case opensWith(text, turboStream()):
		// A template's content is not shown.
		text = streamedPart().ReplaceAllStringFunc(text, func(tags string) string {
			parts := streamedPart().FindStringSubmatch(tags)
			if parts[2] != "" {
				return parts[1] + looseRows + parts[2]
			}
			return parts[1]
		})
		return streamedEnd().ReplaceAllString(text, "</table>$1")
	default:
		return text
	}
}

func opensWith(text string, pattern *regexp.Regexp) bool {
	const startBytes = 1 << 10
	return pattern.MatchString(text[:min(len(text), startBytes)])
}

// skipsLooseRows reports whether a selector was learned by the first release, which read what is in such rows as
// children of the body.
func skipsLooseRows(d *Doc, sel skill.Selector) bool {
	return strings.HasPrefix(sel.Rows, "body > ") && !strings.HasPrefix(sel.Rows, "body > table") && opensWith(d.Text(), tablePart())
}

// drawDash returns the markup of the components in a Dash callback's answer.
func drawDash(d *Doc) (string, bool) {
	if d.URL == nil || !codec.IsDashAddress(d.URL.Path) {
		return "", false
	}
	answer, _ := d.json() // What is not JSON has no components.
	return codec.DashPage(answer)
}
