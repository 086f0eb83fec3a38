package trust

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
)

func TestAMarketThatLosesItsNetworkKeepsItsCatalogue(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var ids []string
	for i := range 2 * unreachableLimit {
		ids = append(ids, w.list(fmt.Sprintf("https://shop%d.example", i), 1)...)
	}
	online := false
	replica := w.replica(func(_ context.Context, s *skill.Skill) verify.Verdict {
		if online && s.ID != ids[0] {
			return passed
		}
		return verify.Verdict{Status: verify.Failed, Code: replay.CodeUnreachable}
	})
	sweep := func(times int) {
		for range times {
			require.NoError(t, replica.Sweep(t.Context()))
			w.wait(day / 4)
		}
	}
	sweep(8)
	require.True(t, replica.CutOff())
	for _, id := range ids {
		require.Equal(t, api.SkillActive, w.health(id).State)
	}

	online = true
	sweep(8)
	require.False(t, replica.CutOff())
	require.Equal(t, api.SkillDisabled, w.health(ids[0]).State, "one site that is gone still counts")
}
