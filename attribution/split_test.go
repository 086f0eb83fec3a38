package attribution

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

func TestTheReserveTakesTheRounding(t *testing.T) {
	require.Equal(t, Shares{
		Contributors: []usdc.Amount{4666, 2333}, Maintainers: []usdc.Amount{750, 750}, Infrastructure: 1000, Reserve: 502,
	}, DefaultRates.Split(10_001, []int64{2, 1}, 2))
}

func TestWithoutMaintainersContributorsTakeTheirShare(t *testing.T) {
	require.Equal(t, Shares{Contributors: []usdc.Amount{8500}, Infrastructure: 1000, Reserve: 500},
		DefaultRates.Split(10_000, []int64{7}, 0))
}

func TestRatesCannotPayOutMoreThanTheFee(t *testing.T) {
	require.NoError(t, DefaultRates.Validate())
	require.Error(t, Rates{ContributorsBPS: 9000, InfrastructureBPS: 1001}.Validate())
	require.Error(t, Rates{ContributorsBPS: 11_000, InfrastructureBPS: -1000}.Validate())
}
