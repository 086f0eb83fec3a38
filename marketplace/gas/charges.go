package gas

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const wholeBPS = 10_000

// openingShareBPS is the largest share of an automatic payout that opening its payee's account may take. It is more
// than a payout's own charge may, since it is paid once, and most of it is rent, which the payee can get back.
const openingShareBPS = 2_500

// Charges are what a network's transactions cost their users at one moment. They are a pure function of a price and
// a policy.
type Charges struct {
	// Coin is the price in force, which is not the stated one if that is Stale.
	Coin  usdc.Amount
	Stale bool
	Fees  chain.Fees

	rules   policy.Gas
	payouts policy.Payouts
}

// ChargesAt returns the charges under a price and a policy.
func ChargesAt(price Price, fees chain.Fees, rules policy.Policy, now time.Time) Charges {
	coin, stale := price.InForce(rules.Gas, now)
	return Charges{Coin: coin, Stale: stale, Fees: fees, rules: rules.Gas, payouts: rules.Payouts}
}

func ceiling(rules policy.Gas, network string) usdc.Amount {
	family, err := chain.FamilyOf(network)
	if err != nil {
		return policy.MaxCoinPrice
	}
	return rules.Ceiling(family)
}

// For is the charge for a cost in native units: the cost and the margin, rounded up.
func (c Charges) For(nativeUnits int64) usdc.Amount {
	worth := decimal.NewFromInt(nativeUnits).Mul(decimal.NewFromInt(int64(c.Coin)))
	charge, remainder := worth.Mul(decimal.NewFromInt(wholeBPS+c.rules.MarginBPS)).
		QuoRem(decimal.NewFromInt(c.Fees.PerCoin).Mul(decimal.NewFromInt(wholeBPS)), 0)
	return usdc.Amount(charge.IntPart() + int64(remainder.Sign()))
}

// Payment is the charge for paying by transfer.
func (c Charges) Payment() usdc.Amount { return c.For(c.Fees.Payment) }

// Payout is the charge for paying out amount to an account that exists. It covers a transaction of the payout's own,
// since no other payout may be there to share one.
func (c Charges) Payout(amount usdc.Amount) usdc.Amount {
	if amount < c.payouts.Minimum {
		return max(c.For(c.Fees.Payout), c.payouts.SmallCharge)
	}
	return c.For(c.Fees.Payout)
}

// PayoutWhenSent is the charge of a payout that was requested at an earlier price. That charge stands while it covers
// the fee, which is what its margin is for. A payout that was promised no charge, such as the operator's, has none.
func (c Charges) PayoutWhenSent(requested usdc.Amount) usdc.Amount {
	atCost := c
	atCost.rules.MarginBPS = 0
	if requested == 0 || requested >= atCost.For(c.Fees.Payout) {
		return requested
	}
	return c.For(c.Fees.Payout)
}

// PayoutFrom is the least amount of earnings that is paid out automatically, to a wallet whose account costs opening
// to open. That is zero for a wallet that has one.
func (c Charges) PayoutFrom(opening usdc.Amount) usdc.Amount {
	charge := c.For(c.Fees.Payout)
	return max(1, c.payouts.Minimum, wholeOf(charge, c.rules.PayoutShareBPS), wholeOf(opening, openingShareBPS))
}

// MostForAutomatic is the most that an automatic payout of amount may be charged, should its payee's account need opening.
func (c Charges) MostForAutomatic(amount usdc.Amount) usdc.Amount {
	return c.Payout(amount) + amount.Portion(openingShareBPS, wholeBPS)
}

// wholeOf is the least amount of which part is at most shareBPS.
func wholeOf(part usdc.Amount, shareBPS int64) usdc.Amount {
	return (part*wholeBPS + usdc.Amount(shareBPS) - 1) / usdc.Amount(shareBPS)
}
