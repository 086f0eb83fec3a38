package gate

import (
	"errors"
	"fmt"
	"strconv"

	x402 "github.com/x402-foundation/x402/go/v2"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/wire"
)

// A NetworkCharge is what a buyer who pays by transfer adds to a price, for the fee that the seller pays the network.
type NetworkCharge struct {
	Amount usdc.Amount
	// MaxFee is the fee that Amount covers, in native units. The payer chooses its transaction's fee, so the gate
	// refuses a payment whose fee is higher.
	MaxFee int64
}

// ErrTransfersLimited is what a store's Claim returns when it will not risk a fee on this payer now.
var ErrTransfersLimited error = askToPay(TransfersLimited, "Too many payments have failed on the chain in the last day, "+
	"so this wallet's transfer was not sent, and nothing was charged. Pay from a balance, or try again later.")

// Bought is the payment without its network charge: what the request itself was sold for.
func (p Payment) Bought() Purchase {
	return Purchase{ID: p.ID, Payer: p.Payer, Amount: p.Amount - p.Charge}
}

// net is the price without its network charge.
func (p Price) net() usdc.Amount {
	if p.ChargeIncluded {
		return p.Amount - p.Charge.Amount
	}
	return p.Amount
}

// transferred is what a transfer for q must move.
func (q quote) transferred() usdc.Amount { return q.Amount + q.charge.Amount }

// explainCharge is a sentence for people, or nothing if q has no charge.
func (q quote) explainCharge() string {
	if q.charge.Amount == 0 {
		return ""
	}
	return fmt.Sprintf(" A transfer is %s: %s, and a network charge of %s.", q.transferred(), q.Amount, q.charge.Amount)
}

// terms say how to pay q by transfer. If it has a network charge, they show the price and the charge apart.
func (g *Gate) terms(q quote) x402.PaymentRequirements {
	transfer := g.acceptor.Terms(g.describe(q))
	if q.charge.Amount > 0 {
		transfer.Extra[wire.PriceField] = strconv.FormatInt(int64(q.Amount), 10)
		transfer.Extra[wire.ChargeField] = strconv.FormatInt(int64(q.charge.Amount), 10)
	}
	return transfer
}

// checkCharge takes the result of reading a payment for q, and refuses a fee that q's charge does not cover.
func (q quote) checkCharge(authorization chain.Authorization, err error) error {
	if q.charge.Amount == 0 {
		return err
	}
	if rejection, ok := errors.AsType[*chain.RejectionError](err); ok && rejection.Defect == chain.Underpaid {
		return chain.Reject(chain.Underpaid, "Nothing was charged. Pay the network charge too, or top up and pay from the balance.")
	}
	if err == nil && authorization.Claim().Fee > q.charge.MaxFee {
		return chain.Reject(chain.Malformed, "The transaction's fee is %d, and the quote covers %d: offer a lower priority fee.",
			authorization.Claim().Fee, q.charge.MaxFee)
	}
	return err
}
