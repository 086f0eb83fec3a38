package payout_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// throughNode returns a replica whose node lies: a call gets lie(method) as its result, unless that is empty.
func throughNode(t *testing.T, m *testmarket.Market, lie func(method string) string) *marketplace.Market {
	t.Helper()
	config := m.Config
	config.Chain, _ = m.LyingNode(lie)
	return m.Replica(config)
}

func TestARescanNeedsTheHistoryAndOutlastsAReconciliationUnderWay(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	forgetful := throughNode(t, m, func(method string) string {
		return map[string]string{"getFirstAvailableBlock": "5000000"}[method]
	})
	require.ErrorContains(t, forgetful.Payouts.Rescan(ctx, 0, testmarket.Operator), "history begins at slot 5000000")

	m.Finalize()
	require.NoError(t, m.Reconciler.Reconcile(ctx))
	m.Finalize()
	interrupted := throughNode(t, m, func(method string) string {
		if method == "getSignaturesForAddress" {
			assert.NoError(t, m.Payouts.Rescan(ctx, 0, testmarket.Operator))
		}
		return ""
	})
	require.ErrorContains(t, interrupted.Reconciler.Reconcile(ctx), "sent back")
}

func TestOnlyAPaymentHasASenderToCredit(t *testing.T) {
	t.Parallel()
	sender := solana.NewKey().Address()
	from, to := solana.NewKey().Address(), solana.NewKey().Address()
	deposit := chain.Transaction{
		Changes: map[chain.Address]usdc.Amount{from: -5, to: 5}, Owners: map[chain.Address]chain.Address{from: sender},
	}
	_, err := payout.SenderAccount(deposit)
	require.ErrorContains(t, err, "name the wallet")
	deposit.Memo = "0123456789abcdef0123456789abcdef"
	account, err := payout.SenderAccount(deposit)
	require.NoError(t, err)
	require.Equal(t, accounts.Balance.Of(sender), account)
}

func TestANodeWithAGapInItsLedgerGetsNobodyPaidTwice(t *testing.T) {
	t.Parallel()
	for name, history := range map[string]string{"in its statuses": "", "in its history too": "[]"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := testmarket.New(t)
			buyer := withdrawing(t, m, usdc.Dollar)
			earning(t, m, 1, 5*usdc.Dollar)
			pay(t, m)
			m.Blocks(500)
			forgetful := throughNode(t, m, func(method string) string {
				return map[string]string{
					"getTransaction": "null", "getSignatureStatuses": `{"context":{"slot":999999},"value":[null]}`,
					"getSignaturesForAddress": history,
				}[method]
			})
			for range 2 {
				require.Error(t, forgetful.Sender.Pay(t.Context()))
				m.Finalize()
			}
			require.Equal(t, usdc.Dollar, m.OnChain(buyer.Address))

			// A healthy node finds the batch. If it was given up, it is a loss for the operator to book.
			pay(t, m)
			strays, err := m.Payouts.Strays(t.Context())
			require.NoError(t, err)
			for _, loss := range strays {
				require.NoError(t, m.Payouts.BookLoss(t.Context(), chain.TxID(loss.Transaction), testmarket.Operator))
			}
			require.NoError(t, m.Payouts.Resume(t.Context(), "", testmarket.Operator))
			pay(t, m)
			require.Equal(t, usdc.Dollar, m.OnChain(buyer.Address))
			m.RequireReconciled()
		})
	}
}

func TestReconciliationKeepsItsProgressWhenItIsCutShort(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	const deposits = 50
	for range deposits {
		require.NoError(t, m.Cluster.Fund(t.Context(), m.Treasury, 1))
	}
	m.Finalize()
	var budget atomic.Int64
	slow := throughNode(t, m, func(method string) string {
		if method == "getTransaction" && budget.Add(-1) < 0 {
			return "null"
		}
		return ""
	})
	for range 4 {
		budget.Store(20)
		_ = slow.Reconciler.Reconcile(t.Context())
	}
	require.Equal(t, usdc.Amount(deposits), m.InBook(accounts.Suspense))
}

func TestALaggingNodeAtTheClaimDoesNotEndAPaymentEarly(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	m.Blocks(1000)
	lagging := throughNode(t, m, func(method string) string {
		return map[string]string{"getEpochInfo": `{"absoluteSlot":10,"blockHeight":9}`}[method]
	})
	m.Handle(lagging.API)
	require.NoError(t, m.Cluster.Hold(t.Context()))
	buyer := m.Buyer(usdc.Dollar)
	paid := make(chan error)
	go func() {
		_, err := buyer.TopUp(t.Context(), usdc.Dollar)
		paid <- err
	}()
	claim := awaitClaim(t, m)
	require.NoError(t, m.Checkout.Gate.Resolve(t.Context()))
	require.Equal(t, claim, awaitClaim(t, m))
	require.NoError(t, m.Cluster.Release(t.Context()))
	require.NoError(t, <-paid)
}

func TestAPaymentThatLandsAfterItWasGivenUpGoesToItsPayersBalance(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	require.NoError(t, m.Cluster.Hold(t.Context()))
	buyer := m.Buyer(usdc.Dollar)
	ctx, hangUp := context.WithCancel(t.Context())
	gone := make(chan error)
	go func() {
		_, err := buyer.TopUp(ctx, usdc.Dollar)
		gone <- err
	}()
	require.NoError(t, m.Checkout.Payments.Fail(t.Context(), awaitClaim(t, m), gate.Expired))
	hangUp()
	require.Error(t, <-gone)
	require.NoError(t, m.Cluster.Release(t.Context()))
	require.NoError(t, m.Checkout.Gate.Drain(t.Context()))
	m.Finalize()
	require.NoError(t, m.Reconciler.Reconcile(t.Context()))
	require.Equal(t, usdc.Dollar, m.InBook(accounts.Balance.Of(buyer.Address)))
	m.RequireReconciled()
}

func TestWhatTheTreasuryHeldBeforeTheBookGoesToSuspense(t *testing.T) {
	t.Parallel()
	used := testmarket.New(t)
	withdrawing(t, used, usdc.Dollar)
	earning(t, used, 1, 5*usdc.Dollar)
	pay(t, used)
	pay(t, used)
	config := used.Config
	config.DB = testdb.New(t)
	used.Market, used.DB = used.Replica(config), config.DB
	require.NoError(t, used.Reconciler.Reconcile(t.Context()))
	require.Equal(t, 5*usdc.Dollar, used.InBook(accounts.Suspense))
	used.RequireReconciled()
}

func awaitClaim(t *testing.T, m *testmarket.Market) gate.Payment {
	t.Helper()
	var open []gate.Payment
	require.Eventually(t, func() bool {
		open, _ = m.Checkout.Payments.Unsettled(t.Context())
		return len(open) == 1
	}, 20*time.Second, 5*time.Millisecond)
	return open[0]
}
