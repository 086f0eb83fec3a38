package marketplace_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestAReplicaRefusesAKeyThatIsNotTheTreasurys(t *testing.T) {
	t.Parallel()
	config := testmarket.New(t).Config
	config.TreasuryKey = solana.NewKey()
	_, err := marketplace.New(t.Context(), config)
	require.ErrorContains(t, err, "but its key is that of "+config.TreasuryKey.Address().String())
}
