// Package explore finds a site's searches, filters, lists and detail pages, and installs a proved skill for each.
//
// It is a guest with no model: it has no vault, sends only GET, and every request passes one gate, which keeps to the
// origin, robots.txt, the site's pace and the budget. A skill that cannot be shown to be right is left out.
package explore

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/skill"
)

// The budget counts every request for a page or for data, those of the proofs too.
const (
	DefaultPages = 400
	MaxPages     = 5000
)

// A Pacer waits until a skill's site may be called again.
type Pacer interface {
	Wait(ctx context.Context, s *skill.Skill, settings home.Settings) error
}

// An Explorer explores sites. It is safe for concurrent use.
type Explorer struct {
	home    *home.Home
	library *library.Library
	pacer   Pacer
}

// New returns an Explorer. It reads and writes nothing.
func New(h *home.Home, lib *library.Library, pacer Pacer) *Explorer {
	return &Explorer{home: h, library: lib, pacer: pacer}
}

// A Request says what to explore.
type Request struct {
	// URL is the first page. Only pages under its path are read.
	URL string
	// Pages is the budget.
	Pages int
	// Market is the URL of the market that the skills are meant for, if one is set.
	Market string
	// Progress, if set, is told of each step. Its lines hold the site's words.
	Progress func(line string)
}

// An expedition is the state of one call of Explore.
type expedition struct {
	Request
	library *library.Library
	gate    *gate
	report  Report
	// isPublic says that what the site shows a guest is no secret, as an intranet's pages would be.
	isPublic bool

	atlas
	// browsed counts the pages that were opened in the browser.
	browsed int
	// taken has the id of the skill for each set of requests and results, so that none is installed twice.
	taken map[string]string
	// answered has what each installed skill's pages showed, by its id and their inputs.
	answered map[string]map[string]string
}

// Explore installs each skill as soon as it is proved. If the site or the caller stops it, that is no error: the
// report says so, and has what was found until then.
func (e *Explorer) Explore(ctx context.Context, r Request) (Report, error) {
	start, err := startOf(r)
	if err != nil {
		return Report{}, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	settings, err := e.home.Settings()
	if err != nil {
		return Report{}, err
	}
	site, err := skill.SiteOf(start.String())
	if err != nil {
		return Report{}, fmt.Errorf("%w: %w", home.ErrInvalid, err)
	}
	paced := &skill.Skill{Site: site, Steps: []skill.Step{{Origin: originOf(start)}}}
	x := &expedition{
		Request: r, library: e.library, taken: map[string]string{}, answered: map[string]map[string]string{},
		gate:   newGate(start, r.Pages, func(ctx context.Context) error { return e.pacer.Wait(ctx, paced, settings) }),
		report: Report{URL: start.String(), Skills: []Found{}, PassedOver: []PassedOver{}},
	}
	x.atlas = newAtlas(x.gate.prefix)
	x.isPublic, _ = markets.MayName(ctx, r.Market, originOf(start)) // A host that cannot be looked up is not public.
	x.isPublic = x.isPublic || r.Market == "" && netguard.IsLoopbackURL(originOf(start))

	err = x.run(ctx, start)
	x.report.Pages, x.report.Stopped = x.gate.used(), x.gate.stoppedBy(ctx)
	if x.report.Stopped != "" {
		return x.report, nil
	}
	if x.unread > 0 {
		x.report.Stopped = StoppedByBudget
	}
	return x.report, err
}

func startOf(r Request) (*url.URL, error) {
	start, err := url.Parse(r.URL)
	switch {
	case err != nil || start.Scheme != "http" && start.Scheme != "https" || start.Hostname() == "":
		return nil, errors.New("give an address that begins with https:// or http://")
	case start.User != nil:
		return nil, errors.New("exploring is done as a guest, so give an address without a login")
	case r.Pages < 1 || r.Pages > MaxPages:
		return nil, fmt.Errorf("the budget is 1 to %d pages", MaxPages)
	}
	return url.Parse(originOf(start) + "/" + strings.TrimPrefix(start.RequestURI(), "/"))
}

func (x *expedition) run(ctx context.Context, start *url.URL) error {
	first, err := x.open(ctx, start)
	if err != nil {
		return fmt.Errorf("explore %s: %w", start, err)
	}
	x.survey(ctx, first)
	// A search's hits may lead to records that no list links to, so crawling goes on after each round of searches.
	for more := true; more && x.gate.stoppedBy(ctx) == ""; {
		x.crawl(ctx)
		if err = x.learnPages(ctx, samples); err != nil {
			return err
		}
		if more, err = x.learnSearches(ctx); err != nil {
			return err
		}
	}
	return x.learnPages(ctx, 1)
}

func (x *expedition) progress(format string, args ...any) {
	if x.Progress != nil {
		x.Progress(fmt.Sprintf("[%d/%d] ", x.gate.used(), x.Pages) + fmt.Sprintf(format, args...))
	}
}
