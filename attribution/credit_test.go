package attribution

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestPointsAreCappedForEachKindOfLine(t *testing.T) {
	lines := []string{"route GET /goods"}
	for n := range 40 {
		for _, kind := range []string{"parameter", "auth", "binding", "error", "field", "prose"} {
			lines = append(lines, fmt.Sprint(kind, " ", n))
		}
	}
	_, delta := commit(nil, lines, 1)
	require.Equal(t, (40+5*6+2*10+3*3+30)*Point*5/4, delta)
}

func TestADeltaUnderTheThresholdEarnsNothing(t *testing.T) {
	known := []string{"route GET /goods"}
	_, two := commit(known, []string{"field /a", "field /b"}, 1)
	_, three := commit(known, []string{"field /a", "field /b", "field /c"}, 0.2)
	require.Zero(t, two)
	require.Equal(t, Delta(3150), three)
}

func TestDissimilarityIsOneMinusTheCosine(t *testing.T) {
	require.InDelta(t, 0.4, Dissimilarity([]float32{1, 0}, []float32{0.6, 0.8}), 1e-6)
	require.InDelta(t, 1, Dissimilarity([]float32{1, 0}, []float32{-1, 0}), 1e-6)
}

func TestMaintainersAreTheRecentRepairsThatLasted(t *testing.T) {
	now := time.Now()
	ago := func(version, days int) Repair {
		return Repair{Version: version, At: now.Add(-time.Duration(days) * day)}
	}
	repairs := []Repair{ago(2, 120), ago(3, 89), ago(4, 20), ago(5, 19), ago(6, 0)}
	require.Equal(t, []Repair{repairs[1], repairs[3], repairs[4]}, DefaultRules.Maintainers(repairs, now))
	require.NotContains(t, DefaultRules.Maintainers(repairs, now.Add(day)), repairs[1])
}

func TestAbsurdRulesAreRefused(t *testing.T) {
	require.NoError(t, DefaultRules.Validate())
	require.Error(t, Rules{Field: Worth{Points: -1}}.Validate())
	require.Error(t, Rules{Route: maxRule + 1}.Validate())
}
