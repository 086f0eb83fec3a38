package testmarket

import (
	"context"
	"crypto/rand"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// Earn moves amount from payer's funds to payee's earnings, as the fee of a site that need not exist. The audit would
// name an entry that a test made up.
func (m *Market) Earn(payer, payee chain.Address, amount usdc.Amount) {
	m.t.Helper()
	_, err := m.Checkout.SellToWallet(m.t.Context(), gate.Purchase{ID: rand.Text(), Payer: payer, Amount: amount},
		func(_ context.Context, p gate.Purchase) ([]byte, sales.Sale, error) {
			fee := sales.SiteFee{
				Purchase: p, Payee: payee, Run: p.ID, Skill: "example.com/any", Scope: "example.com", PaidAt: m.Now(),
			}
			return []byte(`{}`), fee.Sale(), nil
		})
	require.NoError(m.t, err)
}
