// Package contribute is the contributors' pages.
package contribute

import (
	"context"
	"time"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/reports"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Pages holds the use cases that the area calls.
type Pages struct {
	Now         func() time.Time
	Payouts     Payouts
	Catalog     Catalog
	Submissions Submissions
	Purges      Purges
	Trust       Trust
	Search      Search
	Earnings    Earnings
	Wallets     Wallets
}

// Payouts says what a withdrawal costs, and how far off the next payout is.
type Payouts interface {
	Terms(ctx context.Context, wallet chain.Address, amount usdc.Amount) (api.PayoutTerms, error)
}

// A Catalog reads a skill and its versions.
type Catalog interface {
	Listing(ctx context.Context, id string) (api.Listing, error)
	Versions(ctx context.Context, wallet chain.Address, id, cursor string) (api.Versions, error)
}

// Submissions lists and withdraws a wallet's submissions.
type Submissions interface {
	Submissions(ctx context.Context, wallet chain.Address, cursor string) (api.Submissions, error)
	Withdraw(ctx context.Context, wallet chain.Address, id string) (api.Submission, error)
}

// Purges erases a contributor's own versions.
type Purges interface {
	ByContributor(ctx context.Context, wallet chain.Address, request api.PurgeRequest) (api.Purge, error)
}

// Trust lists the skills that need repair.
type Trust interface {
	Repairs(ctx context.Context, site string, at api.PageQuery) (api.HealthPage, error)
}

// Search lists the sites for which searches found nothing.
type Search interface {
	Unmet(ctx context.Context, since time.Time, limit int) ([]search.Demand, error)
}

// Earnings tells a wallet what it has earned, and why.
type Earnings interface {
	Summary(ctx context.Context, wallet chain.Address, cursor string) (api.Earnings, error)
	Sales(ctx context.Context, wallet chain.Address, skill, cursor string) (api.Sales, error)
	Explain(ctx context.Context, wallet chain.Address, id string) (api.SaleExplanation, error)
	Payouts(ctx context.Context, wallet chain.Address, cursor string) (api.EarningsPayouts, error)
	ByRoute(ctx context.Context, wallet chain.Address, skill string) ([]reports.EarningsSource, error)
	Lines(ctx context.Context, wallet chain.Address, skill string) ([]api.EarnedLine, error)
}

// Wallets reads a wallet's earnings by day.
type Wallets interface {
	EarningFlows(ctx context.Context, wallet chain.Address, since time.Time) ([]ledger.Flow, error)
}

// Routes lists the area's pages and actions.
func (p Pages) Routes() []page.Route {
	const menu = "Contributing"
	return []page.Route{
		{Pattern: "GET /earnings", Role: page.SignedIn, Menu: menu, Label: "Earnings", Serve: p.earnings},
		{Pattern: "GET /earnings/skills/{id}", Role: page.SignedIn, Serve: p.skillEarnings},
		{Pattern: "GET /earnings/sales/{id}", Role: page.SignedIn, Serve: p.sale},
		{Pattern: "GET /earnings/payouts", Role: page.SignedIn, Menu: menu, Label: "Paid out", Serve: p.payouts},
		{Pattern: "GET /submissions", Role: page.SignedIn, Menu: menu, Label: "Submissions", Serve: p.submissions},
		{Pattern: "POST /submissions/{id}/withdraw", Role: page.SignedIn, Serve: p.withdraw},
		{Pattern: "POST /submissions/{id}/purge", Role: page.SignedIn, Serve: p.purgeSubmission},
		{Pattern: "GET /skills/{id}/versions", Role: page.SignedIn, Serve: p.versions},
		{Pattern: "GET /repairs", Role: page.Anyone, Menu: menu, Label: "Repairs", Serve: p.repairs},
		{Pattern: "GET /wanted", Role: page.SignedIn, Menu: menu, Label: "Wanted sites", Serve: p.wanted},
	}
}

func (p Pages) submissions(r *page.Request) (page.Answer, error) {
	found, err := p.Submissions.Submissions(r.Context(), r.Wallet(), r.After())
	return page.Show("Submissions", submissionsPage(found), err)
}

func (p Pages) withdraw(r *page.Request) (page.Answer, error) {
	submission, err := p.Submissions.Withdraw(r.Context(), r.Wallet(), r.Path("id"))
	return page.Done("/submissions", "The submission is "+string(submission.State)+".", err)
}

func (p Pages) purgeSubmission(r *page.Request) (page.Answer, error) {
	done, err := p.Purges.ByContributor(r.Context(), r.Wallet(), api.PurgeRequest{Submission: r.Path("id")})
	return page.Show("Purge", ui.PurgeReport(done, func(kept api.Copy) string {
		if kept.Contributor != r.Wallet().String() {
			return "It is another wallet's: ask the market's operator to purge it."
		}
		return "It is among your submissions, and can be purged too."
	}), err)
}

func (p Pages) repairs(r *page.Request) (page.Answer, error) {
	found, err := p.Trust.Repairs(r.Context(), r.Query("site"), api.PageQuery{Cursor: r.After()})
	return page.Show("Skills that need repair", repairsPage(r.Query("site"), found), err)
}

func (p Pages) wanted(r *page.Request) (page.Answer, error) {
	const mostSites = 100
	unmet, err := p.Search.Unmet(r.Context(), ui.FirstDay(p.Now()), mostSites)
	return page.Show("Wanted sites", wantedPage(unmet), err)
}
