package orders_test

import (
	"context"
	"crypto/ed25519"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const network = "solana:test"

var (
	start             = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	ann, bob, cy, eve = newKey(1), newKey(2), newKey(3), newKey(4)
)

type key ed25519.PrivateKey

func newKey(seed byte) key { return key(ed25519.NewKeyFromSeed(append(make([]byte, 31), seed))) }

func (k key) Address() chain.Address { return chain.SolanaAddress([32]byte(k[32:])) }

func (k key) Sign(_ context.Context, message []byte) ([]byte, error) {
	return ed25519.Sign(ed25519.PrivateKey(k), message), nil
}

type verifier struct{}

func (verifier) Verify(_ context.Context, wallet chain.Address, message, signature []byte) (bool, error) {
	return ed25519.Verify(wallet.Bytes(), message, signature), nil
}

func newOrder(t testing.TB, action orders.Action) orders.Order {
	order, err := orders.New("https://market.example", "signer-1", action, "Month end.", start, orders.Lifetime)
	require.NoError(t, err)
	return order
}

func revenue() *orders.TakeRevenue {
	return &orders.TakeRevenue{Network: network, Name: "may", Amount: 150 * usdc.Cent, To: eve.Address()}
}

func everyKind(t testing.TB) (all []orders.Order) {
	tx, wallet := chain.Solana.Encode([]byte(strings.Repeat("x", 64))), eve.Address().String()
	typed := map[string]string{
		"NAME": "may", "AMOUNT": "1.5", "TO": wallet, "PURCHASE": "p1", "DEPOSIT": tx, "LOSS": tx, "LIMIT": "day",
		"WALLET": wallet, "ADDRESS": wallet, "EPOCH": "2",
	}
	for _, blank := range orders.Blanks() {
		var values []string
		for _, name := range orders.Parameters(blank) {
			values = append(values, typed[name])
		}
		action, err := orders.NewAction(blank.Kind(), network, values)
		require.NoError(t, err)
		all = append(all, newOrder(t, action))
	}
	return all
}

func TestAnOrderReadsAsPlainText(t *testing.T) {
	order := newOrder(t, revenue())
	require.Equal(t, "Wayfare order\nAction: take-revenue\nName: may\nAmount: $1.50\nTo: "+eve.Address().String()+
		"\nNetwork: solana:test\nReason: Month end.\nMarket: https://market.example\nSigner: signer-1"+
		"\nIssued: 2027-01-01T00:00:00Z\nExpires: 2027-01-08T00:00:00Z\nNonce: "+order.Nonce, order.Text())

	changed, err := orders.Parse(strings.Replace(order.Text(), "$1.50", "$9.50", 1))
	require.NoError(t, err)
	require.NotEqual(t, order.ID, changed.ID, "an id names one text")
}

func TestEveryKindSurvivesJSON(t *testing.T) {
	all := everyKind(t)
	encoded, err := json.Marshal(all)
	require.NoError(t, err)
	var decoded []orders.Order
	require.NoError(t, json.Unmarshal(encoded, &decoded))
	require.Equal(t, all, decoded)
}

func TestAnOrderHasOneSpelling(t *testing.T) {
	text := newOrder(t, revenue()).Text()
	for _, change := range [][2]string{
		{"$1.50", "$1.5"}, {"$1.50", "$0.00"}, {"Amount: ", ""}, {"\n", "\r\n"}, {"00Z", "00+00:00"}, {"00Z", "00Z\n"},
		{"Name: may", "Name: may\nAmount: $9.00"}, {"take-revenue", "take-all"}, {"solana:test", "other:test"},
	} {
		_, err := orders.Parse(strings.ReplaceAll(text, change[0], change[1]))
		require.Error(t, err, change)
	}
}

func TestAReasonCannotDisguiseAnOrder(t *testing.T) {
	for _, reason := range []string{"", " ", "a\nAmount: $1.00", "a\x1b[2A", "a\u202eb", "a\u2028b", "\xff", strings.Repeat("a", 501)} {
		_, err := orders.New("https://market.example", "signer-1", revenue(), reason, start, orders.Lifetime)
		require.ErrorContains(t, err, "give the reason", "%q", reason)
	}
}

func FuzzParse(f *testing.F) {
	for _, order := range everyKind(f) {
		f.Add(order.Text())
	}
	f.Fuzz(func(t *testing.T, text string) {
		if order, err := orders.Parse(text); err == nil {
			require.Equal(t, text, order.Text())
		}
	})
}
