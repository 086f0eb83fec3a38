package classify

import (
	"net/http"
	"net/url"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/learn/provenance"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

// origins is what the recordings show of where values came from. A survey's skills all share it.
type origins struct {
	Guest    provenance.Guest
	Programs provenance.Programs
	Personal map[*decode.Example]*provenance.Personal
	// SignedInFrom is the position of each recording's first request that may have identified its user.
	SignedInFrom map[*decode.Example]int
	// Scripts are the addresses of the pages' scripts, where publishing can look for more.
	Scripts []string
	// Product returns the fingerprint of the pages at an origin, or nil.
	Product func(origin string) *skill.Product
}

const maxScripts = 20

func findOrigins(examples []*decode.Example, recordings []trace.Recording, all Accesses) {
	shared := sync.OnceValue(func() *origins {
		o := &origins{Personal: map[*decode.Example]*provenance.Personal{}, SignedInFrom: map[*decode.Example]int{}}
		for i, t := range examples {
			o.Personal[t], o.SignedInFrom[t] = provenance.NewPersonal(), firstSignedIn(t, all[t], recordings[i])
			o.addCalls(t)
			o.addMessages(t)
			o.addBrowser(t, recordings[i])
		}
		o.Product = productsOf(examples, o.SignedInFrom)
		return o
	})
	for _, t := range examples {
		all[t].Origins = shared
	}
}

// firstSignedIn returns the position of the first request that is not shown to be a guest's. A guest's carries no
// credential, and no cookie that could be a session unless the site gave it for a plain look at a page.
func firstSignedIn(t *decode.Example, a *Access, r trace.Recording) int {
	a.ReadPages(t)
	if a.OAuth && t.Login == nil || a.Provider != "" || r.WithoutCookies && !a.OffersSignIn && t.Login == nil {
		return 0
	}
	forGuests := words.Set{}
	for _, c := range t.Calls {
		if t.Login != nil && c == t.Login.Calls()[0] || slices.ContainsFunc(c.Slots, func(s decode.Slot) bool { return sendsCredential(c, s) }) {
			return c.Index
		}
		if !c.Redirected && offersSignOut(c.Doc) {
			// The page shows a signed-in user, but not since when, so every request of the recording counts as signed
			// in.
			return 0
		}
		if slices.ContainsFunc(c.Cookies, func(held *http.Cookie) bool { return mayBeSession(held) && !forGuests[held.Name] }) {
			return c.Index
		}
		// A redirect's cookies count for its first request, which may be the link in a sign-in's email.
		if len(c.Sets) == 0 || t.IsLaterHop(c.Index) {
			continue
		}
		isPlain := sendsOnlyInputs(c)
		if !isPlain && startsSession(c) {
			return c.Index
		}
		for _, name := range c.Sets {
			forGuests[name] = isPlain
		}
	}
	return len(t.Calls)
}

func mayBeSession(cookie *http.Cookie) bool {
	const shortestID = 8
	isOpaque := len(cookie.Value) >= shortestID && strings.ContainsAny(cookie.Value, "0123456789") || sensitive.HoldsToken(cookie.Value)
	return (isOpaque || sensitive.MayBeSessionCookie(cookie.Name)) && !IdleCookie().MatchString(cookie.Name)
}

// sendsOnlyInputs reports whether a call holds nothing for which a site could have signed its sender in.
func sendsOnlyInputs(c *decode.Call) bool {
	isTasks := func(value string) bool { return c.Example.Mask(value) != strings.ToLower(value) }
	return !slices.ContainsFunc(c.Segments(), func(s decode.Slot) bool { return decode.IsID(s.Value) && !isTasks(s.Value) }) &&
		!slices.ContainsFunc(ownValuesOf(c), func(v decode.SentValue) bool { return !isTasks(v.Value) || isPassword(v) })
}

// sendsCredential is true of a secret that the site had not just handed out, as it does a form's token or a public key.
func sendsCredential(c *decode.Call, s decode.Slot) bool {
	token := decode.AuthScheme().ReplaceAllString(s.Value, "")
	looksSecret := s.Place == decode.InHeader && sensitive.HoldsToken(token) && !decode.IDNames.In(s.Name) && !decode.PlainMedia.In(s.Name) ||
		s.Place != decode.InPath && len(token) >= decode.MinSecret && (sensitive.IsSecretName(s.Name) || sensitive.MayBeSignInPassword(s.Name))
	// A script copies a token against forgery from a cookie, which guests get too. One from anywhere else may be a login.
	repeatsCookie := IsForgeryToken(s.Name) && slices.ContainsFunc(c.Cookies, func(held *http.Cookie) bool {
		unescaped, _ := url.PathUnescape(held.Value)
		return held.Value == token || unescaped == token
	})
	// A token from a refusal is one that any guest gets, unless the refusal was a 401, which may be part of signing in.
	inRefusal := c.Refusal != nil && c.Refusal.Doc.Status != http.StatusUnauthorized && locate.Mentions(c.Refusal, token)
	isHandedOut := looksSecret && (inRefusal || c.SendsPublicKey(token))
	return looksSecret && !repeatsCookie && !isHandedOut &&
		!slices.ContainsFunc(c.Example.Recent(c), func(earlier *decode.Call) bool {
			return earlier.Method == http.MethodGet && locate.Mentions(earlier, token)
		})
}

func (o *origins) addCalls(t *decode.Example) {
	personal := o.Personal[t]
	read := map[*extract.Doc]bool{}
	for _, c := range slices.Concat(t.Refused, t.Calls) {
		for _, s := range c.Slots {
			personal.AddSent(s.Value, c.Index)
		}
	}
	for _, c := range t.Calls {
		for _, cookie := range c.Cookies {
			personal.AddStored(cookie.Value, c.Index)
		}
		for _, s := range c.Slots {
			if wasTypedIntoForm(c, s) && !beginsInput(t, s.Value) {
				personal.AddTyped(s.Value)
			}
		}
		if c.Redirected || read[c.Doc] {
			continue
		}
		read[c.Doc] = true
		if c.Index >= o.SignedInFrom[t] {
			personal.AddResponse(c.Doc, c.Index)
		} else {
			o.Guest.AddResponse(c.Doc, func(value string) bool { return personal.Knew(value, c.Index) })
		}
		o.noteScripts(c.Doc)
	}
}

// addMessages notes the messages that a signed-in user received. A step may wait for one that is in no response,
// such as the message that ends its answer.
func (o *origins) addMessages(t *decode.Example) {
	// What a step waits for counts as known just after that step, however late it came.
	latest := len(t.Calls)
	for _, c := range t.Calls {
		if c.Wait.Receive != nil {
			latest = c.Index + 1
		}
	}
	for _, message := range t.Received {
		known := sort.Search(len(t.Calls), func(i int) bool { return t.Calls[i].Started.After(message.After) })
		// A connection that a guest opened may go on after the user has signed in.
		if o.SignedInFrom[t] < latest {
			o.Personal[t].AddData(message.Tree, min(known, latest))
		}
	}
}

func (o *origins) noteScripts(doc *extract.Doc) {
	for _, address := range doc.ScriptAddresses() {
		if len(o.Scripts) < maxScripts && !slices.Contains(o.Scripts, address) {
			o.Scripts = append(o.Scripts, address)
		}
	}
}

func (o *origins) addBrowser(t *decode.Example, r trace.Recording) {
	personal := o.Personal[t]
	for _, typed := range r.Typed {
		if !beginsInput(t, typed.Value) {
			personal.AddTyped(typed.Value)
		}
	}
	for _, username := range t.Usernames {
		if !isSiteName(t, username) {
			personal.AddTyped(username)
		}
	}
	if t.Login != nil {
		for _, credential := range t.Login.Credentials {
			if credential.Name != "username" {
				personal.AddTyped(credential.Value)
			}
		}
	}
	for _, change := range r.Storage {
		personal.AddStored(change.Value, sort.Search(len(t.Calls), func(i int) bool { return !t.Calls[i].Started.Before(change.At) }))
	}
	for _, x := range slices.Concat(r.Scripts, r.Exchanges) {
		// A script that is fetched with a session, a login or a token may have been written for that user.
		asGuest := x.RequestHeader.Get("Cookie") == "" && !decode.MayBeForOneUser(x) || o.SignedInFrom[t] == len(t.Calls)
		if x.Kind != "script" {
			continue
		}
		asGuest = asGuest && !r.WithoutCookies
		text := string(x.ResponseBody)
		if asGuest {
			o.Guest.AddScript(text, func(string) bool { return false })
		}
		if (asGuest || isForSharedCaches(x)) && !slices.Contains(o.Programs, text) {
			o.Programs = append(o.Programs, text)
		}
	}
}

// isForSharedCaches reports whether the site lets any cache give a response to anybody, whoever asked for it.
func isForSharedCaches(x trace.Exchange) bool {
	directives := words.NewSet(strings.Join(x.ResponseHeader.Values("Cache-Control"), " "))
	varies := words.NewSet(strings.Join(x.ResponseHeader.Values("Vary"), " "))
	return directives["public"] && !directives["private"] && !varies["cookie"] && !varies["authorization"]
}

// beginsInput reports whether a value is one of the task's inputs, or the start of one as it was being typed.
func beginsInput(t *decode.Example, value string) bool {
	for _, input := range t.Inputs {
		if strings.HasPrefix(strings.ToLower(input), strings.ToLower(value)) {
			return true
		}
	}
	return false
}
