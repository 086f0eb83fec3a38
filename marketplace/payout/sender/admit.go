package sender

import (
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/payout"
)

// admit picks, in order, the payouts that the hot wallet covers and that fit in what is left of the signer's daily
// limit. One that does not fit waits, and holds up none of those after it.
func admit(payouts []payable, funds payout.Funds, allowed usdc.Amount) (admitted []payable, waiting payout.Waiting) {
	available := funds.Available
	var overLimit []payable
	for _, p := range payouts {
		switch amount := p.Received(); {
		case amount > available:
			waiting.ForFunds = append(waiting.ForFunds, p.ID)
		case amount > allowed:
			overLimit = append(overLimit, p)
		default:
			admitted, available, allowed = append(admitted, p), available-amount, allowed-amount
		}
	}
	// The hot wallet must cover these too once the limit allows them, so they count in what the operator is to move.
	for _, p := range overLimit {
		if p.Received() > available {
			waiting.ForFunds = append(waiting.ForFunds, p.ID)
			continue
		}
		waiting.ForLimit, available = append(waiting.ForLimit, p.ID), available-p.Received()
	}
	waiting.Spare = available + funds.Retired
	return admitted, waiting
}
