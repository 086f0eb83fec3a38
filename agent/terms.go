package agent

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"code.dny.dev/ssrf"
	"golang.org/x/net/publicsuffix"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

const (
	termsLifetime = 12 * time.Hour
	// marketRest is how long a market that did not answer is left alone.
	marketRest = 15 * time.Minute
)

// UseMarket names the market that is searched, and whose site terms bind the skills that
// were learned here. A bought skill follows its seller's. Call it before any run.
func (a *Agent) UseMarket(url string) { a.market = url }

// knownTerms is what a market last said of an origin. The zero value asks nothing.
type knownTerms struct {
	api.SiteTerms
	At time.Time `json:"at"`
	// fetched is set if the market has only just said so.
	fetched bool
}

func fileName(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(parts, " "))))
}

// terms returns an origin's terms, from disk if they are younger than lifetime
// or if the market does not answer. It never fails: a run does not need a market.
//
// The market is asked for its list of all sites, so it does not hear of the origin.
// Each origin's terms are kept in a small file too, which spares a run from reading the list.
func (a *Agent) terms(ctx context.Context, market, origin string, lifetime time.Duration) knownTerms {
	if market == "" {
		return knownTerms{}
	}
	path := filepath.Join(a.home, "terms", fileName(market, origin)+".json")
	known, _ := a.knownTerms.read(path, func(data []byte) (t knownTerms, err error) {
		err = json.Unmarshal(data, &t)
		return t, err
	})
	if a.within(known.At, lifetime) || a.resting(origin) {
		return known
	}
	// A private origin has no terms. Once one has had terms, no answer from DNS may wipe them out.
	if known.Origin == "" {
		asking, cancel := context.WithTimeout(ctx, a.termsTimeout)
		defer cancel()
		public, err := mayName(asking, market, origin)
		if err != nil {
			a.rest(ctx, origin)
			return known
		}
		if !public {
			none := knownTerms{At: a.now()}
			saveTerms(path, &none)
			return none
		}
	}
	list, fetched := a.termsList(ctx, market, lifetime)
	if list.Tag == "" || !fetched && list.At.Before(known.At) {
		return known
	}
	terms := knownTerms{SiteTerms: list.Of(origin), At: list.At, fetched: fetched}
	if fetched || !terms.At.Equal(known.At) {
		saveTerms(path, &terms)
	}
	return terms
}

// termsList returns the stored list if it is younger than lifetime, or if the market does not answer.
func (a *Agent) termsList(ctx context.Context, market string, lifetime time.Duration) (list storedTermsList, fetched bool) {
	path := filepath.Join(a.home, "terms", fileName(market)+".all.json")
	if readJSON(path, &list) != nil {
		list = storedTermsList{}
	}
	if a.within(list.At, lifetime) || a.resting(market) {
		return list, false
	}
	err := list.refresh(ctx, market, path, a.now(), a.termsTimeout)
	if err != nil {
		a.rest(ctx, market)
	}
	return list, err == nil
}

// within is false of a time in the future too, which a clock that was set back leaves behind.
func (a *Agent) within(at time.Time, d time.Duration) bool {
	age := a.now().Sub(at)
	return age >= 0 && age < d
}

func (a *Agent) restPath(market string) string {
	return filepath.Join(a.home, "terms", fileName(strings.TrimRight(market, "/"))+".down")
}

// rest notes that a market, or DNS about an origin, did not answer, unless it was the caller that gave up.
func (a *Agent) rest(ctx context.Context, market string) {
	if ctx.Err() == nil {
		_ = writePrivate(a.restPath(market), []byte(a.now().Format(time.RFC3339Nano)))
	}
}

func (a *Agent) resting(market string) bool {
	text, _ := os.ReadFile(a.restPath(market))
	since, err := time.Parse(time.RFC3339Nano, string(text))
	return err == nil && a.within(since, marketRest)
}

var publicAddresses = ssrf.New(ssrf.WithAnyPort())

// mayName reports whether a market may hear of origin, as in a fee's payment: it is public, or both are on this machine.
func mayName(ctx context.Context, market, origin string) (bool, error) {
	if netguard.IsLoopbackURL(origin) {
		return netguard.IsLoopbackURL(market), nil
	}
	u, err := url.Parse(origin)
	if err != nil {
		return false, err
	}
	host := strings.TrimSuffix(u.Hostname(), ".")
	_, notAddress := netip.ParseAddr(host)
	if _, delegated := publicsuffix.PublicSuffix(host[strings.LastIndex(host, ".")+1:]); notAddress != nil && (!delegated || !strings.Contains(host, ".")) {
		return false, nil
	}
	// A name under a public domain may still be an intranet's.
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	return err == nil && !slices.ContainsFunc(addresses, func(address netip.Addr) bool {
		return publicAddresses.Safe("tcp4", netip.AddrPortFrom(address.Unmap(), 443).String(), nil) != nil
	}), err
}

// ProxyDir is where the proxy of the site at publicURL keeps its claims.
func (a *Agent) ProxyDir(publicURL string) string {
	origin, _ := skill.OriginOf(publicURL)
	return filepath.Join(a.home, "proxies", fileName(origin))
}
