package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/marketplace/listing"
)

func TestAMisfitIsCountedOnceForABuyerAndChangesNothingElse(t *testing.T) {
	t.Parallel()
	c, ctx := listShop(t), t.Context()
	buyer, _ := c.sell()
	want := c.listing()
	_, err := c.customer(0).Misfit(ctx, c.id)
	requireProblem(t, err, http.StatusForbidden)
	for _, counted := range []bool{true, false} {
		receipt, err := buyer.Misfit(ctx, c.id)
		require.NoError(t, err)
		require.Equal(t, counted, receipt.Counted)
	}
	got := c.listing()
	require.Equal(t, 1, got.Misfits)
	require.Equal(t, want.Health, got.Health)
}

func TestASkillListedWithoutResultFieldsGetsThem(t *testing.T) {
	t.Parallel()
	c := listShop(t)
	want := c.listing().ResultFields
	require.Equal(t, []string{"aisle", "caption"}, want)
	_, err := c.DB.Exec(t.Context(), `UPDATE skills SET result_fields = NULL`)
	require.NoError(t, err)
	require.NoError(t, listing.FillResultFields(t.Context(), c.DB))
	require.Equal(t, want, c.listing().ResultFields)
}
