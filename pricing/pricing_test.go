package pricing

import (
	"math"
	"math/big"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

func TestPriceFollowsTheFormula(t *testing.T) {
	// 5000 + 15000 × 0.5 × (0.75 × 0.5 × 0.8) × 0.925
	price := DefaultRange.Price(Evidence{
		Rediscovery: 265_000, Passes: 3, DaysSincePass: 30, Reliability: decimal.New(8, -1), Buyers: 20,
	})
	require.Equal(t, usdc.Amount(7081), price.Amount)
}

func TestASkillThatNeverPassedHasTheLowestPrice(t *testing.T) {
	require.Equal(t, DefaultRange.Lowest, DefaultRange.Price(Evidence{Rediscovery: MaxRediscovery, Reliability: one}).Amount)
}

func TestRediscoveryStaysInThePapersRange(t *testing.T) {
	require.Equal(t, MinRediscovery, Estimate(Shape{}).Total)
	require.Equal(t, Rediscovery{Latency: 16_000, Compute: 4000, Tokens: 100_000, Retry: 24_000, Total: 144_000},
		Estimate(Shape{Steps: 1, Inputs: 1}))
	require.Equal(t, 16*time.Second, Shape{Steps: 1, Inputs: 1}.BrowserTime())
	require.Equal(t, MaxRediscovery, Estimate(Shape{Steps: math.MaxInt, Inputs: math.MaxInt, Login: true}).Total)
}

func TestAHarderTaskNeverCostsLessToRediscover(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Shape{Steps: rapid.IntRange(-2, 30).Draw(t, "steps"), Inputs: rapid.IntRange(-2, 30).Draw(t, "inputs")}
		for _, harder := range []Shape{{s.Steps + 1, s.Inputs, false}, {s.Steps, s.Inputs + 1, false}, {s.Steps, s.Inputs, true}} {
			require.GreaterOrEqual(t, Estimate(harder).Total, Estimate(s).Total)
		}
	})
}

func drawRange(t *rapid.T) Range {
	lowest := rapid.Int64Range(1, 1e6).Draw(t, "lowest")
	return Range{usdc.Amount(lowest), usdc.Amount(rapid.Int64Range(lowest, 1e6).Draw(t, "highest"))}
}

func drawEvidence(t *rapid.T) Evidence {
	return Evidence{
		Rediscovery: usdc.Amount(rapid.Int64Range(100_000, 530_000).Draw(t, "rediscovery")),
		Passes:      rapid.IntRange(0, 5000).Draw(t, "passes"), DaysSincePass: rapid.IntRange(0, 5000).Draw(t, "days"),
		Reliability: decimal.New(rapid.Int64Range(0, 1000).Draw(t, "reliability"), -3),
		Buyers:      rapid.IntRange(0, 5000).Draw(t, "buyers"),
	}
}

func TestAPriceStaysInRangeWhateverTheEvidence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := drawRange(t)
		price := r.Price(Evidence{
			Rediscovery: usdc.Amount(rapid.Int64().Draw(t, "rediscovery")), Passes: rapid.Int().Draw(t, "passes"),
			DaysSincePass: rapid.Int().Draw(t, "days"),
			Reliability:   decimal.New(rapid.Int64().Draw(t, "reliability"), -3), Buyers: rapid.Int().Draw(t, "buyers"),
		})
		require.GreaterOrEqual(t, price.Amount, r.Lowest)
		require.LessOrEqual(t, price.Amount, r.Highest)
	})
}

func TestAPriceMovesTheRightWayWithEachInput(t *testing.T) {
	for name, improve := range map[string]func(*Range, *Evidence, int){
		"rediscovery": func(_ *Range, e *Evidence, by int) { e.Rediscovery += usdc.Amount(by) },
		"passes":      func(_ *Range, e *Evidence, by int) { e.Passes += by },
		"freshness":   func(_ *Range, e *Evidence, by int) { e.DaysSincePass -= by },
		"reliability": func(_ *Range, e *Evidence, by int) { e.Reliability = e.Reliability.Add(decimal.New(int64(by), -4)) },
		"buyers":      func(_ *Range, e *Evidence, by int) { e.Buyers += by },
		"lowest":      func(r *Range, _ *Evidence, by int) { r.Lowest = min(r.Lowest+usdc.Amount(by), r.Highest) },
		"highest":     func(r *Range, _ *Evidence, by int) { r.Highest += usdc.Amount(by) },
	} {
		t.Run(name, func(t *testing.T) {
			r, e := DefaultRange, Evidence{
				Rediscovery: 265_000, Passes: 3, DaysSincePass: 30, Reliability: decimal.New(8, -1), Buyers: 20,
			}
			improve(&r, &e, 1000)
			require.Greater(t, r.Price(e).Amount, usdc.Amount(7081))
			rapid.Check(t, func(t *rapid.T) {
				r, e := drawRange(t), drawEvidence(t)
				before := r.Price(e).Amount
				improve(&r, &e, rapid.IntRange(1, 5000).Draw(t, "by"))
				require.GreaterOrEqual(t, r.Price(e).Amount, before)
			})
		})
	}
}

func TestRoundingTheFactorsMovesAPriceByAtMostOneMicroUSDC(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := drawEvidence(t)
		passes, days, buyers := int64(e.Passes), int64(e.DaysSincePass), int64(e.Buyers)
		exact := big.NewRat(15_000*int64(e.Rediscovery), 530_000)
		for _, factor := range []*big.Rat{big.NewRat(passes, passes+1), big.NewRat(30, 30+days),
			e.Reliability.Rat(), big.NewRat(buyers+17, buyers+20)} {
			exact.Mul(exact, factor)
		}
		require.InDelta(t, 5000+new(big.Int).Div(exact.Num(), exact.Denom()).Int64(), int64(DefaultRange.Price(e).Amount), 1)
	})
}
