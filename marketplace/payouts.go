package marketplace

import (
	"context"
	"fmt"

	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/payout/sender"
	"github.com/wayfare-market/wayfare/marketplace/payout/signer"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// wirePayouts opens the book, and puts the treasury's key, if this replica has it, behind its signer.
func (m *Market) wirePayouts(ctx context.Context, config Config) (err error) {
	if config.TreasuryKey != nil && config.TreasuryKey.Address() != config.Treasury {
		// Payouts leave the wallet that the key belongs to, while the book would take them from the treasury.
		return fmt.Errorf("the treasury is %s, but its key is that of %s", config.Treasury, config.TreasuryKey.Address())
	}
	m.Payouts = &payout.Service{DB: config.DB, Policy: config.Policy, Chain: config.Chain, Now: config.Now}
	m.Reconciler = &payout.Reconciler{
		DB: config.DB, Chain: config.Chain, Treasury: m.Addresses, Payments: m.Checkout.Payments, Now: config.Now,
	}
	var payoutFeePayer chain.Address
	if config.TreasuryKey != nil && config.FeePayer != nil {
		payoutFeePayer = config.FeePayer.Address()
		m.Sender = &sender.Sender{
			Queue: payout.Queue{DB: config.DB, Now: config.Now}, Reconciler: m.Reconciler, Chain: config.Chain,
			Signer: signer.New(config.Chain, config.TreasuryKey, config.FeePayer), Policy: config.Policy,
		}
	}
	m.book, err = m.Addresses.Open(ctx, payoutFeePayer)
	if config.FeePayer != nil {
		// A replica watches the funds of its own fee payer, if it has one, and otherwise those of the payouts' one.
		m.book.FeePayer = config.FeePayer.Address()
	}
	return err
}
