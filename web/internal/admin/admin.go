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
	ordersPath   = "/admin/orders"
	skillsPath   = "/admin/skills"
	disputesPath = "/admin/disputes"
	policyPath   = "/admin/policy"
	jobsPath     = "/admin/jobs"
	logPath      = "/admin/log"
)

// Routes lists the area's pages and actions. None sets a role, so all get the default, page.Admin.
func (p Pages) Routes() []page.Route {
	const menu = "Admin"
	return []page.Route{
		{Pattern: "GET /admin", Menu: menu, Label: "Overview", Serve: p.overview},
		{Pattern: "GET " + ledgerPath, Menu: menu, Label: "Ledger", Serve: p.book},
		{Pattern: "GET " + ledgerPath + "/{account}", Serve: p.account},
		{Pattern: "GET " + ledgerPath + "/{account}/statement.csv", Serve: p.downloadStatement},
		{Pattern: "GET " + entriesPath + "/{key}", Serve: p.entry},
		{Pattern: "GET " + findPath, Serve: p.find},
		{Pattern: "GET " + paymentsPath, Menu: menu, Label: "Payments", Serve: p.payments},
		{Pattern: "POST " + paymentsPath + "/check", Serve: p.checkPayments},
		{Pattern: "GET " + paymentsPath + "/{id}", Serve: p.payment},
		{Pattern: "POST " + paymentsPath + "/{id}/refund", Serve: p.refund},
		{Pattern: "GET " + payoutsPath, Menu: menu, Label: "Payouts", Serve: p.payouts},
		{Pattern: "POST " + payoutsPath + "/freeze", Serve: p.freeze},
		{Pattern: "POST " + payoutsPath + "/resume", Serve: p.resume},
		{Pattern: "GET " + payoutsPath + "/{id}", Serve: p.showPayout},
		{Pattern: "POST " + payoutsPath + "/{id}/retry", Serve: p.retryPayout},
		{Pattern: "GET " + marginsPath, Menu: menu, Label: "Margins", Serve: p.margins},
		{Pattern: "GET " + suspensePath, Menu: menu, Label: "Suspense", Serve: p.suspense},
		{Pattern: "POST " + suspensePath + "/{signature}/assign", Serve: p.assignDeposit},
		{Pattern: "POST " + suspensePath + "/{signature}/book", Serve: p.bookLoss},
		{Pattern: "POST " + suspensePath + "/{signature}/write-off", Serve: p.writeOff},
		{Pattern: "GET " + ordersPath, Menu: menu, Label: "Orders", Serve: p.orders},
		{Pattern: "POST " + ordersPath, Serve: p.propose},
		{Pattern: "GET " + ordersPath + "/{id}", Serve: p.showOrder},
		{Pattern: "GET " + skillsPath, Menu: menu, Label: "Moderation", Serve: p.skills},
		{Pattern: "GET " + skillsPath + "/{id}", Serve: p.showSkill},
		{Pattern: "POST " + skillsPath + "/{id}", Serve: p.moderate},
		{Pattern: "POST " + skillsPath + "/{id}/purge", Serve: p.purgeVersions},
		{Pattern: "GET " + disputesPath, Menu: menu, Label: "Disputes", Serve: p.disputes},
		{Pattern: "GET " + disputesPath + "/{id}", Serve: p.showDispute},
		{Pattern: "POST " + disputesPath + "/{id}/replay", Serve: p.replayDispute},
		{Pattern: "POST " + disputesPath + "/{id}/decide", Serve: p.decideDispute},
		{Pattern: "POST " + disputesPath + "/{id}/slash", Serve: p.slash},
		{Pattern: "GET " + policyPath, Menu: menu, Label: "Policy", Serve: p.showPolicy},
		{Pattern: "POST " + policyPath, Serve: p.editPolicy},
		{Pattern: "GET " + jobsPath, Menu: menu, Label: "Jobs", Serve: p.jobs},
		{Pattern: "POST " + jobsPath + "/{id}/retry", Serve: p.retryJob},
		{Pattern: "GET " + logPath, Menu: menu, Label: "Log", Serve: p.showLog},
	}
}

func by(r *page.Request) adminlog.By {
	return adminlog.By{Actor: r.Wallet().String(), Reason: r.Field("reason")}
}
