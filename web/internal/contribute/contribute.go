// Package contribute is the contributors' pages.
package contribute

import (
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
)

// Routes lists the area's pages and actions.
func Routes() []page.Route {
	const menu = "Contributing"
	return []page.Route{
		{Pattern: "GET /earnings", Role: page.SignedIn, Menu: menu, Label: "Earnings", Serve: earnings},
		{Pattern: "GET /earnings/skills/{id}", Role: page.SignedIn, Serve: skillEarnings},
		{Pattern: "GET /earnings/sales/{id}", Role: page.SignedIn, Serve: sale},
		{Pattern: "GET /earnings/payouts", Role: page.SignedIn, Menu: menu, Label: "Paid out", Serve: payouts},
		{Pattern: "GET /submissions", Role: page.SignedIn, Menu: menu, Label: "Submissions", Serve: submissions},
		{Pattern: "POST /submissions/{id}/withdraw", Role: page.SignedIn, Serve: withdraw},
		{Pattern: "POST /submissions/{id}/purge", Role: page.SignedIn, Serve: purgeSubmission},
		{Pattern: "GET /skills/{id}/versions", Role: page.SignedIn, Serve: versions},
		{Pattern: "GET /repairs", Role: page.Anyone, Menu: menu, Label: "Repairs", Serve: repairs},
		{Pattern: "GET /wanted", Role: page.SignedIn, Menu: menu, Label: "Wanted sites", Serve: wanted},
	}
}

func submissions(v *page.Visit) (page.Answer, error) {
	found, err := v.Submissions.Submissions(v.Context(), v.Wallet(), v.After())
	return page.Show("Submissions", submissionsPage(found), err)
}

func withdraw(v *page.Visit) (page.Answer, error) {
	submission, err := v.Submissions.Withdraw(v.Context(), v.Wallet(), v.Path("id"))
	return page.Done("/submissions", "The submission is "+string(submission.State)+".", err)
}

func purgeSubmission(v *page.Visit) (page.Answer, error) {
	done, err := v.Purges.ByContributor(v.Context(), v.Wallet(), api.PurgeRequest{Submission: v.Path("id")})
	return page.Show("Purge", ui.PurgeReport(done, func(kept api.Copy) string {
		if kept.Contributor != v.Wallet().String() {
			return "It is another wallet's: ask the market's operator to purge it."
		}
		return "It is among your submissions, and can be purged too."
	}), err)
}

func repairs(v *page.Visit) (page.Answer, error) {
	found, err := v.Trust.Repairs(v.Context(), v.Query("site"), api.PageQuery{Cursor: v.After()})
	return page.Show("Skills that need repair", repairsPage(v.Query("site"), found), err)
}

func wanted(v *page.Visit) (page.Answer, error) {
	const mostSites = 100
	unmet, err := v.Search.Unmet(v.Context(), ui.FirstDay(v.Now()), mostSites)
	return page.Show("Wanted sites", wantedPage(unmet), err)
}
