package gas_test

import (
	"encoding/binary"
	"encoding/json"
	"net/http"
	"strconv"
	"testing"
	"time"

	sol "github.com/gagliardetto/solana-go"
	"github.com/stretchr/testify/require"
	x402 "github.com/x402-foundation/x402/go/v2"
	"github.com/x402-foundation/x402/go/v2/mechanisms/svm"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/x402/wallet"
	"github.com/wayfare-market/wayfare/x402/wire"
)

const (
	query     = `{"query":"tides"}`
	searchFee = usdc.Amount(1_000)
	// These follow from SOL at $200 and the default policy.
	paymentCharge = usdc.Amount(2_550)
	payoutCharge  = usdc.Amount(3_508)
)

var tides = api.SearchRequest{Query: "tides"}

func newMarket(t *testing.T, dailyLoss usdc.Amount) *testmarket.Market {
	m := testmarket.New(t, func(config *marketplace.Config) {
		rules := policy.Default()
		rules.Gas.DailyLoss = dailyLoss
		config.Policy = rules
	})
	m.SetGas(200 * usdc.Dollar)
	return m
}

// spending returns a function that gives what the fee payer has lost since, with SOL at a price.
func spending(t *testing.T, m *testmarket.Market) func(coin usdc.Amount) float64 {
	before, err := m.Chain.Lamports(t.Context(), m.FeePayer.Address())
	require.NoError(t, err)
	return func(coin usdc.Amount) float64 {
		after, err := m.Chain.Lamports(t.Context(), m.FeePayer.Address())
		require.NoError(t, err)
		return float64(before-after) * float64(coin) / 1e9
	}
}

func toppedUp(t *testing.T, m *testmarket.Market, amount usdc.Amount) *testmarket.Buyer {
	t.Helper()
	b := m.Buyer(usdc.Dollar + amount)
	_, err := b.TopUp(t.Context(), amount)
	require.NoError(t, err)
	return b
}

// payOut runs enough rounds for a due payout to be sent and booked.
func payOut(t *testing.T, m *testmarket.Market) {
	t.Helper()
	for range 2 {
		m.Finalize()
		require.NoError(t, m.Sender.Pay(t.Context()))
	}
}

func latestPayout(t *testing.T, m *testmarket.Market, b *testmarket.Buyer) api.Payout {
	t.Helper()
	payouts, err := m.Payouts.Recent(t.Context(), b.Address)
	require.NoError(t, err)
	require.NotEmpty(t, payouts)
	return payouts[0]
}

func TestARoundTripLeavesTheMarketALittleMoreThanItSpent(t *testing.T) {
	t.Parallel()
	m, ctx := newMarket(t, usdc.Dollar), t.Context()
	for _, coin := range []usdc.Amount{50 * usdc.Dollar, 200 * usdc.Dollar, 1000 * usdc.Dollar} {
		m.SetGas(coin)
		spent, before, b := spending(t, m), m.OnChain(m.Treasury), m.Buyer(usdc.Dollar)
		receipt, err := b.TopUp(ctx, usdc.Dollar)
		require.NoError(t, err)
		terms, err := api.QuotePayout(ctx, b.Client, 0)
		require.NoError(t, err)
		require.Equal(t, usdc.Dollar-receipt.Charge, terms.Amount)
		_, err = api.WithdrawFor(ctx, b.Client, terms.Amount, terms.Charges()-1)
		require.Equal(t, string(fault.Conflict), api.CodeOf(err))
		_, err = api.WithdrawFor(ctx, b.Client, terms.Amount, terms.Charges())
		require.NoError(t, err)
		payOut(t, m)
		require.Equal(t, terms.Received, m.OnChain(b.Address))
		require.InDelta(t, 1.4, float64(m.OnChain(m.Treasury)-before)/spent(coin), 0.2)
	}
	_, err := m.Buyer(usdc.Dollar).TopUp(ctx, usdc.Cent)
	require.ErrorContains(t, err, "more than its network charge")
	m.RequireReconciled()
}

func TestOnlyATransferPaysTheNetworkCharge(t *testing.T) {
	t.Parallel()
	m, ctx := newMarket(t, usdc.Dollar), t.Context()
	b := m.Buyer(usdc.Dollar)
	b.MaxCharge = new(paymentCharge - 1)
	_, _, err := b.Search(ctx, tides, searchFee)
	require.ErrorIs(t, err, wallet.ErrOverCap)
	b.MaxCharge = nil
	_, receipt, err := b.Search(ctx, tides, searchFee)
	require.NoError(t, err)
	require.Equal(t, []usdc.Amount{searchFee + paymentCharge, paymentCharge}, []usdc.Amount{receipt.Amount, receipt.Charge})

	b.AutoTopUp = 10 * usdc.Cent
	_, receipt, err = b.Search(ctx, tides, searchFee)
	require.NoError(t, err)
	require.Equal(t, searchFee, receipt.Amount)
	require.Equal(t, 10*usdc.Cent-paymentCharge-searchFee, m.InBook(accounts.Balance.Of(b.Address)))
	require.Equal(t, 2*searchFee, m.InBook(accounts.SearchRevenue))

	// A payment that was quoted before a rise pays what was quoted, and its refund leaves the charge with the market.
	other := m.Buyer(usdc.Dollar)
	payment := m.Payment(other, m.Terms("/v1/search", query))
	m.SetGas(400 * usdc.Dollar)
	require.Equal(t, http.StatusOK, m.Post("/v1/search", query, payment).Status)
	var id string
	require.NoError(t, m.DB.QueryRow(ctx, `SELECT id FROM payments WHERE payer = $1`, other.Address.String()).Scan(&id))
	require.NoError(t, m.Sales.RefundPurchase(ctx, id, testmarket.Operator))
	require.Equal(t, searchFee, m.InBook(accounts.Balance.Of(other.Address)))
	require.Equal(t, 3*paymentCharge, m.InBook(accounts.NetworkCharges))
	m.RequireReconciled()
}

func TestTheTermsShowThePriceAndTheChargeApart(t *testing.T) {
	t.Parallel()
	m := newMarket(t, usdc.Dollar)
	search := m.Terms("/v1/search", query)
	require.Equal(t, "3550", search.Amount)
	require.Subset(t, search.Extra, map[string]any{"price": "1000", "networkCharge": "2550"})

	b := m.Buyer(usdc.Dollar)
	search.Amount = "1000"
	refused := m.Post("/v1/search", query, m.Payment(b, search))
	require.Equal(t, http.StatusPaymentRequired, refused.Status)
	require.Contains(t, refused.Body, "underpaid")
	require.Equal(t, usdc.Dollar, m.OnChain(b.Address))

	topUp := m.Terms("/v1/top-ups", `{"amount":100000}`)
	require.Equal(t, "100000", topUp.Amount)
	require.Equal(t, strconv.Itoa(int(100_000-paymentCharge)), topUp.Extra["price"])
}

func TestAPayerCannotChooseAHigherFeeThanWasQuoted(t *testing.T) {
	t.Parallel()
	m := newMarket(t, usdc.Dollar)
	b := m.Buyer(usdc.Dollar)
	payOffering := func(microLamports uint64) testmarket.Reply {
		var payload x402.PaymentPayload
		require.NoError(t, wire.Decode(m.Payment(b, m.Terms("/v1/search", query)).Get(wire.PaymentHeader), &payload))
		encoded, _ := payload.Payload["transaction"].(string)
		tx, err := svm.DecodeTransaction(encoded)
		require.NoError(t, err)
		if tx.Message.GetVersion() == sol.MessageVersionV1 {
			tx.Message.TransactionConfig, err = svm.TransactionV1ConfigFor(svm.DefaultComputeUnitLimit, microLamports)
			require.NoError(t, err)
		} else {
			binary.LittleEndian.PutUint64(tx.Message.Instructions[1].Data[1:], microLamports)
		}
		message, err := tx.Message.MarshalBinary()
		require.NoError(t, err)
		tx.Signatures[1], err = sol.PrivateKey(b.Key).Sign(message)
		require.NoError(t, err)
		payload.Payload["transaction"], err = svm.EncodeTransaction(tx)
		require.NoError(t, err)
		header, err := wire.Encode(payload)
		require.NoError(t, err)
		return m.Post("/v1/search", query, http.Header{wire.PaymentHeader: {header}})
	}
	spent := spending(t, m)
	for _, tooHigh := range []uint64{10_001, 50_000, 1 << 50} {
		require.Contains(t, payOffering(tooHigh).Body, "offer a lower priority fee")
	}
	require.Equal(t, http.StatusOK, payOffering(10_000).Status)
	require.InDelta(t, float64(paymentCharge)/1.25, spent(200*usdc.Dollar), 0.01)
}

func TestFailedPaymentsAreBoundedAcrossWalletsAndKnownBuyersGoOn(t *testing.T) {
	t.Parallel()
	m, ctx := newMarket(t, 5*paymentCharge), t.Context()
	known := toppedUp(t, m, usdc.Cent)
	failOnChain := func() string {
		b, done := m.Buyer(usdc.Dollar), make(chan testmarket.Reply, 1)
		payment := m.Payment(b, m.Terms("/v1/search", query))
		require.NoError(t, m.Cluster.Hold(ctx))
		go func() { done <- m.Post("/v1/search", query, payment) }()
		require.Eventually(t, func() bool {
			open, err := m.Checkout.Payments.Unsettled(ctx)
			return err == nil && len(open)+len(done) > 0
		}, time.Minute, 10*time.Millisecond)
		require.NoError(t, m.Cluster.Freeze(ctx, b.Address))
		require.NoError(t, m.Cluster.Release(ctx))
		var refusal struct{ Error string }
		require.NoError(t, json.Unmarshal([]byte((<-done).Body), &refusal))
		return refusal.Error
	}
	require.Equal(t, "transaction_failed", failOnChain())
	require.Equal(t, "transaction_failed", failOnChain())
	stranger := m.Buyer(usdc.Dollar)
	_, _, err := stranger.Search(ctx, tides, searchFee)
	require.Equal(t, "transfers_limited", api.CodeOf(err))

	_, _, err = known.Search(ctx, tides, searchFee)
	require.NoError(t, err)
	_, err = known.TopUp(ctx, usdc.Cent)
	require.NoError(t, err)
	m.Wait(24 * time.Hour)
	_, _, err = stranger.Search(ctx, tides, searchFee)
	require.NoError(t, err)
	m.RequireReconciled()
}

func TestFailedPayoutsAreBoundedAcrossWalletsAndKnownPayeesGoOn(t *testing.T) {
	t.Parallel()
	m, ctx := newMarket(t, 3*payoutCharge), t.Context()
	withdraw := func(b *testmarket.Buyer) {
		_, err := b.Withdraw(ctx, 5*usdc.Cent)
		require.NoError(t, err)
	}
	known, spoiler, stranger := toppedUp(t, m, usdc.Dollar), toppedUp(t, m, usdc.Dollar), toppedUp(t, m, usdc.Dollar)
	withdraw(known)
	payOut(t, m)

	withdraw(spoiler)
	require.NoError(t, m.Cluster.Hold(ctx))
	require.NoError(t, m.Sender.Pay(ctx))
	require.NoError(t, m.Cluster.Freeze(ctx, spoiler.Address))
	require.NoError(t, m.Cluster.Release(ctx))
	m.Finalize()
	require.NoError(t, m.Sender.Pay(ctx))

	withdraw(stranger)
	withdraw(known)
	payOut(t, m)
	require.Equal(t, api.PayoutPaid, latestPayout(t, m, known).State)
	require.Contains(t, latestPayout(t, m, stranger).Reason, "too many payouts have failed")
	m.Wait(24 * time.Hour)
	payOut(t, m)
	require.Equal(t, api.PayoutPaid, latestPayout(t, m, stranger).State)
	m.RequireReconciled()
}

func TestEarningsGoOutByThemselvesOnceTheChargesAreASmallShare(t *testing.T) {
	t.Parallel()
	m, ctx := newMarket(t, usdc.Dollar), t.Context()
	payer, opened, unopened := toppedUp(t, m, 10*usdc.Dollar), m.Buyer(1), m.Buyer(0)
	for _, payee := range []*testmarket.Buyer{opened, unopened} {
		terms, err := api.QuotePayout(ctx, payee.Client, 0)
		require.NoError(t, err)
		require.Equal(t, payee == unopened, terms.OpeningCharge > 0)
		m.Earn(payer.Address, payee.Address, terms.ToEarn-1)
		require.NoError(t, m.Payouts.RequestEarnings(ctx))
		require.Equal(t, terms.ToEarn-1, m.InBook(accounts.Earnings.Of(payee.Address)))

		spent := spending(t, m)
		m.Earn(payer.Address, payee.Address, 1)
		require.NoError(t, m.Payouts.RequestEarnings(ctx))
		payOut(t, m)
		paid := latestPayout(t, m, payee)
		require.Equal(t, api.PayoutPaid, paid.State)
		require.Equal(t, terms.Charges(), paid.Charges)
		require.InDelta(t, 1.4, float64(paid.Charges)/spent(200*usdc.Dollar), 0.3)
	}
	require.Equal(t, 50*payoutCharge, latestPayout(t, m, opened).Amount)
}

func TestAPayoutNeverCostsMoreThanWasAgreedNorLessThanItsFee(t *testing.T) {
	t.Parallel()
	m, ctx := newMarket(t, usdc.Dollar), t.Context()
	strict, easy, unopened := toppedUp(t, m, 5*usdc.Dollar), toppedUp(t, m, usdc.Dollar), m.Buyer(0)
	m.Earn(strict.Address, unopened.Address, usdc.Dollar)
	_, err := api.WithdrawFor(ctx, unopened.Client, usdc.Dollar, payoutCharge)
	require.NoError(t, err)
	payOut(t, m)
	require.Equal(t, api.PayoutReturned, latestPayout(t, m, unopened).State)

	_, err = api.WithdrawFor(ctx, strict.Client, 50*usdc.Cent, payoutCharge)
	require.NoError(t, err)
	_, err = easy.Withdraw(ctx, 50*usdc.Cent)
	require.NoError(t, err)
	m.SetGas(400 * usdc.Dollar)
	payOut(t, m)
	require.Equal(t, api.PayoutReturned, latestPayout(t, m, strict).State)
	require.Equal(t, api.PayoutPaid, latestPayout(t, m, easy).State)
	require.InDelta(t, int(2*payoutCharge), int(latestPayout(t, m, easy).Charges), 1)
}
