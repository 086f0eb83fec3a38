package buy_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/buy"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

func TestASkillInALaterFormatIsNotPaidFor(t *testing.T) {
	m := testmarket.New(t)
	buyer, listing := m.Buyer(usdc.Dollar), m.List(m.Buyer(0), "Find stock by name")
	listing.Format = "wayfare/v3"
	_, paid, err := buy.New(nil, nil, nil).Acquire(t.Context(), buyer.Client, api.Result{Listing: listing}, api.AnyPrice)
	require.ErrorIs(t, err, skill.ErrNewerFormat)
	require.Zero(t, paid)
	require.Equal(t, usdc.Dollar, m.OnChain(buyer.Address))
}
