package bounties

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
)

func TestEveryBreakStillFitsTheSource(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(breaks)) {
		_, err := rig.Apply("../../..", breaks[name])
		require.NoError(t, err, name)
	}
}

func TestOnlyHoldsOfOneSiteAtOneTimeOverlap(t *testing.T) {
	at := func(site string, from, to int64) hold { return hold{site, time.Unix(from, 0), time.Unix(to, 0)} }
	require.Zero(t, overlaps([]hold{at("a", 0, 5), at("a", 5, 9), at("b", 2, 7), at("a", 4, 3)}))
	require.Equal(t, 2, overlaps([]hold{at("a", 0, 5), at("a", 5, 9), at("a", 4, 6)}))
}
