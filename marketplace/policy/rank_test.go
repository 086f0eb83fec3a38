package policy

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRankWeightsAreSharesOfOne(t *testing.T) {
	require.NoError(t, defaultRank.Validate())
	for _, r := range []Rank{{}, {Similarity: 40, Reliability: 60}, {Similarity: 1, Reliability: 0.5, Freshness: -0.5},
		{Similarity: 1, Floor: math.NaN()}} {
		require.Error(t, r.Validate(), r)
	}
}
