package signerd

import (
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	day = 24 * time.Hour
	// period is how finely the times of landed batches are kept, which bounds the state's size. They are rounded up,
	// so a batch may count for that much longer than a day, and never for less.
	period = 5 * time.Minute
)

// spending is what counts against one treasury's daily limit.
type spending struct {
	// Open batches have no known outcome. They count however old they are, since a halted chain may yet take them.
	Open []signedBatch `json:"open,omitempty"`
	// Landed has the total for each period.
	Landed []landedTotal `json:"landed,omitempty"`
}

type signedBatch struct {
	At     time.Time   `json:"at"`
	Amount usdc.Amount `json:"amount"`
	// Draft has no transfers and no signature: it is only what finds the batch on the chain.
	Draft chain.Draft `json:"draft"`
}

type landedTotal struct {
	Until  time.Time   `json:"until"`
	Amount usdc.Amount `json:"amount"`
}

func (s spending) allowance(limits custody.Limits, now time.Time) custody.Allowance {
	var used usdc.Amount
	for _, batch := range s.Open {
		used += batch.Amount
	}
	for _, total := range s.Landed {
		if total.Until.After(now) {
			used += total.Amount
		}
	}
	return custody.Allowance{Limits: limits, Used: used, Left: max(limits.PerDay-used, 0)}
}

// admit returns the total of the transfers, or the limit's refusal. Their amounts must be positive.
func admit(allowance custody.Allowance, transfers []chain.Transfer) (total usdc.Amount, _ error) {
	limits := allowance.Limits
	for _, transfer := range transfers {
		if transfer.Amount > limits.PerPayout {
			return 0, &custody.RefusalError{
				Code: custody.OverPayoutLimit, Limit: limits.PerPayout, Left: min(limits.PerPayout, allowance.Left),
				Message: "the signer's limit for one payout is " + limits.PerPayout.String() +
					", and this one is " + transfer.Amount.String(),
			}
		}
	}
	for _, transfer := range transfers {
		// Compared before it is added, so that the total cannot overflow.
		if transfer.Amount > allowance.Left-total {
			return 0, &custody.RefusalError{
				Code: custody.OverDailyLimit, Limit: limits.PerDay, Left: allowance.Left,
				Message: "the signer's limit for 24 hours is " + limits.PerDay.String() +
					", of which " + allowance.Left.String() + " is left",
			}
		}
		total += transfer.Amount
	}
	return total, nil
}

// settle closes the open batches whose outcome is known. landed has those outcomes, by message hash.
func (s spending) settle(landed map[string]bool, now time.Time) (after spending) {
	after.Landed = slices.Clone(s.Landed)
	for _, batch := range s.Open {
		switch paid, known := landed[batch.Draft.MessageHash]; {
		case !known:
			after.Open = append(after.Open, batch)
		case paid:
			until := batch.At.Truncate(period).Add(period + day)
			at := slices.IndexFunc(after.Landed, func(total landedTotal) bool { return total.Until.Equal(until) })
			if at < 0 {
				at, after.Landed = len(after.Landed), append(after.Landed, landedTotal{Until: until})
			}
			after.Landed[at].Amount += batch.Amount
		}
	}
	after.Landed = slices.DeleteFunc(after.Landed, func(total landedTotal) bool { return !total.Until.After(now) })
	return after
}
