package accounts

import "strings"

// A Cause is an event that happens to its subject at most once, such as the refund of a purchase. Cause and subject
// make an entry's key, as in "refund:ID", so the ledger refuses to book the event twice.
type Cause string

// What happens to a purchase, by its id.
const (
	Payment Cause = "payment"
	// Purchase is the cause of both a sale and a credit, so one payment cannot end in both.
	Purchase Cause = "purchase"
	Release  Cause = "release"
	Refund   Cause = "refund"
)

// What happens to a payout, by its id.
const (
	Payout       Cause = "payout"
	PayoutReturn Cause = "payout-return"
)

// What happens to a transaction on the chain, by its signature.
const (
	Batch   Cause = "batch"
	Deposit Cause = "deposit"
	// Stray is an admin's booking of a deposit or a loss.
	Stray Cause = "stray"
	// ColdTransfer is a sweep or a refill.
	ColdTransfer Cause = "cold"
)

// What happens to bounties and stakes.
const (
	// BountyClose empties a bounty's escrow, whether the worker is paid or the requester refunded.
	BountyClose Cause = "bounty"
	Slash       Cause = "slash"
	Unstake     Cause = "unstake"
)

// Causes is a list of the causes for one kind of subject.
type Causes []Cause

// Each list is in the order in which its causes happen.
var (
	OfPurchase    = Causes{Payment, Purchase, Release, Refund}
	OfPayout      = Causes{Payout, PayoutReturn}
	OfTransaction = Causes{Batch, Deposit, Stray, ColdTransfer}
)

// Prefix starts every key of the cause.
func (c Cause) Prefix() string { return string(c) + ":" }

// Key names the entry for subject.
func (c Cause) Key(subject string) string { return c.Prefix() + subject }

// CauseOf is the inverse of Key.
func CauseOf(key string) (_ Cause, subject string) {
	cause, subject, _ := strings.Cut(key, ":")
	return Cause(cause), subject
}

// Keys name the entries that subject may have in the book.
func (causes Causes) Keys(subject string) []string {
	keys := make([]string, len(causes))
	for i, cause := range causes {
		keys[i] = cause.Key(subject)
	}
	return keys
}
