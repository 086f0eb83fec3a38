package markets

import (
	"context"
	"encoding/json"
	"net"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"code.dny.dev/ssrf"
	"golang.org/x/net/publicsuffix"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

const (
	// TermsLifetime is how long stored terms are used before the market is asked again.
	TermsLifetime = 12 * time.Hour
	// DownFor is how long a market that did not answer is left alone.
	DownFor = 15 * time.Minute
)

// Terms is what a market last said of an origin. The zero value has no fee.
type Terms struct {
	api.SiteTerms
	At time.Time `json:"at"`
	// Fetched is set if the market has only just said so.
	Fetched bool `json:"-"`
}

// Terms returns an origin's terms, from disk if they are younger than lifetime
// or if the market does not answer. It never fails: a run does not need a market.
//
// The market is asked for its list of all sites, so it does not hear of the origin.
// Each origin's terms are kept in a small file too, which spares a run from reading the list.
func (g *Gateway) Terms(ctx context.Context, market, origin string, lifetime time.Duration) Terms {
	if market == "" {
		return Terms{}
	}
	path := g.home.Path("terms", home.FileName(market, origin)+".json")
	known, _ := g.decodedTerms.Read(path, func(data []byte) (t Terms, err error) {
		err = json.Unmarshal(data, &t)
		return t, err
	})
	if g.home.Within(known.At, lifetime) || g.IsDown(origin) {
		return known
	}
	// A private origin has no terms, so the market is not asked. That test is skipped for an origin that has had terms,
	// so that a changed DNS answer cannot wipe out its fee.
	if known.Origin == "" {
		asking, cancel := context.WithTimeout(ctx, g.Timeout)
		defer cancel()
		public, err := MayName(asking, market, origin)
		if err != nil {
			g.NoteDown(ctx, origin)
			return known
		}
		if !public {
			none := Terms{At: g.home.Now()}
			saveTerms(path, &none)
			return none
		}
	}
	list, fetched := g.termsList(ctx, market, lifetime)
	listIsOlder := !fetched && list.At.Before(known.At)
	if list.Tag == "" || listIsOlder {
		return known
	}
	terms := Terms{SiteTerms: list.Of(origin), At: list.At, Fetched: fetched}
	if fetched || !terms.At.Equal(known.At) {
		saveTerms(path, &terms)
	}
	return terms
}

// termsList returns the stored list if it is younger than lifetime, or if the market does not answer.
func (g *Gateway) termsList(ctx context.Context, market string, lifetime time.Duration) (list storedTermsList, fetched bool) {
	path := g.home.Path("terms", home.FileName(market)+".all.json")
	if home.ReadJSON(path, &list) != nil {
		list = storedTermsList{}
	}
	if g.home.Within(list.At, lifetime) || g.IsDown(market) {
		return list, false
	}
	err := list.refresh(ctx, market, path, g.home.Now(), g.Timeout)
	if err != nil {
		g.NoteDown(ctx, market)
	}
	return list, err == nil
}

var publicAddresses = ssrf.New(ssrf.WithAnyPort())

// MayName reports whether a market may be told of an origin, as a fee's payment does. It may if the origin is public,
// or if both are on this machine.
func MayName(ctx context.Context, market, origin string) (bool, error) {
	if netguard.IsLoopbackURL(origin) {
		return netguard.IsLoopbackURL(market), nil
	}
	u, err := url.Parse(origin)
	if err != nil {
		return false, err
	}
	host := strings.TrimSuffix(u.Hostname(), ".")
	_, notAddress := netip.ParseAddr(host)
	_, delegated := publicsuffix.PublicSuffix(host[strings.LastIndex(host, ".")+1:])
	isPublicName := delegated && strings.Contains(host, ".")
	if notAddress != nil && !isPublicName {
		return false, nil
	}
	// A name under a public domain may still be an intranet's.
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	return err == nil && !slices.ContainsFunc(addresses, func(address netip.Addr) bool {
		return publicAddresses.Safe("tcp4", netip.AddrPortFrom(address.Unmap(), 443).String(), nil) != nil
	}), err
}

// A storedTermsList is a market's list of all sites' terms, and when the market last said that it was current.
type storedTermsList struct {
	api.TermsList
	At time.Time `json:"at"`
}

// refresh asks the market for changes, and saves the list at path. Only the wait for the
// start of the answer is bounded by patience, since a large list may take longer to arrive.
func (l *storedTermsList) refresh(ctx context.Context, market, path string, now time.Time, patience time.Duration) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	timer := time.AfterFunc(patience, cancel)
	defer timer.Stop()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotFirstResponseByte: func() { timer.Stop() }})
	list, err := api.Client{URL: market}.TermsList(ctx, l.TermsList)
	if err != nil {
		return err
	}
	l.TermsList, l.At = list, now
	saveTerms(path, l)
	return nil
}

// saveTerms ignores a failure: without the file, the next run only asks again.
func saveTerms[T storedTermsList | Terms](path string, terms *T) {
	if data, err := json.Marshal(terms); err == nil {
		_ = home.WritePrivate(path, data)
	}
}
