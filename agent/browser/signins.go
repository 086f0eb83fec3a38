package browser

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wayfare-market/wayfare/agent/signin"
	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

// signInUse says how far a tab shares the sign-ins of the user's other pages.
type signInUse int

const (
	// noCookies is for a guest, and for a browser that has the person's own.
	noCookies signInUse = iota
	// givenCookies are only those that the user put in the vault by hand.
	givenCookies
	// ownSignIn is for a task whose steps sign in, and so need to find the form. Its sign-in is kept.
	ownSignIn
	// sharedSignIns are given to the tab, and what it does to them is kept.
	sharedSignIns
	// personsSignIns are shared too. The person may sign in by any means, so the site that they opened is always kept.
	personsSignIns
	// chromesSignIns are those of the person's own Chrome. It is given nothing, and the site that it opens is kept.
	chromesSignIns
)

// keepInterval bounds what is lost if this process is killed while a tab is open.
const keepInterval = 2 * time.Second

// A signInKeeper gives a tab the sign-ins of the sites that it opens, and saves what becomes of them.
//
// It keeps a site only on a sign of signing in. If it kept a guest's cookies too, the next recording would start with
// them, and its skill would seem to need a login.
type signInKeeper struct {
	logins  Logins
	capture *capture.Session
	use     signInUse
	// mayOpen, if set, refuses the addresses whose sites the person has not handed over.
	mayOpen func(address string) error

	mu    sync.Mutex
	sites map[string]*keptSite
	leg   leg
}

type keptSite struct {
	// change has all but After, which is read when it is saved.
	change signin.Change
	// seededOrigins have had their saved cookies, and seeded says that the site has had its sign-in. Each is given once,
	// so that a value which the site has renewed since is not overwritten.
	seededOrigins []string
	seeded        bool
	// wasSignedIn says that what it was given held a sign-in.
	wasSignedIn bool
	// signedInBy are the requests that made it, if they are known.
	signedInBy []trace.Exchange
	// signs is how many of the leg's signs have been counted for the site.
	signs int
}

// A leg is the browsing since an address was last opened. A sign-in belongs to the sites of its leg.
type leg struct {
	site  string
	began time.Time
	// passwords were typed before it.
	passwords int
	// searched is how many exchanges have been searched for a way to sign out.
	searched int
}

func newSignInKeeper(t *Tab, use signInUse) *signInKeeper {
	k := &signInKeeper{logins: t.logins, capture: t.Capture, use: use, mayOpen: t.mayOpen, sites: map[string]*keptSite{}}
	if use >= ownSignIn {
		go k.keepWhileOpen()
	}
	return k
}

func (k *signInKeeper) keepWhileOpen() {
	for {
		select {
		case <-k.capture.Closed():
			return
		case <-time.After(keepInterval):
			_ = k.keep() // Closing the tab tries again, and reports it.
		}
	}
}

func (k *signInKeeper) site(name string) *keptSite {
	if k.sites[name] == nil {
		// If the vault cannot be read, the site's public pages can still be opened.
		_, epoch, _ := k.logins.SignIn(name)
		k.sites[name] = &keptSite{change: signin.Change{Site: name, Epoch: epoch}}
	}
	return k.sites[name]
}

// seed gives the browser what the vault has for an address that it is about to open.
func (k *signInKeeper) seed(address string) error {
	origin, err := skill.OriginOf(address)
	if err != nil || k.use == noCookies {
		return err
	}
	name, _ := skill.SiteOf(origin)
	k.mu.Lock()
	defer k.mu.Unlock()
	held := k.capture.Holdings()
	_ = k.save(held) // Closing the tab tries again, and reports it.
	k.leg = leg{site: name, began: time.Now(), passwords: held.Passwords, searched: len(held.Exchanges)}
	for _, site := range k.sites {
		site.signs = 0
	}
	if k.use == chromesSignIns {
		k.site(name).change.Deliberate = true
		return nil
	}
	var state signin.State
	if k.use >= sharedSignIns {
		state, _, _ = k.logins.SignIn(name)
	}
	k.withdrawFromOtherPorts(name, state.With, held)
	k.seedSite(name, origin, held)
	for _, other := range state.With {
		k.seedSite(other, "", held)
	}
	if k.use == personsSignIns {
		k.site(name).change.Deliberate = true
	}
	return nil
}

// withdrawFromOtherPorts takes back the sign-ins of other sites on the same host, since a browser sends a cookie to
// every port. They are given again when their site is next opened.
func (k *signInKeeper) withdrawFromOtherPorts(opened string, partners []string, held capture.Holdings) {
	hostOf := func(site string) string { return (&url.URL{Host: site}).Hostname() }
	for name := range k.sites {
		isNeighbour := name != opened && hostOf(name) == hostOf(opened) && !slices.Contains(partners, name)
		if state, _, _ := k.logins.SignIn(name); !isNeighbour || k.use != sharedSignIns || len(state.Cookies) == 0 {
			continue
		}
		for i := range held.Cookies[name] {
			held.Cookies[name][i].Expires = time.Unix(1, 0)
		}
		k.capture.SetCookies(name, held.Cookies[name])
		delete(k.sites, name)
	}
}

// seedSite gives a site's sign-in, and the cookies that were saved for origin, unless that is empty.
func (k *signInKeeper) seedSite(name, origin string, held capture.Holdings) {
	site := k.site(name)
	var state signin.State
	if k.use >= sharedSignIns {
		state, _, _ = k.logins.SignIn(name)
	}
	var given []cookies.Cookie
	if origin != "" && !slices.Contains(site.seededOrigins, origin) {
		saved, _ := k.logins.CookiesFor(origin)
		given = withHeldDomains(saved, held.Cookies[name])
		site.seededOrigins = append(site.seededOrigins, origin)
	}
	given = slices.DeleteFunc(given, func(c cookies.Cookie) bool {
		_, wasGiven := site.change.Before.Cookies[c.Slot()]
		return wasGiven && site.seeded || cookies.IsClearance(c.Name)
	})
	if !site.seeded {
		given, site.wasSignedIn = append(given, state.AllCookies()...), state.Lives(time.Now())
		site.signedInBy, site.change.Before.Local = state.Requests, maps.Clone(state.Local)
		for storedAt, items := range state.Local {
			k.capture.SetLocalStorage(storedAt, items)
		}
	} else if len(given) == 0 {
		return
	}
	k.capture.SetCookies(name, given)
	site.seeded = true
	if _, wasGuest := visitedSites(held, time.Time{})[name]; wasGuest && len(given) == 0 {
		return
	}
	// These came from the vault or the window's profile. A sign-out must be noticed for them too.
	site.change.Before.Cookies = signin.Holding(k.capture.Holdings().Cookies[name], nil).Cookies
	site.change.SeemsSignedIn = site.change.SeemsSignedIn || len(site.change.Before.Cookies) > 0
}

// withHeldDomains makes each saved cookie replace one that the browser would send beside it under the same name.
// A Cookie header does not say which of its cookies are for subdomains too.
func withHeldDomains(saved, held []cookies.Cookie) []cookies.Cookie {
	for i, c := range saved {
		for _, h := range held {
			coversIt := strings.HasPrefix(h.Domain, ".") && strings.HasSuffix("."+c.Host(), h.Domain)
			if h.Name == c.Name && h.Path == c.Path && coversIt {
				saved[i].Domain = h.Domain
			}
		}
	}
	return saved
}

func (k *signInKeeper) gaveSignIn(name string) (gave bool, requests []trace.Exchange) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if site := k.sites[name]; site != nil && site.wasSignedIn {
		return true, site.signedInBy
	}
	return false, nil
}

// signInOfLeg returns the requests with which this leg signed in with a saved login, if it did.
func (k *signInKeeper) signInOfLeg(held capture.Holdings) []trace.Exchange {
	ofLeg := slices.DeleteFunc(slices.Clone(held.Exchanges), func(e trace.Exchange) bool { return e.Started.Before(k.leg.began) })
	return learn.SignInOf(ofLeg, func(origin, password string) bool {
		saved, isSaved, _ := k.logins.Secret(origin, "password") // A vault that cannot be read has none.
		return isSaved && saved == password
	})
}

// keep saves what has changed.
func (k *signInKeeper) keep() error {
	if k.use < ownSignIn {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.save(k.capture.Holdings())
}

func (k *signInKeeper) save(held capture.Holdings) (err error) {
	if k.use < ownSignIn || k.leg.site == "" {
		return nil
	}
	k.weighSigns(held)
	for name, site := range k.sites {
		local := maps.Clone(held.Local)
		maps.DeleteFunc(local, func(origin string, _ map[string]string) bool { return siteOf(origin) != name })
		change := site.change
		change.After = signin.Holding(held.Cookies[name], local)
		change.After.Uses, change.After.With = change.After.UsesIn(held.Exchanges), site.change.After.With
		isNewToVault := change.Deliberate && len(change.After.Cookies) > 0
		if !change.Matters() && !isNewToVault {
			continue
		}
		// Any other way of signing in may be another account's, so it ends the known one.
		if change.Signed = site.signs > 0 || k.use == chromesSignIns; change.Signed {
			change.After.Requests = k.signInOfLeg(held)
		}
		kept, failed := k.logins.KeepSignIn(change)
		if err = errors.Join(err, failed); kept {
			// The origins that have not been shown still have the values that they were given.
			for origin, items := range change.Before.Local {
				if change.After.Local[origin] == nil {
					change.After.Local[origin] = items
				}
			}
			site.change.Before, site.change.Deliberate = change.After, false
		}
	}
	return err
}

var (
	sessionWords = lexicon.Named("effects/sessions")
	signOutWords = lexicon.Named("signin/signout")
)

// weighSigns notes which sites the user has signed in to or out of, in this leg.
func (k *signInKeeper) weighSigns(held capture.Holdings) {
	visited := visitedSites(held, k.leg.began)
	visited[k.leg.site] = true
	signs := held.Passwords - k.leg.passwords
	for _, click := range held.Clicks {
		if !click.At.Before(k.leg.began) && signOutWords.Is(click.Label) {
			signs++
		}
	}
	for _, e := range held.Exchanges {
		if !e.Started.Before(k.leg.began) && isSessionRequest(e, held.Clicks) {
			// The page may sign in at an API on another site. But any page can send such a request, and so it must not
			// bring a sign-in out of the person's own Chrome.
			if signs++; len(e.ResponseHeader.Values("Set-Cookie")) > 0 && (k.mayOpen == nil || k.mayOpen(e.URL) == nil) {
				visited[siteOf(e.URL)] = true
			}
		}
	}
	for name := range visited {
		site := k.site(name)
		if site.signs < signs {
			site.signs, site.change.Deliberate = signs, true
		}
		if signs > 0 {
			isItself := func(other string) bool { return other == name }
			site.change.After.With = slices.DeleteFunc(slices.Sorted(maps.Keys(visited)), isItself)
		}
	}
	k.searchForSignOut(held.Exchanges)
}

// isSessionRequest reports whether a button sent a request that was accepted, and either is named for signing in.
// That finds a sign-in with no password, such as one by a mailed code.
func isSessionRequest(e trace.Exchange, clicks []trace.Click) bool {
	address, err := url.Parse(e.URL)
	if err != nil || e.Method != http.MethodPost || e.Status == 0 || e.Status >= http.StatusBadRequest {
		return false
	}
	return slices.ContainsFunc(clicks, func(click trace.Click) bool {
		sentIt := e.Started.Sub(click.At).Abs() < time.Second
		return sentIt && (sessionWords.In(address.Path) || !click.MayBeName && sessionWords.In(click.Label))
	})
}

// searchForSignOut notes the sites whose pages offer to sign out, as one does after a mailed link was opened.
func (k *signInKeeper) searchForSignOut(exchanges []trace.Exchange) {
	for i := min(k.leg.searched, len(exchanges)); i < len(exchanges); i++ {
		e := exchanges[i]
		site := k.sites[siteOf(e.URL)]
		if e.Kind != "document" || site == nil || site.change.SeemsSignedIn {
			continue
		}
		address, _ := url.Parse(e.URL) // siteOf has parsed it.
		site.change.SeemsSignedIn = extract.NewDoc(address, e.Status, e.ResponseHeader, e.ResponseBody).OffersSignOut()
		// The latest page is searched again, since its body may not have come yet.
		k.leg.searched = i
	}
}

func visitedSites(held capture.Holdings, since time.Time) map[string]bool {
	sites := map[string]bool{}
	for origin, at := range held.Shown {
		if !at.Before(since) {
			sites[siteOf(origin)] = true
		}
	}
	return sites
}

// siteOf is empty for an address that is not on the web.
func siteOf(address string) string {
	site, _ := skill.SiteOf(address)
	return site
}
