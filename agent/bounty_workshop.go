package agent

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// A workshop makes an Agent one that learns a stranger's bounty. That agent has a home of its
// own, so it has none of the worker's logins, cookies, settings or skills to give away.
type workshop struct {
	api.Lease
	market string
	prober *verify.Prober
	pace   *rate.Limiter
	// unattended is set when nobody is there to see what a page would send.
	unattended bool
}

func (a *Agent) workshopsPath() string { return filepath.Join(a.home, "workshops") }

func (a *Agent) workshopPath(bounty string) string {
	return filepath.Join(a.workshopsPath(), fileName(bounty))
}

// openWorkshop removes those of earlier leases, since a wallet has one at a time.
func (a *Agent) openWorkshop(market string, lease api.Lease) (*Agent, error) {
	home := a.workshopPath(lease.Bounty.ID)
	all, _ := os.ReadDir(a.workshopsPath()) // There may be none yet.
	for _, other := range all {
		if path := filepath.Join(a.workshopsPath(), other.Name()); path != home {
			if err := os.RemoveAll(path); err != nil {
				return nil, err
			}
		}
	}
	shop, err := Open(home)
	if err != nil {
		return nil, err
	}
	shop.workshop = &workshop{Lease: lease, market: market, pace: rate.NewLimiter(defaultSiteRate, defaultSiteRate), prober: guestProber(market)}
	shop.workshop.prober.Pacer = shop.workshop
	return shop, nil
}

// guestProber runs a stranger's skill: with no credentials, within robots.txt, and at no private address outside a sandbox.
func guestProber(market string) *verify.Prober {
	return &verify.Prober{Runner: replay.Runner{Transport: guarded{loopback: netguard.IsLoopbackURL(market)}}, Robots: verify.NewRobots()}
}

// Wait implements verify.Pacer.
func (w *workshop) Wait(ctx context.Context, _ string) error {
	if err := w.pace.Wait(ctx); err != nil {
		return err
	}
	if time.Now().After(w.EndsAt) {
		return errors.New("the lease has run out")
	}
	return nil
}

var errNoLogins = errors.New("a bounty's browser has no logins, and a bounty is never for a site behind one")

// confine returns the source whose address guard the browser gets.
func (w *workshop) confine(options *capture.Options) source {
	options.Profile, options.LoginsFrom, options.Admit = "", "", w.admit
	options.Login = func(string) (string, string, error) { return "", "", errNoLogins }
	return source{MendedFrom: w.market}
}

func (w *workshop) admit(ctx context.Context, r capture.Request) error {
	site, _ := skill.SiteOf(r.URL)
	switch {
	case w.unattended && !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, r.Method):
		return fmt.Errorf("a %.10s request may change something, so it is not sent unattended", r.Method)
	case r.Kind == "document" && site != w.Bounty.Site:
		return fmt.Errorf("the lease is for %s alone", w.Bounty.Site)
	case r.Kind != "document" && r.Kind != "xhr" && r.Kind != "fetch":
		return nil
	}
	if err := robotsAllow(ctx, w.prober, r.URL); err != nil {
		return err
	}
	return w.Wait(ctx, site)
}

func robotsAllow(ctx context.Context, prober *verify.Prober, url string) error {
	switch v := prober.Allows(ctx, url); {
	case v.Code == verify.CodeRobots:
		return fmt.Errorf("robots.txt forbids %.200s", url)
	case v.Status != verify.Passed:
		return errors.New(v.Reason)
	}
	return nil
}

// example returns one of the bounty's, counted from 1.
func (w *workshop) example(number int) (map[string]string, error) {
	if number < 1 || number > len(w.Bounty.Examples) {
		return nil, fmt.Errorf("%w: the bounty has examples 1 to %d", ErrInvalid, len(w.Bounty.Examples))
	}
	return w.Bounty.Examples[number-1], nil
}
