package offers

import (
	"context"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// Requesters are the paid steps of the wallet that asks for a skill.
type Requesters interface {
	Vet(context.Context, api.BountyRequest) error
	Post(context.Context, gate.Purchase, api.BountyRequest) (api.Bounty, sales.Sale, error)
	RejectionFee(ctx context.Context, id string) (usdc.Amount, error)
	Reject(ctx context.Context, purchase gate.Purchase, id string) (sales.Sale, error)
}

// Bounty posts a bounty, whose fee waits in escrow.
type Bounty struct{ Requesters Requesters }

// Price is the fee that the requester offers.
func (o Bounty) Price(ctx context.Context, request api.BountyRequest) (gate.Price, error) {
	return gate.Price{Amount: request.Fee, Description: "A bounty's fee, held in escrow"}, o.Requesters.Vet(ctx, request)
}

// Deliver implements Offer.
func (o Bounty) Deliver(ctx context.Context, purchase gate.Purchase, request api.BountyRequest) (api.Bounty, sales.Sale, error) {
	return o.Requesters.Post(ctx, purchase, request)
}

// Rejection has validators judge the delivery of a bounty, by the bounty's id.
type Rejection struct{ Requesters Requesters }

// Price is the rejection fee that was fixed when the bounty was posted.
func (o Rejection) Price(ctx context.Context, id string) (gate.Price, error) {
	fee, err := o.Requesters.RejectionFee(ctx, id)
	return gate.Price{Amount: fee, Description: "Have validators judge a delivery"}, err
}

// Deliver implements Offer.
func (o Rejection) Deliver(ctx context.Context, purchase gate.Purchase, id string) (api.Rejection, sales.Sale, error) {
	sale, err := o.Requesters.Reject(ctx, purchase, id)
	return api.Rejection{Bounty: id, Paid: purchase.Amount}, sale, err
}

// Stake adds a whole payment to its payer's stake as a validator.
type Stake struct {
	Validators interface {
		VetStake(context.Context, usdc.Amount) error
	}
}

// Price is the amount that the wallet asks to stake.
func (o Stake) Price(ctx context.Context, request api.Stake) (gate.Price, error) {
	price := gate.Price{Amount: request.Amount, Description: "Add to this wallet's stake as a validator"}
	return price, o.Validators.VetStake(ctx, request.Amount)
}

// Deliver implements Offer.
func (Stake) Deliver(_ context.Context, purchase gate.Purchase, request api.Stake) (api.Stake, sales.Sale, error) {
	return api.Stake{Amount: purchase.Amount}, bounty.Stake(purchase, request.Reads), nil
}
