package agent

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
)

// fileEndings are top-level domains too, but after a bare name they more likely mean a file.
var fileEndings = words.NewSet("md py sh rs pl so zip mov java tf ps cc")

// addressIn returns the one URL or host that an intent names, and its other words.
func addressIn(text string) (address, rest string) {
	var found, others []string
	for word := range strings.FieldsSeq(text) {
		if address := asAddress(strings.TrimRight(strings.TrimLeft(word, `("'<`), `.,;:!?)"'>`)); address != "" {
			found = append(found, address)
		} else {
			others = append(others, word)
		}
	}
	if len(slices.Compact(found)) != 1 {
		return "", text
	}
	return found[0], strings.Join(others, " ")
}

func asAddress(word string) string {
	if lower := strings.ToLower(word); strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://") {
		return word
	}
	u, err := url.Parse("//" + word)
	if err != nil || u.User != nil || strings.Contains(word, "://") {
		return ""
	}
	host := strings.ToLower(u.Hostname())
	if _, err := netip.ParseAddr(host); (err == nil || host == "localhost") && u.Port() != "" {
		return "http://" + word
	}
	_, err = publicsuffix.EffectiveTLDPlusOne(host)
	ending := host[strings.LastIndexByte(host, '.')+1:]
	if _, known := publicsuffix.PublicSuffix("name." + ending); err != nil || !known || fileEndings[ending] && !strings.HasPrefix(host, "www.") {
		return ""
	}
	return "https://" + word
}

// wholePage are the stems with which an intent asks for a page as it stands.
var wholePage = strings.Fields("page text content articl open visit say")

// answers reports whether a page that has only been opened is the answer to an intent.
// In doubt it is not: the caller then reads the same page, and loses only one call.
func (p *pageSession) answers(intent string) bool {
	view, inputs := p.view, p.request.Inputs
	if view.Status != http.StatusOK || wallOf(view) != "" || view.Password || strings.TrimSpace(view.Prose) == "" || learn.AsksToWrite(intent) {
		return false
	}
	// With no input in the address, an empty field is where the question would go.
	if len(inputs) == 0 && view.EmptyFields > 0 {
		return false
	}
	shown, given := words.Fold(view.Title+" "+view.Prose), ""
	for name, value := range inputs {
		inAddress := capture.Step{Value: p.request.URL}.Uses(name)
		if !inAddress || !words.Holds(shown+" "+words.Fold(strings.Join(view.Controls, " ")), words.Fold(value)) {
			return false
		}
		given += " " + name + " " + value
	}
	asked := slices.DeleteFunc(stemsOf(intent, false), func(stem string) bool {
		return slices.Contains(wholePage, stem) || slices.Contains(stemsOf(given, false), stem)
	})
	isAsked := func(text string) bool {
		return !slices.ContainsFunc(asked, func(stem string) bool { return !holdsStem(text, stem) })
	}
	// A link or button with the intent's words is the way to the answer, which so lies elsewhere.
	return len(asked) == 0 || isAsked(shown) && !slices.ContainsFunc(view.Controls, isAsked)
}

func holdsStem(text, stem string) bool {
	return slices.ContainsFunc(words.InText(strings.ToLower(text)), func(word string) bool {
		return word[0] == stem[0] && slices.Contains(stemsOf(word, false), stem)
	})
}
