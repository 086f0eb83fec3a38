package offers

import (
	"context"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

const (
	// A smaller top-up would go mostly on its network charge.
	minTopUp = usdc.Cent
	maxTopUp = 1000 * usdc.Dollar
)

// TopUp puts a payment, less its network charge, into its payer's balance.
type TopUp struct{}

// Price is the amount that the buyer asks to add.
func (TopUp) Price(_ context.Context, request api.TopUp) (gate.Price, error) {
	if request.Amount < minTopUp || request.Amount > maxTopUp {
		return gate.Price{}, fault.Invalid.Errorf("a top-up is from %s to %s, given in micro-USDC", minTopUp, maxTopUp)
	}
	return gate.Price{Amount: request.Amount, Description: "Add to this wallet's balance", ChargeIncluded: true}, nil
}

// Deliver implements Offer.
func (TopUp) Deliver(_ context.Context, purchase gate.Purchase, _ api.TopUp) (api.TopUp, sales.Sale, error) {
	return api.TopUp{Amount: purchase.Amount}, wholeTo(accounts.Balance.Of(purchase.Payer), sales.TopUps, purchase), nil
}
