// Package pricing estimates what a skill saves (§4.1) and prices its install
// (§5.5). It is pure, computes in decimal, and never leaves the policy's range.
package pricing

import (
	"time"

	"github.com/shopspring/decimal"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// The paper's range for the cost of one task in a browser.
const (
	MinRediscovery usdc.Amount = 100_000
	MaxRediscovery usdc.Amount = 530_000
)

// A Shape is the size of a skill's task: what an agent would have to do in a browser without the skill.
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
	timePerAction = 4 * time.Second

	latencyPerAction usdc.Amount = 4_000
	computePerAction usdc.Amount = 1_000
	tokensPerAction  usdc.Amount = 25_000
	// failurePercentPerAction adds up over a task, to at most maxFailurePercent.
	failurePercentPerAction = 5
	maxFailurePercent       = 60
	// Every task opens a page and reads the answer; a login takes two fields and a button.
	baseActions  = 2
	loginActions = 3
	// maxCount is far above any skill's steps or inputs, and keeps the sums from overflow.
	maxCount = 10_000
)

func (s Shape) actions() int64 {
	actions := int64(baseActions + min(max(s.Steps, 0), maxCount) + min(max(s.Inputs, 0), maxCount))
	if s.Login {
		actions += loginActions
	}
	return actions
}

// BrowserTime estimates how long one attempt at the task takes a browsing agent.
func (s Shape) BrowserTime() time.Duration { return time.Duration(s.actions()) * timePerAction }

// Estimate applies equation 2 to a skill's shape.
func Estimate(shape Shape) Rediscovery {
	actions := shape.actions()
	n := usdc.Amount(actions)
	r := Rediscovery{Latency: n * latencyPerAction, Compute: n * computePerAction, Tokens: n * tokensPerAction}
	attempt := r.Latency + r.Compute + r.Tokens
	failure := decimal.New(min(actions*failurePercentPerAction, maxFailurePercent), -2)
	r.Retry = usdc.Amount(decimal.NewFromInt(int64(attempt)).Mul(failure).IntPart())
	r.Total = min(max(attempt+r.Retry, MinRediscovery), MaxRediscovery)
	return r
}
