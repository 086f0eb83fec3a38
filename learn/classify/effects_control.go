package classify

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	// A click's request starts within clickWindow. The two clocks may differ by clickSlack.
	clickWindow = 2 * time.Second
	clickSlack  = 20 * time.Millisecond
	// maxControls bounds the links or forms that are compared with one call.
	maxControls = 20

	submitButtons = `button:not([type=button]):not([type=reset]), input[type=submit], input[type=image]`
	typedFields   = `textarea, select, input:not([type=hidden]):not([type=submit]):not([type=image]):not([type=button])`
)

// controlFindings judges the label of the control that sent each call. The browser says what was clicked.
// Failing that, as in a HAR, the control is looked for in the page that made the call.
func controlFindings(t *decode.Example, clicks []trace.Click) map[*decode.Call][]skill.Finding {
	found, clicked := map[*decode.Call][]skill.Finding{}, clickedFor(t, clicks)
	var latest *shownPage
	byAddress := map[string]*shownPage{}
	for i, c := range t.Calls {
		if t.IsLaterHop(i) {
			continue
		}
		from := latest
		if referer, err := url.Parse(c.Effect.Referer); err == nil && byAddress[decode.WithoutFragment(referer)] != nil {
			from = byAddress[decode.WithoutFragment(referer)]
		}
		var finding skill.Finding
		if click, ok := clicked[c]; ok {
			finding = judgeLabel(c, click.Label, click.MayBeName)
			if agreed := effects.DialogFinding(click.Dialog); agreed.Weight > finding.Weight {
				finding = agreed
			}
		} else if from != nil {
			finding = from.judgeControlOf(c)
		}
		if finding.Weight == 0 && from != nil {
			finding = from.judgeVanishedLink(c)
		}
		if finding.Weight != 0 {
			found[c] = []skill.Finding{finding}
		}
		if c.Doc.Format() == skill.HTML {
			latest = &shownPage{doc: c.Doc}
			byAddress[decode.WithoutFragment(c.Doc.URL)] = latest
		}
	}
	return found
}

// clickedFor gives each click to the request that it most likely sent: the first that is no GET, or else the first.
func clickedFor(t *decode.Example, clicks []trace.Click) map[*decode.Call]trace.Click {
	clicked := map[*decode.Call]trace.Click{}
	for i, click := range clicks {
		until := click.At.Add(clickWindow)
		if i+1 < len(clicks) && clicks[i+1].At.Before(until) {
			until = clicks[i+1].At
		}
		var sent *decode.Call
		for _, c := range t.Calls {
			if c.Started.Before(click.At.Add(-clickSlack)) || !c.Started.Before(until) {
				continue
			}
			if sent == nil || c.Kind == "document" || sent.Method == http.MethodGet && c.Method != http.MethodGet {
				sent = c
			}
			// Requests after a navigation are sent by the next page, and not by this click.
			if sent.Kind == "document" || sent.Method != http.MethodGet {
				break
			}
		}
		if sent != nil && click.Label != "" {
			clicked[sent] = click
		}
	}
	return clicked
}

func judgeLabel(c *decode.Call, label string, mayBeName bool) skill.Finding {
	control := effects.Control{
		Label:     label,
		MayBeName: mayBeName,
		Posts:     c.Method != http.MethodGet && effects.StepMayWrite(withInputsMasked(c)),
	}
	if control.Finding().Weight == 0 || mayBeName && (isInput(c.Example, label) || isTitle(c, label)) {
		return skill.Finding{}
	}
	control.LedToForm = !c.Redirected && c.Doc.Format() == skill.HTML &&
		c.Doc.HTML().Find("form[method=post i]").Not("header *, footer *, nav *, aside *").Find(typedFields).Length() > 0
	return control.Finding()
}

// A shownPage is a page whose controls may have sent later calls.
type shownPage struct {
	doc *extract.Doc
	// links are by their addresses. They are found when first needed.
	links map[string][]*goquery.Selection
	// offered holds the values of its options and buttons, also found when first needed.
	offered map[string]bool
}

func (p *shownPage) judgeControlOf(c *decode.Call) skill.Finding {
	var findings []skill.Finding
	if c.Method == http.MethodGet {
		for _, link := range p.linksTo(c) {
			finding := judgeLabel(c, labelOf(link), goquery.NodeName(link) == "a")
			asks := link.Is("[data-confirm], [data-turbo-confirm], [hx-confirm], [onclick*='confirm(']")
			if asks && finding.Weight < skill.Doubt {
				finding = skill.Finding{Weight: skill.Doubt, Text: "the link that sent it asks first whether the user is sure"}
			}
			findings = append(findings, finding)
		}
	}
	for _, button := range p.buttonsFor(c) {
		findings = append(findings, judgeLabel(c, labelOf(button), false))
	}
	if len(findings) > 0 {
		// Several controls may lead to one address, as "Cancel" and "All orders" do. It then does what the mildest says.
		return slices.MinFunc(findings, func(a, b skill.Finding) int { return cmp.Compare(a.Weight, b.Weight) })
	}
	if c.Method == http.MethodGet || len(decode.Series{c}.Carried()) == 0 {
		return skill.Finding{}
	}
	// A script sent what was typed. If the page has only one button, that probably set it off.
	buttons := p.doc.HTML().Find("button, input[type=submit], input[type=button]").Not("header *, footer *, nav *")
	if buttons.Length() != 1 {
		return skill.Finding{}
	}
	finding := judgeLabel(c, labelOf(buttons), false)
	finding.Weight = min(finding.Weight, skill.Doubt)
	return finding
}

// linksTo returns the links that a GET could have followed.
func (p *shownPage) linksTo(c *decode.Call) []*goquery.Selection {
	if p.links == nil {
		p.links = map[string][]*goquery.Selection{}
		// A script sends a link with data-method by that method.
		for _, link := range p.doc.HTML().Find("a[href], [hx-get], [data-href], [data-url]").Not("[data-method], [data-turbo-method]").EachIter() {
			for _, name := range []string{"href", "hx-get", "data-href", "data-url"} {
				address := link.AttrOr(name, "")
				if u, err := p.doc.URL.Parse(address); err == nil && address != "" && address[0] != '#' {
					if key := decode.WithoutFragment(u); len(p.links[key]) < maxControls && link.Text()+labelOf(link) != "" {
						p.links[key] = append(p.links[key], link)
					}
				}
			}
		}
	}
	return p.links[decode.WithoutFragment(c.Address())]
}

// buttonsFor returns, for each form that could have sent the call, the button that would have.
func (p *shownPage) buttonsFor(c *decode.Call) (buttons []*goquery.Selection) {
	sent := url.Values{}
	for _, s := range c.Slots {
		if s.Place != decode.InPath && s.Place != decode.InHeader {
			sent.Add(s.Name, s.Value)
		}
	}
	if c.Method == http.MethodGet && len(sent) == 0 {
		return nil
	}
	path := c.Address().Path
	for _, form := range p.doc.HTML().Find("form").EachIter() {
		posts := strings.EqualFold(form.AttrOr("method", ""), http.MethodPost) || form.Is("[hx-post]")
		if posts == (c.Method == http.MethodGet) || len(buttons) == maxControls {
			continue
		}
		candidates := form.Find(submitButtons).FilterFunction(func(_ int, button *goquery.Selection) bool {
			target, err := p.doc.URL.Parse(button.AttrOr("formaction", form.AttrOr("hx-post", form.AttrOr("action", ""))))
			return err == nil && cmp.Or(target.Path, "/") == path
		})
		if candidates.Length() == 0 || !couldSend(form, sent) {
			continue
		}
		// A button that has a name is sent with the form, and so is known to be the one.
		named := candidates.FilterFunction(func(_ int, button *goquery.Selection) bool {
			return slices.Contains(sent[button.AttrOr("name", "")], button.AttrOr("value", ""))
		})
		if named.Length() == 0 {
			named = candidates.Not("[name]")
		}
		if named.Length() > 0 {
			buttons = append(buttons, named.First())
		}
	}
	return buttons
}

// couldSend reports whether every field that a form always sends is among those that were sent.
func couldSend(form *goquery.Selection, sent url.Values) bool {
	const optional = "[disabled], [type=checkbox], [type=radio], [type=submit], [type=image], [type=button], [type=reset]"
	always := form.Find("textarea[name], input[name]").Not(optional)
	for _, field := range always.EachIter() {
		if !sent.Has(field.AttrOr("name", "")) {
			return false
		}
	}
	return true
}

// labelOf returns what a control shows, or what stands in for its icon.
func labelOf(control *goquery.Selection) string {
	text := words.Squeeze(control.Text())
	if !strings.ContainsFunc(text, words.IsPart) {
		text = ""
	}
	if goquery.NodeName(control) == "input" {
		text = control.AttrOr("value", "")
	}
	return cmp.Or(text, control.AttrOr("aria-label", ""), control.AttrOr("title", ""),
		control.AttrOr("alt", ""), control.Find("img").AttrOr("alt", ""))
}

// judgeVanishedLink notices a link that is gone from its page once it has been followed, in whatever language.
func (p *shownPage) judgeVanishedLink(c *decode.Call) skill.Finding {
	if c.Method != http.MethodGet || len(p.linksTo(c)) == 0 || decode.WithoutFragment(c.Address()) == decode.WithoutFragment(p.doc.URL) {
		return skill.Finding{}
	}
	const soon = 3
	for _, later := range c.Example.Calls[c.Index:min(len(c.Example.Calls), c.Index+soon)] {
		isSamePage := later.Doc.Format() == skill.HTML && decode.WithoutFragment(later.Doc.URL) == decode.WithoutFragment(p.doc.URL)
		if isSamePage && len((&shownPage{doc: later.Doc}).linksTo(c)) == 0 {
			return skill.Finding{Weight: skill.Doubt, Text: "the link that sent it was gone from its page afterwards"}
		}
	}
	return skill.Finding{}
}
