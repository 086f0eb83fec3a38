package marketplace

import (
	"context"

	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/payout/sender"
	"github.com/wayfare-market/wayfare/marketplace/payout/signer"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// wirePayouts opens the book, and makes the sender if this replica can reach the signer.
func (m *Market) wirePayouts(ctx context.Context, config Config) (err error) {
	m.Payouts = &payout.Service{DB: config.DB, Gas: m.Gas, Payees: config.Chain, Chain: config.Chain, Now: config.Now}
	m.Payouts.Stated = m.Addresses.Stated
	m.Reconciler = &payout.Reconciler{
		DB: config.DB, Chain: config.Chain, Treasury: m.Addresses, Payments: m.Checkout.Payments, Now: config.Now,
	}
	var payoutFeePayer chain.Address
	if config.Signer != nil && config.FeePayer != nil {
		payoutFeePayer = config.FeePayer.Address()
		m.Sender = &sender.Sender{
			Queue: payout.Queue{DB: config.DB, Now: config.Now}, Reconciler: m.Reconciler, Chain: config.Chain,
			Moves:  payout.Moves{DB: config.DB, Network: config.Chain.ID(), Now: config.Now},
			Signer: signer.New(config.Chain, config.Signer, config.FeePayer), Gas: m.Gas,
		}
	}
	m.book, err = m.Addresses.Open(ctx, payoutFeePayer)
	if config.FeePayer != nil {
		// A replica watches the funds of its own fee payer, if it has one, and otherwise those of the payouts' one.
		m.book.FeePayer = config.FeePayer.Address()
	}
	return err
}
