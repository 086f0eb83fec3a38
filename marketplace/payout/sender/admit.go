package sender

import (
	"context"
	"errors"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/marketplace/payout"
)

// returnOversized gives back the payouts that no wait would let through, because a limit was lowered after they were
// requested, and returns the others. A limit of zero is an operator's brake, and under it all payouts wait.
func (s *Sender) returnOversized(ctx context.Context, payouts []payable, limits custody.Limits) (kept []payable, err error) {
	largest := limits.LargestPayout()
	for _, p := range payouts {
		if largest == 0 || p.Received() <= largest {
			kept = append(kept, p)
			continue
		}
		err = errors.Join(err, s.Queue.Return(ctx, p.ID, "one payout may be at most "+largest.String()+": withdraw it in parts"))
	}
	return kept, err
}

// admit picks, in order, the payouts that the hot wallet covers and that fit in what is left of the signer's daily
// limit. One that does not fit waits, and holds up none of those after it until it is overdue.
func admit(payouts []payable, funds payout.Funds, allowance custody.Allowance) (admitted []payable, waiting payout.Waiting) {
	available, allowed := funds.Available, allowance.Left
	var overLimit []payable
	for _, p := range payouts {
		switch amount := p.Received(); {
		case amount > available:
			waiting.ForFunds = append(waiting.ForFunds, p.ID)
		case amount > min(allowed, allowance.Limits.PerPayout):
			overLimit = append(overLimit, p)
			if p.Overdue {
				// The room is saved up for it. Otherwise smaller payouts could take each bit as it comes back, for ever.
				allowed = 0
			}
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
