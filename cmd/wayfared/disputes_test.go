package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
)

func TestAnOperatorDecidesAReferredDispute(t *testing.T) {
	m := testmarket.New(t)
	shop, requester, worker := m.ShopSkill("Find stock"), m.Buyer(usdc.Dollar), m.Buyer(0)
	id := m.PostBounty(requester, testmarket.ShopBounty(shop, 10*usdc.Cent)).ID
	run := func(want int, args ...string) string {
		t.Helper()
		code, stdout, stderr := wayfared(t,
			slices.Concat([]string{"disputes", "--database-url", m.DB.Config().ConnString()}, args)...)
		require.Equal(t, want, code, stderr)
		return stdout + stderr
	}
	require.Contains(t, run(1, "show", id), "no dispute")
	m.Deliver(worker, id, shop)
	_, err := requester.RejectBounty(t.Context(), id, usdc.Cent)
	require.NoError(t, err)

	require.Contains(t, run(0, "list", "--state", "referred"), id)
	require.Contains(t, run(0, "show", id), "/stock")
	require.Contains(t, run(1, "pay", id), "give a reason")
	require.Contains(t, run(0, "pay", id, "--reason", "It works."), "$0.10 is paid")
	require.Contains(t, run(1, "refund", id, "--reason", "It does not."), "this bounty is paid")
	require.Contains(t, run(1, "slash", id, worker.Address.String(), "--reason", "It lied."), "gave no verdict")
	require.Equal(t, 10*usdc.Cent, m.InBook(accounts.Earnings.Of(worker.Address)))
	m.RequireReconciled()
}
