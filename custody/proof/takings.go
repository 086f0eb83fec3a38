package proof

import (
	"maps"
	"slices"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// The accounts that a wallet cannot spend from.
const (
	held        = "held"
	undelivered = "escrow:payments"
	escrow      = "escrow:bounties"
	stakes      = "stakes"
)

const (
	payoutRequest = "payout-request"
	payoutReturn  = "payout-return"
)

// A draw is how one kind of entry may lower an account that the wallet cannot spend from.
type draw struct {
	from string
	// to, if set, is the wallet's own account that must get the money.
	to string
}

// draws has every kind that may do so.
var draws = map[string]draw{
	"top-up":           {undelivered, Balance},
	"credited-payment": {undelivered, Balance},
	"bounty":           {undelivered, escrow},
	"rejection":        {undelivered, escrow},
	"stake":            {undelivered, stakes},
	"release":          {held, Earnings},
	"unstake":          {stakes, Balance},
	"search":           {from: undelivered},
	"install":          {from: undelivered},
	"site-fee":         {from: undelivered},
	"refund":           {from: held},
	"bounty-payment":   {from: escrow},
	"bounty-refund":    {from: escrow},
	"slash":            {from: stakes},
}

// lost is how much less the wallet has after the entry, in all its accounts together.
func (s Side) lost() (lost usdc.Amount) {
	for _, change := range s.Changes {
		lost -= change
	}
	return lost
}

// checkTaking disputes an entry that takes what its kind may not. That includes a loss that an admin has charged to
// the wallet, which its owner should hear of.
func (v *Verifier) checkTaking(side Side) {
	taken := -side.Changes[Balance] - side.Changes[Earnings] - side.Spent
	if taken > 0 && side.Kind != payoutRequest {
		v.dispute("an entry of the kind %.40q took %s from this wallet on %s, and is no purchase or payout",
			side.Kind, taken, day(side.BookedAt))
	}
	allowed, known := draws[side.Kind]
	for _, account := range slices.Sorted(maps.Keys(side.Changes)) {
		taken := -side.Changes[account]
		switch {
		case taken <= 0 || account == Balance || account == Earnings:
		case !known || account != allowed.from:
			v.dispute("an entry of the kind %.40q took %s from this wallet's %.40q on %s, which that kind may not do",
				side.Kind, taken, account, day(side.BookedAt))
		case allowed.to != "" && side.Changes[allowed.to] < taken:
			v.dispute("an entry of the kind %.40q took %s from this wallet's %q on %s, and did not add it to its %q",
				side.Kind, taken, account, day(side.BookedAt), allowed.to)
		}
	}
}
