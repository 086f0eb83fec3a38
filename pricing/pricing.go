// Package pricing estimates what a skill saves (§4.1) and prices its install
// (§5.5). It is pure, computes in decimal, and never leaves the policy's range.
package pricing

import (
	"github.com/shopspring/decimal"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// The paper's range for the cost of one task in a browser.
const (
	MinRediscovery usdc.Amount = 100_000
	MaxRediscovery usdc.Amount = 530_000
)

// A Shape is what a browser would have to go through to find a skill again.
type Shape struct {
	Steps  int
	Inputs int
	Login  bool
}

// Rediscovery holds the terms of equation 2.
type Rediscovery struct {
	Latency usdc.Amount `json:"latency"`
	Compute usdc.Amount `json:"compute"`
	Tokens  usdc.Amount `json:"tokens"`
	// Retry is the chance of failing times the cost of trying again.
	Retry usdc.Amount `json:"retry"`
	// Total is their sum, kept within the paper's range.
	Total usdc.Amount `json:"total"`
}

// What one action of a browsing agent is taken to cost: about four seconds,
// and a model's reading of one page.
const (
	latencyPerAction usdc.Amount = 4_000
	computePerAction usdc.Amount = 1_000
	tokensPerAction  usdc.Amount = 25_000
	// failurePercentPerAction adds up over a task, to at most maxFailurePercent.
	failurePercentPerAction = 5
	maxFailurePercent       = 60
	// Every task opens a page and reads the answer; a login takes two fields and a button.
	baseActions  = 2
	loginActions = 3
)

// Estimate applies equation 2 to a skill's shape.
func Estimate(shape Shape) Rediscovery {
	actions := int64(baseActions + max(shape.Steps, 0) + max(shape.Inputs, 0))
	if shape.Login {
		actions += loginActions
	}
	n := usdc.Amount(actions)
	r := Rediscovery{Latency: n * latencyPerAction, Compute: n * computePerAction, Tokens: n * tokensPerAction}
	attempt := r.Latency + r.Compute + r.Tokens
	r.Retry = attempt.Portion(min(actions*failurePercentPerAction, maxFailurePercent), 100)
	r.Total = min(max(attempt+r.Retry, MinRediscovery), MaxRediscovery)
	return r
}

// A Range bounds the price of an install.
type Range struct {
	Lowest  usdc.Amount `json:"lowest"`
	Highest usdc.Amount `json:"highest"`
}

// DefaultRange is the paper's.
var DefaultRange = Range{Lowest: 5_000, Highest: 20_000}

// Evidence is what the market knows of a skill.
type Evidence struct {
	Rediscovery usdc.Amount
	// Passes counts the market's successful verifications.
	Passes        int
	DaysSincePass float64
	// Reliability is from 0 to 1.
	Reliability float64
	// Buyers counts distinct wallets in the last 30 days.
	Buyers int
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
}

// factorPlaces keeps factors short enough for a reader to multiply them again.
const factorPlaces = 6

// Price is the lowest price, plus the rest of the range times all five factors, rounded down.
func (r Range) Price(e Evidence) Price {
	ratio := func(part, whole float64) decimal.Decimal {
		return decimal.NewFromFloat(part).DivRound(decimal.NewFromFloat(whole), factorPlaces)
	}
	passes, buyers := float64(max(e.Passes, 0)), float64(max(e.Buyers, 0))
	p := Price{
		Range:       r,
		Saving:      ratio(float64(min(max(e.Rediscovery, MinRediscovery), MaxRediscovery)), float64(MaxRediscovery)),
		Confidence:  ratio(passes, passes+1),
		Freshness:   ratio(Freshness(e.DaysSincePass), 1),
		Reliability: ratio(min(max(e.Reliability, 0), 1), 1),
		Demand:      decimal.New(85, -2).Add(ratio(15*buyers, 100*(buyers+20))),
	}
	premium := decimal.NewFromInt(int64(r.Highest - r.Lowest)).Mul(p.Saving).Mul(p.Confidence).Mul(p.Freshness).Mul(p.Reliability).Mul(p.Demand)
	p.Amount = r.Lowest + usdc.Amount(premium.IntPart())
	return p
}

// Freshness halves in the first 30 days after a pass (§6.3).
func Freshness(days float64) float64 { return 1 / (1 + max(days, 0)/30) }
