package gas_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/x402/solana"
)

var operator = adminlog.By{Actor: "operator", Reason: "A test asks for it."}

type world struct {
	*gas.Tariff
	t   *testing.T
	now time.Time
}

func newWorld(t *testing.T) *world {
	node, err := solana.NewChain("http://rpc.invalid", solana.Devnet)
	require.NoError(t, err)
	w := &world{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	prices := gas.Store{DB: testdb.New(t), Now: func() time.Time { return w.now }}
	w.Tariff = &gas.Tariff{Prices: prices, Policy: policy.Default(), Network: node}
	return w
}

func (w *world) after(d time.Duration) gas.Charges {
	w.now = w.now.Add(d)
	charges, err := w.Charges(w.t.Context())
	require.NoError(w.t, err)
	return charges
}

func (w *world) set(dollars usdc.Amount) error {
	return w.Prices.Set(w.t.Context(), solana.Devnet.ID, dollars*usdc.Dollar, nil, operator)
}

func chargesAt(coin usdc.Amount, rules policy.Policy) gas.Charges {
	return gas.ChargesAt(gas.Price{Coin: coin, Source: gas.Pinned}, new(solana.Chain).Fees(1), rules, time.Time{})
}

func TestAChargeIsItsCostAndMarginRoundedUp(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		rules := policy.Default()
		rules.Gas.MarginBPS = random.Int64N(10_001)
		coin, lamports := usdc.Amount(1+random.Int64N(2e9)), 1+random.Int64N(3e6)
		exact := float64(coin) * float64(lamports) / 1e9 * (1 + float64(rules.Gas.MarginBPS)/1e4)
		charge := float64(chargesAt(coin, rules).For(lamports))
		require.GreaterOrEqual(t, charge, exact-1e-6)
		require.Less(t, charge, exact+1+1e-6)
	}
	require.Equal(t, usdc.Amount(2_500), chargesAt(200*usdc.Dollar, policy.Default()).For(10_000))
	require.Zero(t, chargesAt(0, policy.Default()).Payment())
}

func TestAStaleOrMissingPriceIsTakenToBeTheCeiling(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	requireInForce := func(wait time.Duration, dollars usdc.Amount, stale bool) {
		t.Helper()
		charges := w.after(wait)
		require.Equal(t, dollars*usdc.Dollar, charges.Coin)
		require.Equal(t, stale, charges.Stale)
		warning, err := gas.Warning(t.Context(), w.Prices.DB, solana.Devnet.ID, w.now)
		require.NoError(t, err)
		require.Equal(t, stale, warning != "", warning)
	}
	requireInForce(0, 1000, true)
	require.NoError(t, w.Prices.Pin(t.Context(), solana.Mainnet.ID, 0))
	requireInForce(time.Second, 1000, true)
	require.NoError(t, w.set(200))
	requireInForce(24*time.Hour, 200, false)
	requireInForce(time.Second, 1000, true)
	require.NoError(t, w.set(3000))
	requireInForce(48*time.Hour, 3000, true)
	require.Equal(t, fault.Invalid, fault.KindOf(w.set(0)))
	require.Equal(t, fault.Invalid, fault.KindOf(w.set(2_000_000)))
}

func TestAFeedMovesThePriceOnlySoFarInADay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var body atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(out, body.Load())
	}))
	defer server.Close()
	feed, err := gas.NewFeed(server.URL+"?key=secret", "/data/1/usd")
	require.NoError(t, err)
	follow := func(price string) error {
		body.Store(`{"usd": 5, "data": [{"usd": 7}, {"name": "usd", "usd": ` + price + `}]}`)
		return w.Follow(t.Context(), feed)
	}
	priorityFee := int64(30_000)
	require.NoError(t, w.Prices.Set(t.Context(), solana.Devnet.ID, 200*usdc.Dollar, &priorityFee, operator))

	require.NoError(t, follow(`"150.1234567"`))
	require.Equal(t, usdc.Amount(150_123_457), w.after(time.Hour).Coin)
	require.Equal(t, int64(10_600), w.after(0).Fees.Payment, "the operator's priority fee stays")
	require.NoError(t, follow(`1.1e2`))
	for _, bad := range []string{`90`, `1001`, `0`, `-200`, `null`, `"NaN"`, `{"usd": 200}`, `1e400`, `1e30`, `oops`} {
		require.Error(t, follow(bad), bad)
	}
	require.Equal(t, 110*usdc.Dollar, w.after(24*time.Hour).Coin)
	require.NoError(t, follow(`90`))
	require.NoError(t, follow(`900`), "a rise within the ceiling is believed at once")

	server.Close()
	require.NotContains(t, follow(`200`).Error(), "secret")
	require.True(t, w.after(25*time.Hour).Stale)
}

func TestNoNumberOfWalletsLosesTheMarketMoreThanTheDailyBound(t *testing.T) {
	t.Parallel()
	rules := policy.Default()
	rules.Gas.DailyLoss = 20 * usdc.Cent
	charges := chargesAt(200*usdc.Dollar, rules)
	charge := charges.Payment()
	random := rand.New(rand.NewPCG(3, 4))
	var lost, margins usdc.Amount
	for range 1000 {
		wallet := gas.Record{Paid: charge * usdc.Amount(random.IntN(3)*random.IntN(8))}
		margins += wallet.Paid / 5
		for charges.Admits(charge, lost, wallet) {
			lost, wallet.Unpaid = lost+charge, wallet.Unpaid+charge
		}
		require.LessOrEqual(t, lost-margins, rules.Gas.DailyLoss)
	}
	half := rules.Gas.DailyLoss / 2
	require.False(t, charges.Admits(charge, half, gas.Record{}))
	require.True(t, charges.Admits(charge, half, gas.Record{Paid: charge}))
	require.False(t, charges.Admits(charge, 2*half, gas.Record{Paid: charge}))
	require.True(t, charges.Admits(charge, 100*half, gas.Record{Paid: 5 * charge}))
}
