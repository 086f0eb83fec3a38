package gate_test

import (
	"crypto/rand"
	"fmt"
	"testing"

	sol "github.com/gagliardetto/solana-go"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/x402/gate"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestAGateWithoutAPayeeOrAChainIsRefused(t *testing.T) {
	t.Parallel()
	key := sol.NewWallet().PrivateKey
	node, err := solana.NewChain("http://127.0.0.1:1", solana.Devnet) // Nothing is asked of it.
	require.NoError(t, err)
	for name, c := range map[string]struct {
		payTo fmt.Stringer
		node  *solana.Chain
		want  string
	}{
		"no payee":       {nil, node, "needs a payee"},
		"a zero payee":   {sol.PublicKey{}, node, "needs a payee"},
		"a key as payee": {key, node, "not a wallet's address"},
		"a nil chain":    {key.PublicKey(), nil, "needs a chain"},
	} {
		_, err := gate.New(t.Context(), gate.Config{
			PublicURL: "https://shop.example", PayTo: c.payTo, Chain: c.node, Store: new(memory),
			Facilitator: solana.NewFacilitator(node, solana.NewKey()), QuoteKeys: [][]byte{[]byte(rand.Text() + rand.Text())},
		})
		require.ErrorContains(t, err, c.want, name)
		require.NotContains(t, err.Error(), key.String(), name)
	}
}
