package replica

import (
	"net/http"

	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/web"
)

// Console returns the console of m, which hands the paths under /v1/ to its API.
// Each area of the console is given only the use cases that its pages call.
func Console(m *marketplace.Market) http.Handler {
	c := web.Config{PublicURL: m.PublicURL, Logger: m.Logger, Sessions: m.Sessions, API: m.API}

	c.SignIn.PublicURL, c.SignIn.Sessions = m.PublicURL, m.Sessions

	browse := &c.Browse
	browse.PublicURL, browse.Policy, browse.Catalog, browse.Trust = m.PublicURL, m.Policy, m.Catalog, m.Trust
	browse.Search, browse.Wallets = m.ConsoleSearch, m.Wallets

	spending := &c.Spending
	spending.Now, spending.Wallets, spending.Catalog = m.Now, m.Wallets, m.Catalog
	spending.Keys, spending.Sales, spending.Gas = m.Keys, m.Sales, m.Gas

	contribute := &c.Contribute
	contribute.Now, contribute.Payouts, contribute.Catalog, contribute.Trust = m.Now, m.Payouts, m.Catalog, m.Trust
	contribute.Submissions, contribute.Purges, contribute.Search = m.Submissions, m.Purges, m.Search
	contribute.Earnings, contribute.Wallets = m.Earnings, m.Wallets

	board := &c.Board
	board.Board, board.Requesters, board.Validators = m.Bounties.Board, m.Bounties.Requesters, m.Bounties.Validators
	board.Wallets = m.Wallets

	c.Claims.Now, c.Claims.Policy, c.Claims.Sites = m.Now, m.Policy, m.Sites

	admin := &c.Admin
	admin.Now, admin.Operations, admin.Book, admin.Log = m.Now, m.Operations, m.Book, m.AdminLog
	admin.Costs = m.Costs
	admin.Payments, admin.Approvals, admin.Payouts, admin.Sites = m.Payments, m.Approvals, m.Payouts, m.Sites
	admin.Trust, admin.Purges, admin.Board, admin.Disputes = m.Trust, m.Purges, m.Bounties.Board, m.Bounties.Admins
	admin.Policies, admin.Jobs = m.Policies, m.Jobs

	return web.New(c)
}
