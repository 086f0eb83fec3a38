package costs_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/costs"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func byFlow(margins costs.Margins) map[costs.Flow]costs.Margin {
	flows := map[costs.Flow]costs.Margin{}
	for _, m := range margins {
		flows[m.Flow] = m
	}
	return flows
}

func TestTheAuditCountsEveryLamportThatTheFeePayerLost(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	m.SetGas(200 * usdc.Dollar)
	before, err := m.Chain.Lamports(ctx, m.FeePayer.Address())
	require.NoError(t, err)

	// A top-up, and a payout that opens its payee's account.
	payer, payee, cheat := m.Buyer(5*usdc.Dollar), m.Buyer(0), m.Buyer(usdc.Dollar)
	_, err = payer.TopUp(ctx, 5*usdc.Dollar)
	require.NoError(t, err)
	m.Earn(payer.Address, payee.Address, 2*usdc.Dollar)
	pay := func() {
		m.Finalize()
		require.NoError(t, m.Sender.Pay(ctx))
	}
	_, err = payee.Withdraw(ctx, 2*usdc.Dollar)
	require.NoError(t, err)
	pay()
	pay()

	// A payout and a payment whose accounts are frozen just before they land.
	_, err = payer.Withdraw(ctx, usdc.Dollar)
	require.NoError(t, err)
	require.NoError(t, m.Cluster.Hold(ctx))
	pay()
	const body = `{"amount":500000}`
	payment, reply := m.Payment(cheat, m.Terms("/v1/top-ups", body)), make(chan testmarket.Reply)
	go func() { reply <- m.Post("/v1/top-ups", body, payment) }()
	require.Eventually(t, func() bool {
		claimed, err := m.Checkout.Payments.Unsettled(ctx)
		return err == nil && len(claimed) == 1
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, m.Cluster.Freeze(ctx, payer.Address))
	require.NoError(t, m.Cluster.Freeze(ctx, cheat.Address))
	require.NoError(t, m.Cluster.Release(ctx))
	require.Equal(t, http.StatusPaymentRequired, (<-reply).Status)
	pay()

	m.Wait(100 * 24 * time.Hour)
	require.NoError(t, m.Checkout.Prune(ctx))
	failed, err := m.Payments.List(ctx, "failed", "")
	require.NoError(t, err)
	require.Empty(t, failed.Items)

	after, err := m.Chain.Lamports(ctx, m.FeePayer.Address())
	require.NoError(t, err)
	report := m.Audit()
	require.Equal(t, before-after, report.NetworkFeeLamports)
	flows := byFlow(report.Margins)
	require.Len(t, flows, 5)
	for _, flow := range []costs.Flow{"top-up", costs.Payout, costs.Opening, costs.FailedPayment, costs.FailedPayout} {
		require.Equal(t, int64(1), flows[flow].Transactions, flow)
		require.Equal(t, usdc.Amount(flows[flow].NativeUnits+4)/5, flows[flow].Cost, flow)
	}
	require.Greater(t, flows[costs.Opening].NativeUnits, int64(1_000_000))
	require.Equal(t, -flows[costs.FailedPayment].Cost, flows[costs.FailedPayment].Margin)
	require.Equal(t, m.InBook(accounts.NetworkCharges), flows["top-up"].Revenue)
	require.Equal(t, m.InBook(accounts.PayoutCharges), flows[costs.Payout].Revenue+flows[costs.Opening].Revenue)
}

func TestACostKeepsThePriceOfItsTimeAndIsRecordedOnce(t *testing.T) {
	t.Parallel()
	db, ctx, now := testdb.New(t), t.Context(), time.Now()
	setPrice := func(network string, dollars usdc.Amount) {
		require.NoError(t, gas.Store{DB: db, Now: time.Now}.Pin(ctx, network, dollars*usdc.Dollar))
	}
	sweep := func(id chain.TxID, at time.Time) {
		require.NoError(t, pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
			landed := chain.Transaction{Signature: id, FeeLamports: 1, Cost: 1_000_001}
			return costs.Record(ctx, tx, costs.Spent{Network: solana.Devnet.ID, Flow: costs.Sweep, Landed: landed, Charged: 7, At: at})
		}))
	}
	read := func(since time.Time) costs.Margin {
		margins, err := costs.Report{DB: db}.Margins(ctx, since)
		require.NoError(t, err)
		require.Len(t, margins, 1)
		return margins[0]
	}
	setPrice(solana.Mainnet.ID, 3)
	sweep("before any price", now.Add(-time.Hour))
	require.Equal(t, usdc.Amount(1_000_001), read(time.Time{}).Cost, "the ceiling of $1,000")

	setPrice(solana.Devnet.ID, 50)
	sweep("at $50", now)
	setPrice(solana.Devnet.ID, 200)
	sweep("at $50", now)
	sweep("at $200", now)
	setPrice(solana.Devnet.ID, 900)
	require.Equal(t, costs.Margin{
		Network: solana.Devnet.ID, Flow: costs.Sweep, Transactions: 3, NativeUnits: 3_000_003, Unpriced: 1,
		Revenue: 21, Cost: 300_001, Margin: -299_980,
	}, read(time.Time{}))
	require.Equal(t, usdc.Amount(250_001), read(now.Add(-time.Minute)).Cost)
}
