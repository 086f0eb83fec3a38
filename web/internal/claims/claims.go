// Package claims is the site owners' pages.
package claims

import (
	"context"
	"errors"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A claim's scope goes in the query or the form, not the path, because it may be an origin such as https://a.example.
const claimPath = "/claims/site"

// Pages holds the use cases that the area calls.
type Pages struct {
	Now    func() time.Time
	Policy policy.Source
	Sites  Sites
}

// Sites keeps owners' claims, and the terms that they set.
type Sites interface {
	Claims(ctx context.Context, wallet chain.Address) (api.Claims, error)
	Claim(ctx context.Context, wallet chain.Address, scope string) (api.Claim, error)
	Income(ctx context.Context, wallet chain.Address, scope string, days int) (api.SiteIncome, error)
	Verify(ctx context.Context, wallet chain.Address, scope string) (api.Claim, error)
	SetFee(ctx context.Context, wallet chain.Address, change api.SiteFeeChange) (api.Claim, error)
	SetDelisted(ctx context.Context, wallet chain.Address, change api.Delisting) (api.Claim, error)
}

// Routes lists the area's pages and actions.
func (p Pages) Routes() []page.Route {
	return []page.Route{
		{Pattern: "GET /claims", Role: page.SignedIn, Menu: "Your sites", Label: "Claims", Serve: p.list},
		{Pattern: "GET " + claimPath, Role: page.SignedIn, Serve: p.show},
		{Pattern: "POST /claims/verify", Role: page.SignedIn, Serve: p.verify},
		{Pattern: "POST /claims/fee", Role: page.SignedIn, Serve: p.setFee},
		{Pattern: "POST /claims/delisting", Role: page.SignedIn, Serve: p.setDelisted},
	}
}

func pathOf(claim api.Claim) string { return ui.Query(claimPath, "scope", claim.Scope) }

func (p Pages) list(r *page.Request) (page.Answer, error) {
	found, err := p.Sites.Claims(r.Context(), r.Wallet())
	return page.Show("Your sites", listPage(found.Claims), err)
}

type claimView struct {
	api.Claim
	allowed      policy.SiteFee
	income       api.SiteIncome
	runs, earned ui.Chart
}

func (p Pages) show(r *page.Request) (page.Answer, error) {
	claim, err := p.Sites.Claim(r.Context(), r.Wallet(), r.Query("scope"))
	if err != nil {
		return page.Answer{}, err
	}
	current, noPolicy := p.Policy.Current(r.Context())
	income, noIncome := p.Sites.Income(r.Context(), r.Wallet(), claim.Scope, ui.ChartDays)
	const none = "No call has been paid for in this time."
	view := claimView{
		Claim: claim, allowed: current.SiteFee, income: income,
		runs:   ui.Daily("Paid runs", none, ui.Counted("Runs"), p.Now(), "Runs"),
		earned: ui.Daily("Income", none, ui.USDC, p.Now(), "Fees"),
	}
	for _, takings := range income.Days {
		day, err := time.Parse(time.DateOnly, takings.Day)
		if err != nil {
			return page.Answer{}, err
		}
		view.runs.Add(0, day, takings.Runs)
		view.earned.Add(0, day, int64(takings.Income))
	}
	return page.Show(claim.Scope, claimPage(view), errors.Join(noPolicy, noIncome))
}

func (p Pages) verify(r *page.Request) (page.Answer, error) {
	claim, err := p.Sites.Verify(r.Context(), r.Wallet(), r.Field("scope"))
	if claim.Problem != nil {
		return page.Show("The proof was not found", proofProblem(claim), err)
	}
	return page.Done(pathOf(claim), "The proof was found.", err)
}

func (p Pages) setFee(r *page.Request) (page.Answer, error) {
	change := api.SiteFeeChange{Scope: r.Field("scope"), Skill: r.Field("skill")}
	if r.Field("fee") != "" {
		fee, err := r.Dollars("fee")
		if err != nil {
			return page.Answer{}, err
		}
		change.Fee = &fee
	}
	claim, err := p.Sites.SetFee(r.Context(), r.Wallet(), change)
	return page.Done(pathOf(claim), "The fee is set.", err)
}

func (p Pages) setDelisted(r *page.Request) (page.Answer, error) {
	change, notice := api.Delisting{Scope: r.Field("scope")}, ""
	switch r.Field("delisted") {
	case "true":
		change.Delisted, notice = new(true), "The site's skills are out of the market."
	case "false":
		change.Delisted, notice = new(false), "The site's skills are back in the market."
	}
	claim, err := p.Sites.SetDelisted(r.Context(), r.Wallet(), change)
	return page.Done(pathOf(claim), notice, err)
}

var remedies = map[api.ProofLack]string{
	api.NoRecord:    "Publish the line exactly as it is shown. A new DNS record can take some minutes to appear.",
	api.WrongForm:   "Copy the line again, whole and on one line.",
	api.OtherMarket: "Add this market's line. The other one can stay.",
	api.OtherWallet: "Publish this wallet's line, or sign in as the wallet that the proof names.",
	api.Unreachable: "See that it can be reached from the public internet, and check again.",
}
