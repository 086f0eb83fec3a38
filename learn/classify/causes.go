package classify

import (
	"net/http"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
)

// findCauses notes what the user did to send each call. The browser says what was clicked.
// For a HAR, the cause is inferred from navigations, and from the links and forms of the page before.
func findCauses(t *decode.Example, recording trace.Recording) {
	clicked := clickedFor(t, recording.Clicks)
	var shown *shownPage
	for i, c := range t.Calls {
		c.Effect.CookiesUnknown = recording.WithoutCookies
		if t.IsLaterHop(i) {
			continue
		}
		click, wasClicked := clicked[c]
		isPage := c.Kind == "document" || c.Kind == "" && c.Doc.Format() == skill.HTML
		switch {
		case isPrefetch(c):
		case wasClicked && (isPage || wasSentBy(c, click)), shown != nil && shown.hasControlFor(c):
			c.Effect.Cause = decode.ByControl
		case isPage:
			c.Effect.Cause = decode.ByNavigation
		}
		if isPage || shown == nil && c.Doc.Format() == skill.HTML {
			shown = &shownPage{doc: c.Doc}
		}
	}
}

// wasSentBy reports whether a script's call did what a click asked for. A tracker also reports each click at once,
// but it sends many values, or is sent beside the call that does the work.
func wasSentBy(c *decode.Call, click trace.Click) bool {
	payload := c.Payload()
	if c.Method == http.MethodGet || len(payload) > decode.MaxChoiceValues {
		return c.Method == http.MethodGet
	}
	sendsItsValue := slices.ContainsFunc(payload, func(s decode.Slot) bool { return s.Value == click.Value })
	isBesideAnother := slices.ContainsFunc(c.Example.Calls[max(0, c.Index-1):min(len(c.Example.Calls), c.Index+2)], func(o *decode.Call) bool {
		return o.Doc != c.Doc && o.Started.After(click.At.Add(-clickSlack)) && o.Started.Sub(c.Started).Abs() < clickSlack
	})
	return sendsItsValue || !isBesideAnother
}

func isPrefetch(c *decode.Call) bool {
	return slices.ContainsFunc(c.Slots, func(s decode.Slot) bool {
		return s.Place == decode.InHeader && strings.Contains(strings.ToLower(s.Name), "prefetch")
	})
}

// hasControlFor reports whether the page has a link, a form, a menu or a button that would send the call.
func (p *shownPage) hasControlFor(c *decode.Call) bool {
	if c.Method == http.MethodGet && len(p.linksTo(c)) > 0 || len(p.buttonsFor(c)) > 0 {
		return true
	}
	payload := c.Payload()
	return len(payload) <= decode.MaxChoiceValues && slices.ContainsFunc(payload, func(s decode.Slot) bool {
		if decode.IsFlagOrEmpty(s.Value) {
			// A flag such as 1 is on almost any page, so it counts only if a menu or a box of the same name offers it.
			control := controlOf(c, s.Name)
			return control != nil && control.Is("select, [type=radio], [type=checkbox]")
		}
		return p.offers(s.Value)
	})
}

// offers reports whether picking one of the page's options or buttons gives value.
func (p *shownPage) offers(value string) bool {
	if p.offered == nil {
		p.offered = decode.OfferedValues(p.doc)
	}
	return p.offered[value]
}
