package pricing

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

func TestPriceFollowsTheFormula(t *testing.T) {
	// 5000 + 15000 × 0.5 × (0.75 × 0.5 × 0.8) × 0.925
	price := DefaultRange.Price(Evidence{Rediscovery: 265_000, Passes: 3, DaysSincePass: 30, Reliability: 0.8, Buyers: 20})
	require.Equal(t, usdc.Amount(7081), price.Amount)
}

func TestASkillThatNeverPassedHasTheLowestPrice(t *testing.T) {
	require.Equal(t, DefaultRange.Lowest, DefaultRange.Price(Evidence{Rediscovery: MaxRediscovery, Reliability: 1}).Amount)
}

func TestRediscoveryStaysInThePapersRange(t *testing.T) {
	require.Equal(t, MinRediscovery, Estimate(Shape{}).Total)
	require.Equal(t, Rediscovery{Latency: 16_000, Compute: 4000, Tokens: 100_000, Retry: 24_000, Total: 144_000}, Estimate(Shape{Steps: 1, Inputs: 1}))
	require.Equal(t, MaxRediscovery, Estimate(Shape{Steps: 20, Inputs: 9, Login: true}).Total)
}
