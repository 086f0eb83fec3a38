package attribution

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// The command line is read after this, so it can give another seed.
func init() {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500"),
		flag.Set("rapid.nofailfile", "true")); err != nil {
		log.Fatal(err)
	}
}

var (
	anyRates = rapid.Custom(func(t *rapid.T) (r Rates) {
		r.ContributorsBPS = rapid.Int64Range(0, wholeBPS).Draw(t, "contributors")
		r.MaintainersBPS = rapid.Int64Range(0, wholeBPS-r.ContributorsBPS).Draw(t, "maintainers")
		r.InfrastructureBPS = rapid.Int64Range(0, wholeBPS-r.ContributorsBPS-r.MaintainersBPS).Draw(t, "infrastructure")
		return r
	})
	anyFee    = rapid.Map(rapid.Int64Range(0, 1e12), func(n int64) usdc.Amount { return usdc.Amount(n) })
	anyDeltas = rapid.SliceOfN(rapid.Int64Range(1, 1e9), 1, 30)
	anyLines  = rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) string {
		kind := rapid.SampledFrom([]string{"parameter", "auth", "binding", "error", "field", "field", "field"}).Draw(t, "kind")
		return fmt.Sprint(kind, " ", rapid.IntRange(0, 60).Draw(t, "name"))
	}), 0, 80, rapid.ID)
)

func TestSharesSumToTheFee(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fee, deltas := anyFee.Draw(t, "fee"), anyDeltas.Draw(t, "deltas")
		s := anyRates.Draw(t, "rates").Split(fee, deltas, rapid.IntRange(0, 9).Draw(t, "maintainers"))
		for _, share := range slices.Concat(s.Contributors, s.Maintainers, []usdc.Amount{s.Infrastructure, s.Reserve}) {
			require.GreaterOrEqual(t, share, usdc.Amount(0))
			fee -= share
		}
		require.Zero(t, fee)
	})
}

func TestADeltaSpreadOverWalletsEarnsNoMore(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rates, fee, others, parts := anyRates.Draw(t, "rates"), anyFee.Draw(t, "fee"), anyDeltas.Draw(t,
			"others"), anyDeltas.Draw(t, "parts")
		var whole int64
		var spread usdc.Amount
		for i, part := range parts {
			whole, spread = whole+part, spread+rates.Split(fee, slices.Concat(parts, others), 0).Contributors[i]
		}
		require.LessOrEqual(t, spread, rates.Split(fee, append([]int64{whole}, others...), 0).Contributors[0])
	})
}

// commit credits lines on a route whose earlier credits are known.
func commit(known, lines []string, dissimilarity float64) ([]string, Delta) {
	var total Delta
	for _, credit := range DefaultRules.Credit(known,
		slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, lines)))), dissimilarity) {
		known, total = append(slices.Clip(known), credit.Line), total+credit.Delta
	}
	return slices.Sorted(slices.Values(known)), total
}

func TestAChangeSplitOverCommitsGainsAtMostAQuarter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		known, _ := commit(nil, anyLines.Draw(t, "known"), 1)
		change := anyLines.Draw(t, "change")
		_, whole := commit(known, change, 0)
		var split Delta
		for part := range slices.Chunk(change, rapid.IntRange(1, 10).Draw(t, "lines in a commit")) {
			var delta Delta
			known, delta = commit(known, part, rapid.Float64Range(-1, 2).Draw(t, "dissimilarity"))
			split += delta
		}
		require.LessOrEqual(t, split, whole+whole/4)
	})
}

func TestALineEarnsOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := anyLines.Draw(t, "lines")
		known, _ := commit(nil, lines, 1)
		_, again := commit(known, rapid.Permutation(lines).Draw(t, "order"), 1)
		require.Zero(t, again)
	})
}

func TestADiffIsExactlyWhatChanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := slices.Sorted(slices.Values(anyLines.Draw(t,
			"before"))), slices.Sorted(slices.Values(anyLines.Draw(t, "after")))
		var want []Change
		for _, line := range slices.Concat(before, after) {
			if added := slices.Contains(after, line); added != slices.Contains(before, line) {
				want = append(want, Change{line, added})
			}
		}
		require.ElementsMatch(t, want, Diff(before, after))
	})
}
