package payout_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	sandboxchain "github.com/wayfare-market/wayfare/sandbox/chain"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// withdrawing returns a wallet that topped up all it had, and asked for it back.
func withdrawing(t *testing.T, m *testmarket.Market, amount usdc.Amount) *testmarket.Buyer {
	t.Helper()
	buyer := m.Buyer(amount)
	_, err := buyer.TopUp(t.Context(), amount)
	require.NoError(t, err)
	_, err = buyer.Withdraw(t.Context(), amount)
	require.NoError(t, err)
	return buyer
}

// earning returns wallets that never touched the chain, and each have earnings that one top-up paid for.
func earning(t *testing.T, m *testmarket.Market, n int, each usdc.Amount) (payees []*testmarket.Buyer) {
	t.Helper()
	payer := m.Buyer(usdc.Amount(n) * each)
	_, err := payer.TopUp(t.Context(), usdc.Amount(n)*each)
	require.NoError(t, err)
	for i := range n {
		payees = append(payees, m.Buyer(0))
		m.Earn(payer.Address, payees[i].Address, each)
	}
	return payees
}

func pay(t *testing.T, m *testmarket.Market) {
	t.Helper()
	m.Finalize()
	require.NoError(t, m.Sender.Pay(t.Context()))
}

func latest(t *testing.T, b *testmarket.Buyer) api.Payout {
	t.Helper()
	account, err := b.Account(t.Context())
	require.NoError(t, err)
	return account.Payouts[0]
}

func count(t *testing.T, m *testmarket.Market, query string) (n int) {
	t.Helper()
	require.NoError(t, m.DB.QueryRow(t.Context(), `SELECT count(*) FROM `+query).Scan(&n))
	return n
}

func TestAWithdrawalWaitsForFinalityAndCostsItsCharge(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	large := withdrawing(t, m, usdc.Dollar)
	small := withdrawing(t, m, 50*usdc.Cent)
	require.NoError(t, m.Sender.Pay(t.Context()))
	require.Equal(t, api.PayoutDue, latest(t, small).State)

	pay(t, m)
	m.Blocks(2)
	require.NoError(t, m.Sender.Pay(t.Context()))
	require.Equal(t, api.PayoutSending, latest(t, small).State)
	report := m.Audit()
	require.Empty(t, report.Findings)
	require.Equal(t, usdc.Amount(-1_498_000), report.InFlight)

	pay(t, m)
	require.Equal(t, api.PayoutPaid, latest(t, small).State)
	require.Equal(t, usdc.Dollar, m.OnChain(large.Address))
	require.Equal(t, usdc.Amount(498_000), m.OnChain(small.Address))
	require.Equal(t, usdc.Amount(2000), m.InBook(accounts.Treasury))
	m.RequireReconciled()
}

func TestAWithdrawalCannotExceedTheFundsOrBeReplayed(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := m.Buyer(usdc.Dollar)
	_, err := buyer.TopUp(t.Context(), usdc.Dollar)
	require.NoError(t, err)
	for _, amount := range []usdc.Amount{-5, 0, 2000, usdc.Dollar + 1} {
		_, err := buyer.Withdraw(t.Context(), amount)
		require.ErrorAs(t, err, new(*api.Problem), amount)
	}
	const body = `{"amount":100000}`
	signature := m.Signature(buyer, "/v1/withdrawals", body)
	var all sync.WaitGroup
	for range 10 {
		all.Go(func() { assert.Equal(t, http.StatusOK, m.Post("/v1/withdrawals", body, signature).Status) })
	}
	all.Wait()
	stale := m.Signature(buyer, "/v1/withdrawals", body)
	m.Wait(time.Hour)
	require.Equal(t, http.StatusPaymentRequired, m.Post("/v1/withdrawals", body, stale).Status)
	require.Equal(t, 90*usdc.Cent, m.InBook(accounts.Balance.Of(buyer.Address)))
}

func TestManyPayeesArePaidOnceInBatchesByCompetingReplicas(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	payees := earning(t, m, 30, usdc.Dollar)
	for _, payee := range payees[:17] {
		require.NoError(t, m.Cluster.Fund(t.Context(), payee.Address, 0))
	}
	under := earning(t, m, 1, usdc.Dollar-1)[0]
	for range 4 {
		m.Finalize()
		var all sync.WaitGroup
		for range 3 {
			all.Go(func() {
				assert.NoError(t, m.Payouts.RequestEarnings(t.Context()))
				assert.NoError(t, m.Sender.Pay(t.Context()))
			})
		}
		all.Wait()
	}
	for i, payee := range payees {
		want := usdc.Dollar
		if i >= 17 {
			want -= 25 * usdc.Cent
		}
		require.Equal(t, want, m.OnChain(payee.Address))
	}
	require.Zero(t, m.OnChain(under.Address))
	require.Less(t, count(t, m, `payout_batches`), 10)
	m.RequireReconciled()
}

func TestAPayeeThatCannotReceiveHoldsUpNobody(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	frozen, frozenLate, honest := withdrawing(t, m, usdc.Dollar), withdrawing(t, m, usdc.Dollar), withdrawing(t, m, usdc.Dollar)
	noAccount := earning(t, m, 1, 10*usdc.Cent)[0]
	_, err := noAccount.Withdraw(t.Context(), 10*usdc.Cent)
	require.NoError(t, err)
	require.NoError(t, m.Cluster.Freeze(t.Context(), frozen.Address))

	// One account freezes between the check and the landing, which fails the whole batch.
	require.NoError(t, m.Cluster.Hold(t.Context()))
	pay(t, m)
	require.NoError(t, m.Cluster.Freeze(t.Context(), frozenLate.Address))
	require.NoError(t, m.Cluster.Release(t.Context()))
	pay(t, m)
	pay(t, m)

	require.Equal(t, 1, count(t, m, `payout_batches WHERE state = 'failed'`))
	require.Equal(t, usdc.Dollar, m.OnChain(honest.Address))
	for _, b := range []*testmarket.Buyer{frozen, frozenLate} {
		require.Contains(t, latest(t, b).Reason, "frozen")
		require.Equal(t, usdc.Dollar, m.InBook(accounts.Balance.Of(b.Address)))
	}
	require.Equal(t, api.PayoutReturned, latest(t, noAccount).State)
	require.Equal(t, 10*usdc.Cent, m.InBook(accounts.Earnings.Of(noAccount.Address)))
	m.RequireReconciled()
}

func TestAPayoutIsSignedAgainOnlyOnceItsTransactionCannotLand(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := withdrawing(t, m, usdc.Dollar)
	require.NoError(t, m.Cluster.SetFaults(t.Context(), sandboxchain.Faults{DroppedSend: 1}))
	pay(t, m)
	first := latest(t, buyer).Transaction

	// The confirmed tip is past the blockhash's life; the finalized one is not.
	m.Wait(24 * time.Hour)
	m.Blocks(sandboxchain.BlockhashLifetimeBlocks + 2)
	require.NoError(t, m.Sender.Pay(t.Context()))
	require.Equal(t, first, latest(t, buyer).Transaction)

	require.NoError(t, m.Cluster.SetFaults(t.Context(), sandboxchain.Faults{}))
	pay(t, m)
	pay(t, m)
	require.NotEqual(t, first, latest(t, buyer).Transaction)
	require.Equal(t, usdc.Dollar, m.OnChain(buyer.Address))
	m.RequireReconciled()
}

func TestAPayoutThatLandedWithoutAReplyIsNotSentAgain(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := withdrawing(t, m, usdc.Dollar)
	earning(t, m, 1, 5*usdc.Dollar)
	m.Finalize()
	require.NoError(t, m.Cluster.SetFaults(t.Context(), sandboxchain.Faults{LostAnswer: 1}))
	require.Error(t, m.Sender.Pay(t.Context()))
	require.NoError(t, m.Cluster.SetFaults(t.Context(), sandboxchain.Faults{}))
	m.Blocks(1000)
	pay(t, m)
	pay(t, m)
	require.Equal(t, usdc.Dollar, m.OnChain(buyer.Address))
	require.Equal(t, 1, count(t, m, `payout_batches`))
	m.RequireReconciled()
}

func TestAStrayDepositGoesToSuspenseOnce(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	require.NoError(t, m.Cluster.Fund(t.Context(), m.Treasury, 777))
	require.Contains(t, m.Audit().Findings[0], "brought $0.000777")
	m.Finalize()
	for range 2 {
		require.NoError(t, m.Reconciler.Reconcile(t.Context()))
	}
	require.Equal(t, usdc.Amount(777), m.InBook(accounts.Suspense))
	require.Contains(t, m.Audit().Warnings[0], "suspense")
	m.RequireReconciled()

	strays, err := m.Payouts.Strays(t.Context())
	require.NoError(t, err)
	sender := accounts.Balance.Of(m.Buyer(0).Address)
	require.NoError(t, m.Payouts.AssignDeposit(t.Context(), strays[0].Transaction, sender, testmarket.Operator))
	require.Error(t, m.Payouts.AssignDeposit(t.Context(), strays[0].Transaction, sender, testmarket.Operator))
	require.Equal(t, usdc.Amount(777), m.InBook(sender))
	m.RequireReconciled()
}

func TestABookThatForgotAPayoutFreezesInsteadOfPayingAgain(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := withdrawing(t, m, usdc.Dollar)
	earning(t, m, 1, 5*usdc.Dollar)
	pay(t, m)
	m.Blocks(2)
	// As after restoring a backup from before the batch was signed.
	_, err := m.DB.Exec(t.Context(), `UPDATE payouts SET state = 'due', batch = NULL, attempts = 0; DELETE FROM payout_batches`)
	require.NoError(t, err)

	require.ErrorContains(t, m.Sender.Pay(t.Context()), "payouts wait")
	pay(t, m)
	pay(t, m)
	require.Equal(t, usdc.Dollar, m.OnChain(buyer.Address))
	report := m.Audit()
	require.Equal(t, -usdc.Dollar, report.Gap)
	require.Contains(t, report.Findings[0], "payouts are frozen")

	require.ErrorContains(t, m.Payouts.Resume(t.Context(), "", testmarket.Operator), "stay frozen")
	strays, err := m.Payouts.Strays(t.Context())
	require.NoError(t, err)
	loss := chain.TxID(strays[0].Transaction)
	require.NoError(t, m.Payouts.BookLoss(t.Context(), loss, testmarket.Operator))
	require.ErrorContains(t, m.Payouts.BookLoss(t.Context(), loss, testmarket.Operator), "no loss is waiting")
	require.NoError(t, m.Payouts.Resume(t.Context(), "", testmarket.Operator))
	pay(t, m)
	pay(t, m)
	require.Equal(t, usdc.Dollar, m.OnChain(buyer.Address))
	require.Zero(t, m.InBook(accounts.Balance.Of(buyer.Address)))
	m.RequireReconciled()
}

func TestTheOperatorTakesRevenueAndNoMore(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t, func(config *marketplace.Config) {
		dear := testmarket.Policy()
		dear.SearchFee = usdc.Dollar
		config.Policy = dear
	})
	earning(t, m, 1, 5*usdc.Dollar)
	operator := m.Buyer(usdc.Dollar)
	_, _, err := operator.Search(t.Context(), api.SearchRequest{Query: "tides"}, api.AnyPrice)
	require.NoError(t, err)
	m.Order(&orders.TakeRevenue{Network: m.Chain.ID(), Name: "march", Amount: 60 * usdc.Cent, To: operator.Address})
	_, err = m.Payouts.TakeRevenue(t.Context(), "march", operator.Address, 60*usdc.Cent, testmarket.Operator)
	require.NoError(t, err)
	_, err = m.Payouts.TakeRevenue(t.Context(), "april", operator.Address, 60*usdc.Cent, testmarket.Operator)
	require.ErrorContains(t, err, "$0.40 of revenue left")
	pay(t, m)
	pay(t, m)
	require.Equal(t, 60*usdc.Cent, m.OnChain(operator.Address))
	m.RequireReconciled()
}

func TestABookBelongsToOneTreasury(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	config := m.Config
	other := testmarket.New(t)
	require.NoError(t, m.Cluster.Fund(t.Context(), other.Treasury, 0))
	config.Signer, config.SignerIdentity, config.Treasury = other.Signer.Client, other.Signer.Identity(), other.Treasury
	_, err := marketplace.New(t.Context(), config)
	require.ErrorContains(t, err, "is the book of treasury "+m.Treasury.String())
}

func TestAWalletPaysOnceForOpeningItsAccount(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	payee := earning(t, m, 1, 2*usdc.Dollar)[0]
	require.NoError(t, m.Cluster.Hold(t.Context()))
	for range 2 {
		_, err := payee.Withdraw(t.Context(), usdc.Dollar)
		require.NoError(t, err)
		pay(t, m)
	}
	require.NoError(t, m.Cluster.Release(t.Context()))
	for range 3 {
		pay(t, m)
	}
	require.Equal(t, 2*usdc.Dollar-25*usdc.Cent, m.OnChain(payee.Address))
	m.RequireReconciled()
}
