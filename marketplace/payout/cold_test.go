package payout_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// withCold gives the treasury a cold address that holds some USDC already.
func withCold(t *testing.T, m *testmarket.Market, hotLimit, held usdc.Amount) *testmarket.Buyer {
	t.Helper()
	cold := m.Buyer(held)
	require.NoError(t, m.Cluster.Fund(t.Context(), cold.Address, 0))
	m.Finalize()
	require.NoError(t, m.Reconciler.Reconcile(t.Context()))
	m.ChangeTreasury(func(treasury *custody.Treasury) { treasury.Cold, treasury.HotLimit = cold.Address, hotLimit })
	require.NoError(t, m.Reconciler.Reconcile(t.Context()))
	return cold
}

func move(t *testing.T, m *testmarket.Market) {
	t.Helper()
	m.Finalize()
	require.NoError(t, m.Sender.Move(t.Context()))
}

// transfer sends USDC without the market, as the holder of a key can.
func transfer(t *testing.T, m *testmarket.Market, from solana.Key, transfers ...chain.Transfer) chain.TxID {
	t.Helper()
	batch, err := m.Chain.SignBatch(t.Context(), from, m.FeePayer, transfers)
	require.NoError(t, err)
	require.NoError(t, m.Chain.Send(t.Context(), batch.Transaction))
	m.Blocks(2)
	return batch.Signature
}

func reconcile(t *testing.T, m *testmarket.Market) {
	t.Helper()
	m.Finalize()
	require.NoError(t, m.Reconciler.Reconcile(t.Context()))
}

func changeKey(t *testing.T, m *testmarket.Market) chain.Address {
	t.Helper()
	key := solana.NewKey()
	require.NoError(t, m.Signer.Folder().Keys().Add(key))
	m.ChangeTreasury(func(treasury *custody.Treasury) {
		treasury.Address, treasury.Retired = key.Address(), treasury.HotAddresses()
	})
	return key.Address()
}

func TestMoneyAboveTheHotLimitIsSweptAndAPayoutThatNeedsItSaysHowMuchToMove(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	cold := withCold(t, m, 4*usdc.Dollar, 0)
	rich := m.Buyer(20 * usdc.Dollar)
	_, err := rich.TopUp(ctx, 20*usdc.Dollar)
	require.NoError(t, err)
	move(t, m)
	m.Blocks(2)
	require.Equal(t, 17*usdc.Dollar, m.Audit().ChainCold)
	m.RequireReconciled()
	move(t, m)
	require.Equal(t, 17*usdc.Dollar, m.InBook(accounts.Cold))
	require.Equal(t, 3*usdc.Dollar, m.InBook(accounts.Treasury))

	_, err = rich.Withdraw(ctx, 10*usdc.Dollar)
	require.NoError(t, err)
	small := withdrawing(t, m, usdc.Dollar)
	pay(t, m)
	pay(t, m)
	require.Equal(t, api.PayoutPaid, latest(t, small).State)
	require.Equal(t, api.PayoutDue, latest(t, rich).State)
	require.Contains(t, latest(t, rich).Reason, "move $7.00")
	report := m.Audit()
	require.Empty(t, report.Findings)
	require.Equal(t, 20*usdc.Dollar, report.LedgerTreasury)
	require.Contains(t, report.Warnings, "payouts wait for funds: move $7.00 to "+m.Treasury.String())
	standing, err := m.Operations.Standing(ctx)
	require.NoError(t, err)
	require.Equal(t, []usdc.Amount{20 * usdc.Dollar, 17 * usdc.Dollar, 7 * usdc.Dollar, 0},
		[]usdc.Amount{standing.Treasury, standing.Cold, standing.ShortBy, standing.Gap})

	transfer(t, m, cold.Key, chain.Transfer{To: m.Treasury, Amount: report.ShortBy})
	m.RequireReconciled()
	m.Blocks(200)
	move(t, m)
	require.Equal(t, 1, count(t, m, `treasury_moves`), "a refill for a waiting payout is not swept back")
	pay(t, m)
	pay(t, m)
	require.Equal(t, 10*usdc.Dollar, m.OnChain(rich.Address))
	require.Empty(t, latest(t, rich).Reason)
	require.Equal(t, 10*usdc.Dollar, m.InBook(accounts.Cold))
	require.Zero(t, m.Audit().ShortBy)
	m.RequireReconciled()
}

func TestWhatElseHappensAtAColdAddressIsADepositOrALoss(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	cold := withCold(t, m, 100*usdc.Dollar, 5*usdc.Dollar)
	require.NoError(t, m.Cluster.Fund(ctx, cold.Address, int64(usdc.Dollar)))
	reconcile(t, m)
	require.Equal(t, 6*usdc.Dollar, m.InBook(accounts.Cold))
	strays, err := m.Payouts.Strays(ctx)
	require.NoError(t, err)
	require.Len(t, strays, 2)
	for _, stray := range strays {
		require.NoError(t, m.Payouts.AssignDeposit(ctx, stray.Transaction, accounts.Drawings, testmarket.Operator))
	}

	// One transaction refills and steals, and another is a payment that the cold address makes.
	thief := solana.NewKey().Address()
	theft := transfer(t, m, cold.Key, chain.Transfer{To: m.Treasury, Amount: usdc.Dollar},
		chain.Transfer{To: thief, Amount: 2 * usdc.Dollar, OpensAccount: true})
	_, err = cold.TopUp(ctx, usdc.Dollar)
	require.NoError(t, err)
	require.Equal(t, -3*usdc.Dollar, m.Audit().Gap)
	reconcile(t, m)
	require.ErrorContains(t, m.Payouts.Resume(ctx, "", testmarket.Operator), "stay frozen")
	require.ErrorContains(t, m.Payouts.WriteOff(ctx, theft, usdc.Dollar, testmarket.Operator), "is $2.00, not $1.00")
	strays, err = m.Payouts.Strays(ctx)
	require.NoError(t, err)
	require.Len(t, strays, 2)
	for _, loss := range strays {
		require.Equal(t, loss.Amount, loss.Cold)
		m.Order(&orders.WriteOff{Network: m.Chain.ID(), Loss: chain.TxID(loss.Transaction), Amount: -loss.Amount})
	}
	require.ErrorContains(t, m.Payouts.WriteOff(ctx, theft, 2*usdc.Dollar, testmarket.Operator), "no loss is waiting")
	require.NoError(t, m.Payouts.Resume(ctx, "", testmarket.Operator))
	require.Equal(t, -3*usdc.Dollar, m.InBook(accounts.WrittenOff))
	require.Equal(t, 2*usdc.Dollar, m.InBook(accounts.Cold))
	require.Equal(t, 2, count(t, m, `stray_transfers WHERE written_off_because = 'A test asks for it.'`))
	_, err = cold.Withdraw(ctx, usdc.Dollar)
	require.ErrorContains(t, err, "cannot pay itself")
	m.RequireReconciled()
}

func TestALossThatMayBeAForgottenPayoutIsNotWrittenOff(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	buyer := withdrawing(t, m, usdc.Dollar)
	loss := transfer(t, m, m.TreasuryKey, chain.Transfer{To: buyer.Address, Amount: usdc.Dollar})
	reconcile(t, m)
	require.ErrorContains(t, m.Payouts.WriteOff(t.Context(), loss, usdc.Dollar, testmarket.Operator), "book the loss instead")
}

func TestTheKeyChangesWithAQuoteAndAPayoutInFlight(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	const path, body = "/v1/top-ups", `{"amount":1000000}`
	other := m.Replica(m.Config)
	earning(t, m, 1, 5*usdc.Dollar)
	before, late := withdrawing(t, m, usdc.Dollar), m.Buyer(2*usdc.Dollar)
	require.NoError(t, m.Cluster.Hold(ctx))
	pay(t, m)

	next := changeKey(t, m)
	m.Wait(2 * time.Second)
	oldTerms := m.Terms(path, body)
	require.Equal(t, m.Treasury.String(), oldTerms.PayTo, "the new address has no USDC account yet")
	require.NoError(t, m.Sender.Move(ctx))
	require.NoError(t, m.Cluster.Release(ctx))
	m.Blocks(2)
	m.Wait(2 * time.Second)
	newTerms := m.Terms(path, body)
	require.Equal(t, next.String(), newTerms.PayTo)
	m.Handle(other.API)
	require.Equal(t, http.StatusOK, m.Post(path, body, m.Payment(late, newTerms)).Status)
	move(t, m)
	m.Blocks(2)
	require.Zero(t, m.OnChain(m.Treasury))

	after := withdrawing(t, m, 3*usdc.Dollar)
	require.Equal(t, http.StatusOK, m.Post(path, body, m.Payment(late, oldTerms)).Status)
	m.RequireReconciled()
	for range 2 {
		pay(t, m)
		move(t, m)
	}
	require.Equal(t, usdc.Dollar, m.OnChain(before.Address))
	require.Equal(t, 3*usdc.Dollar, m.OnChain(after.Address))
	require.Zero(t, m.OnChain(m.Treasury))
	require.Equal(t, 7*usdc.Dollar, m.OnChain(next))
	require.Zero(t, count(t, m, `stray_transfers`))
	require.Equal(t, next, m.Replica(m.Config).Treasury)
	m.RequireReconciled()
}

func TestABookRestoredFromBeforeAChangeOfKeyPaysNothingTwice(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	earning(t, m, 1, 5*usdc.Dollar)
	buyer := withdrawing(t, m, usdc.Dollar)
	reconcile(t, m)
	_, err := m.DB.Exec(ctx, `CREATE TABLE backup AS SELECT reconciled_slot FROM treasury`)
	require.NoError(t, err)
	changeKey(t, m)
	for range 3 {
		move(t, m)
	}
	pay(t, m)
	m.Finalize()
	_, err = m.DB.Exec(ctx, `
		UPDATE payouts SET state = 'due', batch = NULL, attempts = 0; DELETE FROM payout_batches; DELETE FROM treasury_moves;
		DELETE FROM treasury_addresses WHERE address <> (SELECT address FROM treasury);
		UPDATE treasury SET (reconciled_slot, sound_slot) = (SELECT reconciled_slot, reconciled_slot FROM backup)`)
	require.NoError(t, err)

	pay(t, m)
	pay(t, m)
	require.Equal(t, usdc.Dollar, m.OnChain(buyer.Address))
	strays, err := m.Payouts.Strays(ctx)
	require.NoError(t, err)
	require.Len(t, strays, 1, "the move between keys is no loss")
	require.NoError(t, m.Payouts.BookLoss(ctx, chain.TxID(strays[0].Transaction), testmarket.Operator))
	require.NoError(t, m.Payouts.Resume(ctx, "", testmarket.Operator))
	m.RequireReconciled()
}

func TestAPayoutOverALimitWaitsOrGoesBackAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	tooLarge := withdrawing(t, m, 6*usdc.Dollar)
	first, second, small := withdrawing(t, m, 4*usdc.Dollar), withdrawing(t, m, 4*usdc.Dollar), withdrawing(t, m, usdc.Dollar)
	m.ChangeTreasury(func(treasury *custody.Treasury) {
		treasury.Limits.PerPayout, treasury.Limits.PerDay = 5*usdc.Dollar, 6*usdc.Dollar
	})
	pay(t, m)
	pay(t, m)
	require.Equal(t, api.PayoutReturned, latest(t, tooLarge).State)
	require.Equal(t, api.PayoutPaid, latest(t, first).State)
	require.Equal(t, api.PayoutPaid, latest(t, small).State)
	require.Contains(t, latest(t, second).Reason, "24 hours")
	require.Equal(t, 4*usdc.Dollar, m.Audit().OverLimit)
	_, err := tooLarge.Withdraw(ctx, 6*usdc.Dollar)
	require.ErrorContains(t, err, "at most $5.00")

	// Earnings above the limit for one payout go out in parts.
	earner := earning(t, m, 1, 7*usdc.Dollar)[0]
	require.NoError(t, m.Cluster.Fund(ctx, earner.Address, 0))
	for range 3 {
		m.Blocks(200)
		m.Wait(25 * time.Hour)
		require.NoError(t, m.Payouts.RequestEarnings(ctx))
		pay(t, m)
	}
	pay(t, m)
	require.Equal(t, 4*usdc.Dollar, m.OnChain(second.Address))
	require.Equal(t, 7*usdc.Dollar, m.OnChain(earner.Address))
	m.RequireReconciled()
}

func TestAnAddressThatOnlyTheDatabaseNamesIsNotBelieved(t *testing.T) {
	t.Parallel()
	m, thief := testmarket.New(t), solana.NewKey().Address()
	withdrawing(t, m, usdc.Dollar)
	_, err := m.DB.Exec(t.Context(), `INSERT INTO treasury_addresses VALUES ($1, $2, true, 0)`, m.Chain.ID(), thief.String())
	require.NoError(t, err)
	m.Finalize()
	want := "the database has " + thief.String() + " as a cold address of the treasury, and the signer does not"
	require.ErrorContains(t, m.Sender.Pay(t.Context()), want)
	require.Contains(t, m.Audit().Findings, want)
	m.Wait(time.Minute)
	require.Equal(t, m.Treasury.String(), m.Terms("/v1/top-ups", `{"amount":1000000}`).PayTo)
}

func TestPayingARetiredAddressStopsNoSweep(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	cold, stranger := withCold(t, m, 8*usdc.Dollar, 0), m.Buyer(20*usdc.Dollar)
	retired, active := m.Treasury, changeKey(t, m)
	move(t, m)
	for range custody.MovesPerHour {
		transfer(t, m, stranger.Key, chain.Transfer{To: retired, Amount: 10 * usdc.Cent})
		move(t, m)
		m.Blocks(2)
	}
	transfer(t, m, stranger.Key, chain.Transfer{To: retired, Amount: 10 * usdc.Cent},
		chain.Transfer{To: active, Amount: 10 * usdc.Dollar})
	m.Finalize()
	require.NoError(t, m.Sender.Move(ctx))
	m.Blocks(2)
	require.Equal(t, 10*usdc.Cent, m.OnChain(retired), "the hour's moves between keys are used up")
	require.Equal(t, 6*usdc.Dollar, m.OnChain(active))
	require.Positive(t, m.OnChain(cold.Address))
}

func TestRoomInTheDailyLimitIsSavedUpForAnOverduePayout(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	m.ChangeTreasury(func(treasury *custody.Treasury) {
		treasury.Limits.PerPayout, treasury.Limits.PerDay = 5*usdc.Dollar, 6*usdc.Dollar
	})
	after := func(hours int, amount usdc.Amount) *testmarket.Buyer {
		m.Wait(time.Duration(hours) * time.Hour)
		buyer := withdrawing(t, m, amount)
		pay(t, m)
		pay(t, m)
		m.Blocks(200)
		return buyer
	}
	after(0, 3*usdc.Dollar)
	large := after(0, 5*usdc.Dollar)
	require.Equal(t, api.PayoutPaid, latest(t, after(3, usdc.Dollar)).State, "a small one may pass at first")
	late := after(4, 2*usdc.Dollar)
	require.Contains(t, latest(t, late).Reason, "24 hours")

	newest := after(18, usdc.Dollar)
	require.Equal(t, api.PayoutPaid, latest(t, large).State)
	require.Zero(t, m.OnChain(late.Address)+m.OnChain(newest.Address))
	m.RequireReconciled()
}

func TestRevenueBearsNoLossWithoutAnOrder(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	require.NoError(t, m.Cluster.Fund(ctx, m.Treasury, int64(10*usdc.Dollar)))
	reconcile(t, m)
	strays, err := m.Payouts.Strays(ctx)
	require.NoError(t, err)
	require.NoError(t, m.Payouts.AssignDeposit(ctx, strays[0].Transaction, accounts.Drawings, testmarket.Operator))
	overpay := func() (*testmarket.Buyer, chain.TxID) {
		buyer := withdrawing(t, m, usdc.Dollar)
		loss := transfer(t, m, m.TreasuryKey, chain.Transfer{To: buyer.Address, Amount: 3 * usdc.Dollar})
		reconcile(t, m)
		return buyer, loss
	}

	buyer, loss := overpay()
	require.ErrorContains(t, m.Payouts.BookLoss(ctx, loss, testmarket.Operator), "write off the other $2.00")
	require.ErrorContains(t, m.Payouts.WriteOff(ctx, loss, usdc.Dollar, testmarket.Operator), "leave $2.00")
	require.ErrorContains(t, m.Payouts.Resume(ctx, "", testmarket.Operator), "stay frozen")
	m.Order(&orders.WriteOff{Network: m.Chain.ID(), Loss: loss, Amount: 2 * usdc.Dollar})
	require.NoError(t, m.Payouts.Resume(ctx, "", testmarket.Operator))
	pay(t, m)
	require.Equal(t, api.PayoutReturned, latest(t, buyer).State)
	require.Zero(t, m.InBook(accounts.Balance.Of(buyer.Address)))
	require.Equal(t, 8*usdc.Dollar, m.InBook(accounts.Drawings))
	m.RequireReconciled()

	_, loss = overpay()
	require.NoError(t, m.Payouts.WriteOff(ctx, loss, 2*usdc.Dollar, testmarket.Operator))
	require.Contains(t, m.Audit().Findings,
		"entry "+accounts.Stray.Key(loss.String())+" writes off $2.00 with no approved order")
}
