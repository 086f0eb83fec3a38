package bounty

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

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/agent/guard"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/recordings"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

// A workspace is where one bounty is learned. It is a folder with its own skills and recordings, and a
// browser with no logins, so the task has nothing of the user's to give away.
type workspace struct {
	api.Lease
	library *library.Library
	teacher *teach.Teacher
	prober  *verify.Prober
	pace    *rate.Limiter
	// unattended is set when nobody is there to see what a page would send.
	unattended bool
}

func (w *Worker) workspacePath(bounty string) string {
	return filepath.Join(w.dir, home.FileName(bounty))
}

// openWorkspace also removes the workspaces of earlier leases, since a wallet has one lease at a time.
func (w *Worker) openWorkspace(market string, lease api.Lease) (*workspace, error) {
	folder := home.New(w.workspacePath(lease.Bounty.ID))
	all, _ := os.ReadDir(w.dir) // There may be none yet.
	for _, other := range all {
		if path := filepath.Join(w.dir, other.Name()); path != folder.Dir {
			if err := os.RemoveAll(path); err != nil {
				return nil, err
			}
		}
	}
	store := recordings.New(folder, keyFile{folder}.keys())
	if err := folder.Prepare(store.EncryptPlain); err != nil {
		return nil, err
	}
	space := &workspace{
		Lease: lease, library: library.New(folder), prober: guestProber(market),
		pace: rate.NewLimiter(home.DefaultSiteRate, home.DefaultSiteRate),
	}
	space.prober.Pacer = space
	// There is no Prover: the skill is proved when it is delivered, within robots.txt.
	space.teacher = teach.New(teach.Parts{
		Library: space.library, Recordings: store, Browser: browser.NewGuest(market, space.admit), Pages: w.pages,
		Logins: discardLogins{},
		// Only the latest skill is kept, which is the one to deliver.
		BeforeInstall: space.library.RemoveSkills,
	})
	return space, nil
}

// discardLogins saves nothing of a sign-in that a worker makes by hand.
type discardLogins struct{}

func (discardLogins) SaveRecorded([]skill.RecordedSecret) ([]skill.RecordedSecret, error) {
	return nil, nil
}

// guestProber runs a stranger's skill: with no credentials, within robots.txt, and at no private address outside a sandbox.
func guestProber(market string) *verify.Prober {
	return &verify.Prober{Runner: replay.Runner{Transport: guard.For(market)}, Robots: verify.NewRobots()}
}

// Wait implements verify.Pacer.
func (w *workspace) Wait(ctx context.Context, _ string) error {
	if err := w.pace.Wait(ctx); err != nil {
		return err
	}
	if time.Now().After(w.EndsAt) {
		return errors.New("the lease has run out")
	}
	return nil
}

func (w *workspace) admit(ctx context.Context, r capture.Request) error {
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

// example returns the inputs of one of the bounty's examples, counted from 1.
func (w *workspace) example(number int) (map[string]string, error) {
	if number < 1 || number > len(w.Bounty.Examples) {
		return nil, fmt.Errorf("%w: the bounty has examples 1 to %d", home.ErrInvalid, len(w.Bounty.Examples))
	}
	return w.Bounty.Examples[number-1], nil
}
