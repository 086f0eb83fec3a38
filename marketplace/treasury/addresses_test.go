package treasury_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
)

func TestSplitLosesNothingAndLeavesNoOppositeSigns(t *testing.T) {
	for hot := usdc.Amount(-3); hot <= 3; hot++ {
		for cold := usdc.Amount(-3); cold <= 3; cold++ {
			effect := treasury.Effect{Hot: hot, Cold: cold}
			toCold, outside := effect.Split()
			require.Equal(t, hot, outside.Hot-toCold)
			require.Equal(t, cold, outside.Cold+toCold)
			require.GreaterOrEqual(t, outside.Hot*outside.Cold, usdc.Amount(0), effect)
			require.Equal(t, hot*cold < 0, toCold != 0, effect)
		}
	}
}
