package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

func TestOneSitesImpossibleBountiesDoNotMakeAWorkerWait(t *testing.T) {
	m := testmarket.New(t)
	requester, worker := m.Buyer(usdc.Dollar), m.Buyer(0)
	_, err := requester.TopUp(t.Context(), usdc.Dollar)
	require.NoError(t, err)
	impossible := testmarket.ShopBounty(m.ShopSkill("Find rope"), usdc.Cent)
	for range 3 {
		m.PostBounty(requester, impossible)
	}

	settleIn(t, m, worker)
	// With no browser every lease comes to nothing, as at a site where the task cannot be done.
	t.Setenv("WAYFARE_CHROMIUM", filepath.Join(t.TempDir(), "absent"))
	done := jsonOf[workReport](t, 0, "bounty", "work", "--once")

	elsewhere := m.PostBounty(requester, testmarket.ShopBounty(m.ShopSkill("Find a lamp"), usdc.Cent))
	_, err = worker.TakeLease(t.Context(), elsewhere.ID)
	require.NoError(t, err)
	require.Len(t, done.Left, 2)
}
