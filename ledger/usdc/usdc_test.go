package usdc

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestParseIsExact(t *testing.T) {
	for text, want := range map[string]Amount{
		"1": Dollar, "$0.25": 25 * Cent, ".001": 1000, "0.000001": 1, "2.": 2 * Dollar, "0.29": 290_000, "1.0000000": Dollar,
	} {
		got, err := Parse(text)
		require.NoError(t, err, text)
		require.Equal(t, want, got, text)
	}
}

func TestParseRefusesWhatItWouldHaveToGuess(t *testing.T) {
	for _, text := range []string{"", "$", ".", "1,50", "1,000", "-1", "1e3", "0.0000001", "9999999999999", "ten"} {
		_, err := Parse(text)
		require.Error(t, err, text)
	}
}

func TestAmountsUnderACentStayReadable(t *testing.T) {
	for amount, want := range map[Amount]string{0: "$0.00", 1: "$0.000001", 1200: "$0.0012", 1_500_000: "$1.50", -1000: "-$0.001"} {
		require.Equal(t, want, amount.String())
	}
}

func TestPortionRoundsDownWithoutOverflow(t *testing.T) {
	require.Equal(t, Amount(3), Amount(10).Portion(1, 3))
	require.Equal(t, Amount(math.MaxInt64/2), Amount(math.MaxInt64).Portion(5000, 10_000))
	require.Panics(t, func() { Dollar.Portion(2, 1) })
}
