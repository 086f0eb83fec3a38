package web_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/web/internal/ui"
	"github.com/wayfare-market/wayfare/web/internal/webtest"
)

var operator = testmarket.Operator

func changedKeys(t *testing.T, w *world) (keys []string) {
	t.Helper()
	for _, change := range must(policy.NewStore(w.DB, w.Now).History(t.Context(), 0, 1))(t)[0].Changes {
		keys = append(keys, change.Key)
	}
	return keys
}

// sell has a new wallet pay on the chain for the skill of a new seller.
func sell(t *testing.T, c *webtest.Console) (buyer, seller *testmarket.Buyer, sale string, price usdc.Amount) {
	t.Helper()
	buyer, seller = c.Buyer(usdc.Dollar), c.Buyer(0)
	listing := c.List(seller, "Find stock")
	_, _, err := buyer.Install(t.Context(), listing.ID, listing.Price)
	require.NoError(t, err)
	return buyer, seller, must(seller.Sales(t.Context(), "", ""))(t).Sales[0].ID, listing.Price
}

func TestARefundIsBookedOnceHoweverOftenItIsSent(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	buyer, seller, sale, price := sell(t, c)
	admin := c.As(c.Admin())
	require.Equal(t, http.StatusBadRequest, admin.Post("/admin/payments/"+sale+"/refund").Status, "it needs a reason")
	var booked atomic.Int32
	var sending sync.WaitGroup
	for range 8 {
		sending.Go(func() {
			if reply := admin.Post("/admin/payments/"+sale+"/refund", "reason",
				"It never worked."); reply.Status == http.StatusSeeOther {
				booked.Add(1)
			} else {
				assert.Contains(t, reply.Main(), "has been refunded")
			}
		})
	}
	sending.Wait()
	require.Equal(t, 1, admin.Get("/admin/log?subject="+sale).Find("tbody tr").Length())
	require.NotContains(t, admin.Get("/admin/payments/"+sale).Main(), "Refund this purchase")
	c.Wait(8 * 24 * time.Hour)
	require.NoError(t, c.Sales.ReleaseEarnings(t.Context()))
	require.EqualValues(t, 1, booked.Load())
	require.Equal(t, price, c.InBook(accounts.Balance.Of(buyer.Address)))
	require.Zero(t, c.InBook(accounts.Held.Of(seller.Address))+c.InBook(accounts.Earnings.Of(seller.Address)))
	c.RequireReconciled()
}

func TestARefundAfterTheHoldLeavesEarningsAndNeedsRevenue(t *testing.T) {
	t.Parallel()
	c, ctx := webtest.New(t), t.Context()
	buyer, seller, sale, price := sell(t, c)
	c.Wait(8 * 24 * time.Hour)
	require.NoError(t, c.Sales.ReleaseEarnings(ctx))
	earned := c.InBook(accounts.Earnings.Of(seller.Address))
	admin := c.As(c.Admin())
	refund := func() webtest.Reply { return admin.Post("/admin/payments/"+sale+"/refund", "reason", "Goodwill.") }
	require.Contains(t, refund().Main(), "of revenue left")

	require.NoError(t, c.Cluster.Fund(ctx, c.Treasury, int64(usdc.Dollar)))
	c.Finalize()
	require.NoError(t, c.Reconciler.Reconcile(ctx))
	require.NoError(t, c.Payouts.AssignDeposit(ctx, must(c.Payouts.Strays(ctx))(t)[0].Transaction, accounts.Drawings, operator))
	require.Equal(t, http.StatusSeeOther, refund().Status)
	require.Equal(t, price, c.InBook(accounts.Balance.Of(buyer.Address)))
	require.Equal(t, earned, c.InBook(accounts.Earnings.Of(seller.Address)))
	require.Positive(t, earned)
	sold := must(seller.Sales(ctx, "", ""))(t).Sales[0]
	_, err := buyer.Source(ctx, sold.Skill)
	require.Error(t, err, "the buyer no longer owns it")
	require.Zero(t, must(seller.Earnings(ctx, ""))(t).Skills[0].Refunded)
	require.Contains(t, admin.Get("/admin").Main(), (-earned).String(), "revenue bore the seller's share")
	c.RequireReconciled()
}

func TestALossIsShownAndKeepsPayoutsFrozenUntilItIsBooked(t *testing.T) {
	t.Parallel()
	c, ctx := webtest.New(t), t.Context()
	buyer, admin := c.Buyer(2*usdc.Dollar), c.As(c.Admin())
	must(buyer.TopUp(ctx, 2*usdc.Dollar))(t)
	require.Contains(t, admin.Get("/admin").Main(), "The book agrees with the chain")
	must(buyer.Withdraw(ctx, usdc.Dollar))(t)
	c.Finalize()
	require.NoError(t, c.Sender.Pay(ctx))
	c.Finalize()
	require.Contains(t, admin.Get("/admin").Main(), "The book agrees with the chain", "a batch on its way explains the difference")
	// As after restoring a backup from before the batch was signed.
	must(c.DB.Exec(ctx, `UPDATE payouts SET state = 'due', batch = NULL, attempts = 0; DELETE FROM payout_batches`))(t)
	require.NoError(t, c.Reconciler.Reconcile(ctx))

	overview := admin.Get("/admin").Main()
	require.Contains(t, overview, "The chain holds $1.00 less than the book says.")
	require.Contains(t, overview, "Payouts are frozen")
	require.Contains(t, admin.Post("/admin/payouts/resume", "reason", "Too soon.").Main(), "stay frozen")
	book := admin.Get("/admin/suspense").Find("main form").AttrOr("action", "")
	require.Equal(t, http.StatusSeeOther, admin.Post(book, "reason", "A backup was restored.").Status)
	require.Equal(t, http.StatusSeeOther, admin.Post("/admin/payouts/resume", "reason", "It is booked.").Status)
	require.Contains(t, admin.Get("/admin").Main(), "The book agrees with the chain")
	c.RequireReconciled()
}

func TestTheOverviewIsNeverClearWhileTheMarketOwesMoreThanItHas(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	must(c.Buyer(usdc.Dollar).TopUp(t.Context(), usdc.Dollar))(t)
	require.NoError(t, pgx.BeginFunc(t.Context(), c.DB, func(tx pgx.Tx) error {
		return ledger.Post(t.Context(), tx, ledger.Entry{Key: "theft", Kind: "stray-loss",
			Postings: []ledger.Posting{{From: accounts.Drawings, To: accounts.Treasury, Amount: usdc.Cent}}})
	}))
	overview := c.As(c.Admin()).Get("/admin").Main()
	require.Contains(t, overview, "The market owes $0.01 more than it has.")
	require.Contains(t, overview, "Revenue is overdrawn by $0.01.")
}

func TestResumingLiftsOnlyTheFreezeThatWasSeen(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	admin := c.As(c.Admin())
	admin.Post("/admin/payouts/freeze", "reason", "The key may have leaked.")
	require.Equal(t, http.StatusConflict,
		admin.Post("/admin/payouts/resume", "frozen_because", "A drill.", "reason", "It is over.").Status)
	require.NotEmpty(t, must(c.Payouts.FrozenBecause(t.Context()))(t))
}

func TestAnEditOfAnOlderPolicyIsRefused(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	admin := c.As(c.Admin())
	edit := func(fee string) int {
		return admin.Post("/admin/policy", "version", "1", "search_fee", fee, "reason", "Costs changed.").Status
	}
	require.Equal(t, []int{http.StatusBadRequest, http.StatusSeeOther, http.StatusConflict},
		[]int{edit("-1"), edit("0.002"), edit("0.003")})
}

func TestAnyNameOfAPaymentFindsIt(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	_, _, sale, _ := sell(t, c)
	admin := c.As(c.Admin())
	for _, name := range []string{sale, "purchase:" + sale, must(c.Payments.Find(t.Context(), sale))(t).Transaction} {
		require.Equal(t, "/admin/payments/"+sale, admin.Get(ui.Query("/admin/find", "q", name)).Header.Get("Location"))
	}
}

func TestARevokedAdminLosesAnOpenSession(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	wallet := c.Admin()
	admin := c.As(wallet)
	require.Equal(t, http.StatusOK, admin.Get("/admin").Status)
	require.NoError(t, c.Admins.Revoke(t.Context(), wallet.Address, operator))
	require.Equal(t, http.StatusForbidden, admin.Get("/admin").Status)
}

func TestALargeAssignmentFromTheConsoleOnlyOpensAnOrder(t *testing.T) {
	t.Parallel()
	c := webtest.New(t)
	ctx, admin := t.Context(), c.As(c.Admin())
	require.NoError(t, c.Cluster.Fund(ctx, c.Treasury, int64(500*usdc.Dollar)))
	c.Finalize()
	require.NoError(t, c.Reconciler.Reconcile(ctx))
	deposit := must(c.Payouts.Strays(ctx))(t)[0].Transaction

	page := admin.Post("/admin/suspense/"+deposit+"/assign", "owner", "revenue", "reason", webtest.Hostile).Header.Get("Location")
	order := must(c.Approvals.List(ctx, ""))(t).Orders[0]
	require.Equal(t, "/admin/orders/"+order.ID, page)
	require.Equal(t, order.Text, admin.Get(page).Find("main pre").Text())
	require.Contains(t, admin.Get("/admin").Main(), "1 open order")
	require.Equal(t, 500*usdc.Dollar, c.InBook(accounts.Suspense))

	c.Approve(order.ID)
	require.Contains(t, admin.Get(page).Main(), "It has been carried out.")
	require.Zero(t, c.InBook(accounts.Suspense))
	c.RequireReconciled()
}
