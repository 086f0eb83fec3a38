package resolve

import (
	"context"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay/advice"
)

const maxCandidates = 10

// offered describes a skill for the caller to choose.
func (r *attempt) offered(m match) library.Candidate {
	c := library.CandidateForSale(m.listing)
	if entry, err := r.Library.Get(m.id); err == nil {
		c = r.Library.Candidate(entry)
	}
	if c.Doubt = m.Doubt; !c.Installed || m.elsewhere {
		c.Risk = m.risk
	}
	if r.intent.Text != "" || m.elsewhere {
		c.Arguments.Intent, c.Arguments.URL = r.intent.Text, r.intent.URL
	}
	return c
}

func (r *attempt) allOffered(matches []match) []library.Candidate {
	candidates := make([]library.Candidate, len(matches))
	for i, m := range matches {
		candidates[i] = r.offered(m)
	}
	return candidates
}

// installed returns the skills that can be read, and notes the first few that cannot.
func (r *attempt) installed() ([]library.Entry, error) {
	const mostNoted = 3
	unreadable := r.Library.Unreadable()
	for _, err := range unreadable[:min(len(unreadable), mostNoted)] {
		r.note("A skill was passed over: %v.", err)
	}
	return r.Library.All()
}

// A Discovery is the skills that may serve an intent, installed ones first.
type Discovery struct {
	Candidates []library.Candidate `json:"candidates"`
	Cost       Cost                `json:"cost"`
	Notes      []advice.Text       `json:"notes,omitempty"`
}

// Discover lists the installed skills that may serve text, which are all of them if it is empty.
// If none surely does, it pays for a search of the market. It installs and runs nothing. url may be empty.
func (rs *Resolver) Discover(ctx context.Context, text, url string) (Discovery, error) {
	// No skill is being asked for, and an empty text is allowed.
	r, err := rs.newAttempt(Intent{Text: text, URL: url, Skill: "any"})
	if err != nil {
		return Discovery{}, err
	}
	entries, err := r.installed()
	if err != nil {
		return Discovery{}, err
	}
	matches, err := r.judgeInstalled(ctx, entries)
	if err != nil {
		return Discovery{}, err
	}
	isServed := slices.ContainsFunc(matches, func(m match) bool { return m.sure() && !m.isRisky() })
	if r.intent.Text != "" && rs.parts.Markets.URL != "" && !isServed {
		matches = withoutRepeats(append(matches, r.judgeListings(ctx, r.searchOnly(ctx))...))
	}
	candidates := r.allOffered(matches)
	r.Cost.Total = r.Cost.Search
	return Discovery{candidates, r.Cost, r.Notes}, nil
}

// searchOnly searches the market and buys nothing. Its fee counts as wasted until a skill is bought for the intent.
func (r *attempt) searchOnly(ctx context.Context) []api.Result {
	began := time.Now()
	var found []api.Result
	err := r.Markets.At(ctx, r.Markets.URL, func(v markets.Live) (err error) {
		found, err = r.search(ctx, v)
		return err
	})
	r.Savings.NotePurchase(r.Cost.Search, r.Cost.Install, len(found) > 0, time.Since(began))
	if err == nil {
		err = r.searches.note(wasteKeys(r.Markets.URL, r.intent.Text, r.site), r.Cost.Search, false)
	}
	if err != nil {
		r.note("The market was not searched: %v. %s", err, markets.Advice(err))
	} else if !r.Adoption.Adopted {
		r.note("At the market, %s.", r.Adoption.Reason)
	}
	return found
}
