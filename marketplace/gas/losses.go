package gas

import (
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

const (
	// LossWindow is the time over which losses are added up for the policy's daily bound.
	LossWindow = 24 * time.Hour
	// RecordWindow is how far back a wallet's Record goes.
	RecordWindow = 30 * 24 * time.Hour
)

// A Record is one wallet's recent transactions of one kind, by their charges.
type Record struct {
	// Paid is for those that succeeded. Unpaid is for those that failed on the chain, or still may.
	Paid, Unpaid usdc.Amount
}

// Admits reports whether the market may send one more transaction that a wallet could make fail, and so cost it the
// fee. atRisk is the charges of all wallets' transactions that failed in the LossWindow, or are still undecided.
//
// Wallets are free to make, so the bound is on all of them together. Any wallet may use its first half. The second is
// kept for wallets with a clean record, so that strangers cannot shut them out. Past the bound, a wallet goes on only
// as far as the margins that it has paid would cover its failures, which costs the market nothing.
func (c Charges) Admits(charge, atRisk usdc.Amount, wallet Record) bool {
	clean := wallet.Paid > 0 && wallet.Unpaid == 0
	return c.AdmitsAnybody(charge, atRisk) ||
		clean && atRisk+charge <= c.rules.DailyLoss ||
		wallet.Paid.Portion(c.rules.MarginBPS, wholeBPS+c.rules.MarginBPS) >= wallet.Unpaid+charge
}

// AdmitsAnybody reports whether Admits holds whatever the wallet's record.
func (c Charges) AdmitsAnybody(charge, atRisk usdc.Amount) bool {
	// While nothing is at risk, one transaction is always sent. A bound below one charge would stop the market for good.
	return charge == 0 || atRisk == 0 || atRisk+charge <= c.rules.DailyLoss/2
}
