package pricing

import (
	"github.com/shopspring/decimal"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Range bounds the price of an install.
type Range struct {
	Lowest  usdc.Amount `json:"lowest"`
	Highest usdc.Amount `json:"highest"`
}

// DefaultRange is the range that the paper gives.
var DefaultRange = Range{Lowest: 5_000, Highest: 20_000}

// Evidence is what the market knows of a skill.
type Evidence struct {
	Rediscovery usdc.Amount `json:"rediscovery"`
	// Passes counts the market's successful verifications.
	Passes        int `json:"passes"`
	DaysSincePass int `json:"days_since_pass"`
	// Reliability is from 0 to 1.
	Reliability decimal.Decimal `json:"reliability"`
	// Buyers counts distinct wallets in the last 30 days.
	Buyers int `json:"buyers"`
}

// A Price is an amount with the factors that gave it, each from 0 to 1.
type Price struct {
	Amount      usdc.Amount     `json:"amount"`
	Range       Range           `json:"range"`
	Saving      decimal.Decimal `json:"saving"`
	Confidence  decimal.Decimal `json:"confidence"`
	Freshness   decimal.Decimal `json:"freshness"`
	Reliability decimal.Decimal `json:"reliability"`
	Demand      decimal.Decimal `json:"demand"`
	Evidence    Evidence        `json:"evidence"`
}

const (
	// factorPlaces rounds the factors, so that a reader can multiply the published ones and get the same price.
	factorPlaces = 6
	// Freshness halves in the first 30 days after a pass (§6.3).
	halfFreshDays = 30
	// halfDemandBuyers is the number of buyers at which the demand factor is halfway from its least to 1.
	halfDemandBuyers = 20
)

var (
	one         = decimal.NewFromInt(1)
	leastDemand = decimal.New(85, -2)
)

// Price is the lowest price, plus the rest of the range times all five factors, rounded down.
func (r Range) Price(e Evidence) Price {
	passes, days, buyers := count(e.Passes), count(e.DaysSincePass), count(e.Buyers)
	saved := min(max(e.Rediscovery, MinRediscovery), MaxRediscovery)
	p := Price{
		Range:       r,
		Saving:      count(saved).DivRound(count(MaxRediscovery), factorPlaces),
		Confidence:  passes.DivRound(passes.Add(one), factorPlaces),
		Freshness:   count(halfFreshDays).DivRound(days.Add(count(halfFreshDays)), factorPlaces),
		Reliability: decimal.Min(decimal.Max(e.Reliability, decimal.Zero), one).Round(factorPlaces),
		Demand:      leastDemand.Add(one.Sub(leastDemand).Mul(buyers).DivRound(buyers.Add(count(halfDemandBuyers)), factorPlaces)),
		Evidence:    e,
	}
	premium := count(r.Highest - r.Lowest).Mul(p.Saving).Mul(p.Confidence).Mul(p.Freshness).Mul(p.Reliability).Mul(p.Demand)
	p.Amount = r.Lowest + usdc.Amount(premium.IntPart())
	return p
}

func count[N ~int | ~int64](n N) decimal.Decimal { return decimal.NewFromInt(int64(max(n, 0))) }
