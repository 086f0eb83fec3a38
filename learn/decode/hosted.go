package decode

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// hostedOrigin returns the origin of the service on another site that gave the page its answer, such as a hosted
// search, or "". A tracker may be sent the inputs too, but it never qualifies, since its responses do not hold the
// answer.
func hostedOrigin(r trace.Recording, isFirstParty func(*url.URL) bool) (origin string) {
	answer := answerWords(r)
	share := func(x trace.Exchange, u *url.URL) float64 {
		doc := extract.NewDoc(u, x.Status, x.ResponseHeader, x.ResponseBody)
		held := words.NewSet(doc.Readable() + " " + extract.Flatten(doc.Embedded()))
		found := 0
		for word := range answer {
			if held[word] {
				found++
			}
		}
		return float64(found) / float64(len(answer))
	}
	const leastShare = 0.5
	best := 0.0
	for _, x := range r.Exchanges {
		u, err := url.Parse(x.URL)
		if err != nil || len(answer) == 0 || isFirstParty(u) || !isDataCall(x) || isNoise(x, u) {
			continue
		}
		if held := share(x, u); held >= leastShare && held > best {
			origin, _ = skill.OriginOf(x.URL)
			best = held
		}
	}
	answersToo := func(x trace.Exchange) bool {
		u, err := url.Parse(x.URL)
		return err == nil && isFirstParty(u) && !isNoise(x, u) && share(x, u) >= best
	}
	if origin == "" || slices.ContainsFunc(r.Exchanges, answersToo) {
		return ""
	}
	return origin
}

// answerWords returns the words of the answer that were not typed, since any service may repeat what it was sent.
func answerWords(r trace.Recording) words.Set {
	untyped := words.NewSet(r.Answer)
	for _, input := range r.Inputs {
		for word := range words.NewSet(input) {
			delete(untyped, word)
		}
	}
	if len(untyped) == 0 {
		return words.NewSet(r.Answer)
	}
	return untyped
}

func isDataCall(x trace.Exchange) bool {
	isScripts := x.Kind == "xhr" || x.Kind == "fetch" || x.Kind == ""
	return isScripts && x.Status/100 == 2 && strings.Contains(x.ResponseHeader.Get("Content-Type"), "json")
}

// isAt reports whether an exchange is a script's request for data from an origin.
func isAt(x trace.Exchange, origin string) bool {
	if origin == "" || !isDataCall(x) {
		return false
	}
	own, _ := skill.OriginOf(x.URL)
	return own == origin
}

// guestScripts returns the scripts that were fetched with nothing that could identify the user.
func guestScripts(r trace.Recording) (scripts [][]byte) {
	for _, x := range scriptFiles(r) {
		if !r.WithoutCookies && !MayBeForOneUser(x) {
			scripts = append(scripts, x.ResponseBody)
		}
	}
	return scripts
}

// MayBeForOneUser reports whether a request carried something that could identify its user, or its response says that
// it is private.
func MayBeForOneUser(x trace.Exchange) bool {
	mayIdentify := func(c *http.Cookie) bool {
		return sensitive.MayBeSessionCookie(c.Name) || sensitive.HoldsToken(c.Value)
	}
	u, err := url.Parse(x.URL)
	hasCredential := err != nil || u.User != nil || sensitive.HoldsToken(u.RawQuery) ||
		x.RequestHeader.Get("Authorization") != "" || slices.ContainsFunc(cookies.SentIn(x.RequestHeader), mayIdentify)
	return hasCredential || strings.Contains(x.ResponseHeader.Get("Cache-Control"), "private")
}

// SendsPublicKey reports whether value goes to a hosted service, and is a string of a script that a guest is given.
func (c *Call) SendsPublicKey(value string) bool {
	return c.Hosted && len(value) >= MinSecret && slices.ContainsFunc(c.Example.guestScripts, func(script []byte) bool {
		return slices.ContainsFunc([]string{`"`, `'`, "`"}, func(quote string) bool {
			return bytes.Contains(script, []byte(quote+value+quote))
		})
	})
}

// PageOrigin returns the origin of the page that sent the call, or "" if the recording does not show it.
func (c *Call) PageOrigin() string {
	if c.Page == nil {
		return ""
	}
	origin, _ := skill.OriginOf(c.Page.Doc.URL.String())
	return origin
}
