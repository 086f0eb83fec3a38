package cataloguebench

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/catalogue"
	"github.com/wayfare-market/wayfare/dev/testbin"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestASliceIsRightOnAnotherInstallation(t *testing.T) {
	var table strings.Builder
	result, err := Run(t.Context(), []string{
		"-only", "trac/ticket,django-admin/search-users,django-admin/add-site", "-bin", testbin.Dir(t, "cmd/wayfare", "cmd/wayfared"),
	}, &table)
	require.NoError(t, err, table.String())
	require.Equal(t, Result{Scripts: 3, Skills: 3, Products: 2, SignedIn: 2, Writes: 1, Verified: 3, RightElsewhere: 3}, result)
}

func TestWhatWasNeverListedCountsAgainstTheShareButIsNotWrong(t *testing.T) {
	listed := row{product: "trac", item: catalogue.Item{Listing: &api.Listing{}}}
	result := summarise([]row{listed, {product: "gitea", err: errors.New("cut short")}})
	require.Equal(t, Result{Scripts: 2, Skills: 1, Products: 1, RightElsewhere: 1, Unfinished: 1}, result)
	require.ErrorContains(t, result.check(), "under 95%")

	require.NoError(t, Result{Scripts: 100, RightElsewhere: 95, Refused: 5}.check())
	require.ErrorContains(t, Result{Scripts: 100, RightElsewhere: 99, Wrong: 1}.check(), "wrong")
}
