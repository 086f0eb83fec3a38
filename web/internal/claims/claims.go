// Package claims is the site owners' pages.
package claims

import (
	"errors"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

// A scope may be an origin, which a path's segment would have to escape, so it goes in the query or the form.
const claimPath = "/claims/site"

// Routes lists the area's pages and actions.
func Routes() []page.Route {
	return []page.Route{
		{Pattern: "GET /claims", Role: page.SignedIn, Menu: "Your sites", Label: "Claims", Serve: list},
		{Pattern: "GET " + claimPath, Role: page.SignedIn, Serve: show},
		{Pattern: "POST /claims/verify", Role: page.SignedIn, Serve: verify},
		{Pattern: "POST /claims/fee", Role: page.SignedIn, Serve: setFee},
		{Pattern: "POST /claims/delisting", Role: page.SignedIn, Serve: setDelisted},
	}
}

func pathOf(claim api.Claim) string { return ui.Query(claimPath, "scope", claim.Scope) }

func list(v *page.Visit) (page.Answer, error) {
	found, err := v.Sites.Claims(v.Context(), v.Wallet())
	return page.Show("Your sites", listPage(found.Claims), err)
}

type claimView struct {
	api.Claim
	allowed      policy.SiteFee
	income       api.SiteIncome
	runs, earned ui.Chart
}

func show(v *page.Visit) (page.Answer, error) {
	claim, err := v.Sites.Claim(v.Context(), v.Wallet(), v.Query("scope"))
	if err != nil {
		return page.Answer{}, err
	}
	current, noPolicy := v.Policy.Current(v.Context())
	income, noIncome := v.Sites.Income(v.Context(), v.Wallet(), claim.Scope, ui.ChartDays)
	const none = "No call has been paid for in this time."
	view := claimView{
		Claim: claim, allowed: current.SiteFee, income: income,
		runs:   ui.Daily("Paid runs", none, ui.Counted("Runs"), v.Now(), "Runs"),
		earned: ui.Daily("Income", none, ui.USDC, v.Now(), "Fees"),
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

func verify(v *page.Visit) (page.Answer, error) {
	claim, err := v.Sites.Verify(v.Context(), v.Wallet(), v.Field("scope"))
	if claim.Problem != nil {
		return page.Show("The proof was not found", lack(claim), err)
	}
	return page.Done(pathOf(claim), "The proof was found.", err)
}

func setFee(v *page.Visit) (page.Answer, error) {
	change := api.SiteFeeChange{Scope: v.Field("scope"), Skill: v.Field("skill")}
	if v.Field("fee") != "" {
		fee, err := v.Dollars("fee")
		if err != nil {
			return page.Answer{}, err
		}
		change.Fee = &fee
	}
	claim, err := v.Sites.SetFee(v.Context(), v.Wallet(), change)
	return page.Done(pathOf(claim), "The fee is set.", err)
}

func setDelisted(v *page.Visit) (page.Answer, error) {
	change, notice := api.Delisting{Scope: v.Field("scope")}, ""
	switch v.Field("delisted") {
	case "true":
		change.Delisted, notice = new(true), "The site's skills are out of the market."
	case "false":
		change.Delisted, notice = new(false), "The site's skills are back in the market."
	}
	claim, err := v.Sites.SetDelisted(v.Context(), v.Wallet(), change)
	return page.Done(pathOf(claim), notice, err)
}

var remedies = map[api.ProofLack]string{
	api.NoRecord:    "Publish the line exactly as it is shown. A new DNS record can take some minutes to appear.",
	api.WrongForm:   "Copy the line again, whole and on one line.",
	api.OtherMarket: "Add this market's line. The other one can stay.",
	api.OtherWallet: "Publish this wallet's line, or sign in as the wallet that the proof names.",
	api.Unreachable: "See that it can be reached from the public internet, and check again.",
}
