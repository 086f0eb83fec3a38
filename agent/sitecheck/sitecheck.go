// Package sitecheck tells a site's owner which listed skills a staging copy would break.
//
// A skill passes only if it ran there and found something. One that could not be tried is reported as skipped, and
// nothing is bought for it. The market is told nothing of the copy or of how a skill fared on it.
package sitecheck

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/agent/buy"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/run"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// A Checker runs a market's skills against staging copies.
type Checker struct {
	library *library.Library
	runner  *run.Runner
	buyer   *buy.Buyer
}

// New returns a Checker. It reads and writes nothing.
func New(lib *library.Library, runner *run.Runner, buyer *buy.Buyer) *Checker {
	return &Checker{library: lib, runner: runner, buyer: buyer}
}

// A Request says what to check, and what the owner allows.
type Request struct {
	Staging library.Site
	// OfSite is a domain or an origin, and OfProduct an id or a name. With neither, the skills are those of the product
	// that the copy shows, or else those of its own site.
	OfSite, OfProduct string
	// Inputs take the place of a skill's public probe. They are by the skill's id or name.
	Inputs map[string]map[string]string
	// Except names, by id or name, the skills to leave out.
	Except []string
	// Trust lets the skills use the copy's login during the check. Confirm allows that, and writes.
	Trust, Confirm bool
	// TrustedSkills are checked although the market cannot vouch for them. They are ids, since anybody can copy a name.
	TrustedSkills []string
	// Progress, if set, is given each finding as it is made.
	Progress func(Finding)
}

// Check runs each listed skill on the copy, in turn. An error means that the check could not be made, or was interrupted.
func (c *Checker) Check(ctx context.Context, market api.Client, request Request) (Report, error) {
	staging, err := request.Staging.Base()
	if err != nil {
		return Report{}, err
	}
	if request.OfSite != "" && request.OfProduct != "" {
		return Report{}, fmt.Errorf("%w: check the skills of a site or of a product, not both", home.ErrInvalid)
	}
	chosen, err := c.choose(ctx, market, request)
	if err != nil {
		return Report{}, err
	}
	listings, err := chosen.listings(ctx, market)
	if err != nil {
		return Report{}, err
	}
	if err := request.checkNames(chosen.name, listings); err != nil {
		return Report{}, err
	}
	t := trial{Checker: c, Request: request, market: market, chosen: chosen}
	t.report = Report{Site: staging.String(), Of: chosen.name, Skills: []Finding{}}
	for _, listing := range listings {
		if request.leavesOut(listing) {
			continue
		}
		finding := t.check(ctx, listing)
		if t.report.add(finding); request.Progress != nil {
			request.Progress(finding)
		}
		if ctx.Err() != nil {
			return t.report, ctx.Err()
		}
	}
	t.report.conclude()
	return t.report, nil
}

func (r Request) leavesOut(l api.Listing) bool {
	return slices.Contains(r.Except, l.ID) || slices.Contains(r.Except, l.Name)
}

// checkNames refuses inputs for a skill that is not among those checked, since a misspelt name would leave it unchecked.
func (r Request) checkNames(of string, listings []api.Listing) (err error) {
	for name := range r.Inputs {
		if !slices.ContainsFunc(listings, func(l api.Listing) bool { return l.ID == name || l.Name == name }) {
			err = errors.Join(err, fmt.Errorf("%w: there are inputs for %.80q, which is no listed skill of %s", home.ErrInvalid, name, of))
		}
	}
	return err
}
