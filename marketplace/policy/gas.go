package policy

import (
	"errors"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Gas says how the cost of a transaction becomes a charge, and how much may be lost on transactions that fail.
type Gas struct {
	// MarginBPS is added to each cost. It covers a rise of the coin between two prices.
	MarginBPS int64 `json:"margin_bps"`
	// MaxAgeSeconds is how long a gas price holds. After that, charges use the ceiling, unless the price was higher.
	MaxAgeSeconds int64       `json:"max_age_seconds"`
	SolanaCeiling usdc.Amount `json:"solana_ceiling"`
	// PayoutShareBPS is the largest share of an automatic payout that its charge may take.
	PayoutShareBPS int64 `json:"payout_share_bps"`
	// DailyLoss bounds what failed payments may cost in any 24 hours. Failed payouts have the same bound, apart.
	DailyLoss usdc.Amount `json:"daily_loss"`
}

var defaultGas = Gas{
	MarginBPS: 2_500, MaxAgeSeconds: 24 * 60 * 60, SolanaCeiling: 1000 * usdc.Dollar, PayoutShareBPS: 200,
	DailyLoss: 5 * usdc.Dollar,
}

// MaxCoinPrice is far above the price of any coin, and keeps the arithmetic of charges from overflowing.
const MaxCoinPrice = 1_000_000 * usdc.Dollar

// Validate returns an error that names each setting out of range.
func (g Gas) Validate() error {
	return errors.Join(
		within("gas.margin_bps", g.MarginBPS, 0, 10_000),
		within("gas.max_age_seconds", g.MaxAgeSeconds, 1, yearSeconds),
		within("gas.solana_ceiling", g.SolanaCeiling, usdc.Dollar, MaxCoinPrice),
		within("gas.payout_share_bps", g.PayoutShareBPS, 1, 5_000),
		within("gas.daily_loss", g.DailyLoss, usdc.Cent, 1000*usdc.Dollar),
	)
}

// MaxAge is MaxAgeSeconds as a duration.
func (g Gas) MaxAge() time.Duration { return time.Duration(g.MaxAgeSeconds) * time.Second }

// Ceiling is the price to assume for a family's coin when its real price is unknown.
func (g Gas) Ceiling(family chain.Family) usdc.Amount {
	if family == chain.Solana {
		return g.SolanaCeiling
	}
	return MaxCoinPrice
}
