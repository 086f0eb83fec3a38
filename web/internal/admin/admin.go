// Package admin is the pages from which admins run the market. Every action is logged under the admin's wallet.
package admin

import (
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/web/internal/page"
)

const (
	ledgerPath   = "/admin/ledger"
	entriesPath  = "/admin/entries"
	findPath     = "/admin/find"
	paymentsPath = "/admin/payments"
	payoutsPath  = "/admin/payouts"
	suspensePath = "/admin/suspense"
	skillsPath   = "/admin/skills"
	disputesPath = "/admin/disputes"
	policyPath   = "/admin/policy"
	jobsPath     = "/admin/jobs"
	logPath      = "/admin/log"
)

// Routes lists the area's pages and actions. None names a role, so all are for admins.
func Routes() []page.Route {
	const menu = "Admin"
	return []page.Route{
		{Pattern: "GET /admin", Menu: menu, Label: "Overview", Serve: overview},
		{Pattern: "GET " + ledgerPath, Menu: menu, Label: "Ledger", Serve: book},
		{Pattern: "GET " + ledgerPath + "/{account}", Serve: account},
		{Pattern: "GET " + ledgerPath + "/{account}/statement.csv", Serve: downloadStatement},
		{Pattern: "GET " + entriesPath + "/{key}", Serve: entry},
		{Pattern: "GET " + findPath, Serve: find},
		{Pattern: "GET " + paymentsPath, Menu: menu, Label: "Payments", Serve: payments},
		{Pattern: "POST " + paymentsPath + "/check", Serve: checkPayments},
		{Pattern: "GET " + paymentsPath + "/{id}", Serve: payment},
		{Pattern: "POST " + paymentsPath + "/{id}/refund", Serve: refund},
		{Pattern: "GET " + payoutsPath, Menu: menu, Label: "Payouts", Serve: payouts},
		{Pattern: "POST " + payoutsPath + "/freeze", Serve: freeze},
		{Pattern: "POST " + payoutsPath + "/resume", Serve: resume},
		{Pattern: "GET " + payoutsPath + "/{id}", Serve: showPayout},
		{Pattern: "POST " + payoutsPath + "/{id}/retry", Serve: retryPayout},
		{Pattern: "GET " + suspensePath, Menu: menu, Label: "Suspense", Serve: suspense},
		{Pattern: "POST " + suspensePath + "/{signature}/assign", Serve: assignDeposit},
		{Pattern: "POST " + suspensePath + "/{signature}/book", Serve: bookLoss},
		{Pattern: "GET " + skillsPath, Menu: menu, Label: "Moderation", Serve: skills},
		{Pattern: "GET " + skillsPath + "/{id}", Serve: showSkill},
		{Pattern: "POST " + skillsPath + "/{id}", Serve: moderate},
		{Pattern: "POST " + skillsPath + "/{id}/purge", Serve: purgeVersions},
		{Pattern: "GET " + disputesPath, Menu: menu, Label: "Disputes", Serve: disputes},
		{Pattern: "GET " + disputesPath + "/{id}", Serve: showDispute},
		{Pattern: "POST " + disputesPath + "/{id}/replay", Serve: replayDispute},
		{Pattern: "POST " + disputesPath + "/{id}/decide", Serve: decideDispute},
		{Pattern: "POST " + disputesPath + "/{id}/slash", Serve: slash},
		{Pattern: "GET " + policyPath, Menu: menu, Label: "Policy", Serve: showPolicy},
		{Pattern: "POST " + policyPath, Serve: editPolicy},
		{Pattern: "GET " + jobsPath, Menu: menu, Label: "Jobs", Serve: jobs},
		{Pattern: "POST " + jobsPath + "/{id}/retry", Serve: retryJob},
		{Pattern: "GET " + logPath, Menu: menu, Label: "Log", Serve: showLog},
	}
}

func by(v *page.Visit) adminlog.By {
	return adminlog.By{Actor: v.Wallet().String(), Reason: v.Field("reason")}
}
