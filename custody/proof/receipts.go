package proof

import (
	"maps"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Receipt is a wallet's own record of a payment that the market said it took.
type Receipt struct {
	ID     string
	At     time.Time
	Amount usdc.Amount
	// Transaction is empty for a purchase from the wallet's funds at the market.
	Transaction string
	// TopUp means that the payment was for the wallet's own balance.
	TopUp bool
}

// A Tally sums up a wallet's payments in the log, so that its receipts can be checked without reading old leaves again.
type Tally struct {
	// Transfers has the amount of each transaction.
	Transfers map[string]usdc.Amount `json:"transfers"`
	// Arrived is what each transaction brought the wallet, after its network charge.
	Arrived map[string]usdc.Amount `json:"arrived"`
	// Credits counts the payments that went on to the wallet's balance, by amount.
	Credits map[usdc.Amount]int `json:"credits"`
	// PaidOut and Taken are those of a Report.
	PaidOut usdc.Amount `json:"paid_out"`
	Taken   Amounts     `json:"taken"`
	// Purchases counts those from the wallet's funds, by price. Their receipts have nothing else in common with a leaf.
	Purchases map[usdc.Amount]int `json:"purchases"`
	// Excused are the ids of receipts that the book lacks. Each is disputed by one check: a caller that keeps the
	// memory of that check has accepted the loss.
	Excused map[string]bool `json:"excused"`
}

func (t Tally) clone() Tally {
	clone := Tally{
		Transfers: map[string]usdc.Amount{}, Arrived: map[string]usdc.Amount{}, Credits: map[usdc.Amount]int{},
		PaidOut: t.PaidOut, Taken: t.Taken.Plus(nil), Purchases: map[usdc.Amount]int{}, Excused: map[string]bool{},
	}
	maps.Copy(clone.Arrived, t.Arrived)
	maps.Copy(clone.Credits, t.Credits)
	maps.Copy(clone.Transfers, t.Transfers)
	maps.Copy(clone.Purchases, t.Purchases)
	maps.Copy(clone.Excused, t.Excused)
	return clone
}

func (t *Tally) add(side Side) {
	if side.Transaction != "" {
		t.Transfers[side.Transaction] = side.Paid
		t.Arrived[side.Transaction] = side.Changes[undelivered]
	}
	if draws[side.Kind] == (draw{undelivered, Balance}) {
		t.Credits[-side.Changes[undelivered]]++
	}
	if side.Kind == payoutRequest || side.Kind == payoutReturn {
		t.PaidOut += side.lost()
	} else if taken := side.Paid + side.lost() - side.Spent; taken > 0 {
		t.Taken[side.Kind] += taken
	}
	if side.Spent > 0 {
		t.Purchases[side.Spent]++
	}
}

// take reports whether the tally has r's payment, which then matches no other receipt.
func (t Tally) take(r Receipt) bool {
	if r.Transaction != "" {
		return t.Transfers[r.Transaction] == r.Amount
	}
	if t.Purchases[r.Amount] == 0 {
		return false
	}
	t.Purchases[r.Amount]--
	return true
}

// takeCredit reports whether the balance got what r's transaction brought. That credit then matches no other receipt.
func (t Tally) takeCredit(r Receipt) bool {
	arrived, known := t.Arrived[r.Transaction]
	if !known {
		// The memory is from a check that kept no credits.
		return true
	}
	if arrived <= 0 || t.Credits[arrived] == 0 {
		return false
	}
	t.Credits[arrived]--
	return true
}

// checkReceipts looks for each receipt in booked. If booked is partial, the newest entries are not in it.
func (v *Verifier) checkReceipts(booked Tally, receipts []Receipt, partial bool, now time.Time) {
	excused := v.memory.Tally.Excused
	oldestFirst := slices.SortedFunc(slices.Values(receipts), func(a, b Receipt) int { return a.At.Compare(b.At) })
	for _, r := range oldestFirst {
		if excused[r.ID] {
			continue
		}
		switch found := booked.take(r); {
		case found && (!r.TopUp || booked.takeCredit(r)):
			v.report.Receipts++
		case found && !partial:
			v.dispute("the top-up of %s on %s, which has the receipt %s, never reached the balance", r.Amount, day(r.At), r.ID)
			excused[r.ID] = true
		case !partial:
			v.dispute("the book lacks the payment of %s on %s, which has the receipt %s", r.Amount, day(r.At), r.ID)
			excused[r.ID] = true
		case now.Sub(r.At) > MaxDelay:
			v.report.Stalled = "a payment of " + day(r.At) + " is not in it yet"
		}
	}
	for price, count := range booked.Purchases {
		v.report.Unreceipted += price * usdc.Amount(count)
	}
}
