package main

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
)

func TestAnOperatorModeratesASkillAndTheLogSaysWhy(t *testing.T) {
	m := testmarket.New(t)
	listing, buyer := m.List(m.Buyer(0), "Find stock"), m.Buyer(usdc.Dollar)
	other := m.List(m.Buyer(0), "Find other stock")
	_, _, err := buyer.Install(t.Context(), listing.ID, listing.Price)
	require.NoError(t, err)
	run := func(want int, args ...string) string {
		t.Helper()
		group := "skills"
		if args[0] == "log" {
			group = "admin"
		}
		code, stdout, stderr := wayfared(t, slices.Concat([]string{group, "--database-url", m.DB.Config().ConnString()}, args)...)
		require.Equal(t, want, code, stderr)
		return stdout + stderr
	}
	require.Contains(t, run(1, "disable", listing.ID), "give a reason")
	require.Contains(t, run(1, "disable", "nothing", "--reason", "None."), "no skill")
	require.Contains(t, run(1, "list", "--state", "broken"), "not a state")

	require.Contains(t, run(0, "deprecate", listing.ID, "--reason", "It is slow."), "is deprecated")
	require.Contains(t, run(0, "disable", listing.ID, "--reason", "It is wrong."), "is disabled")
	require.Equal(t, listing.Price, m.InBook(accounts.Balance.Of(buyer.Address)))
	run(0, "take-down", listing.ID, "--reason", "The owner asked.", "--operator", "night shift")
	removed := run(0, "list", "--state", "Taken-down")
	require.Regexp(t, listing.ID+` +taken_down +operator .* The owner asked\.`, removed)
	require.NotContains(t, removed, other.ID)
	require.Contains(t, run(0, "list", "--limit", "1"), "--cursor "+min(listing.ID, other.ID))
	require.Contains(t, run(0, "restore", listing.ID, "--reason", "The owner relented."), "is active")

	require.Regexp(t, `night shift +take-down `+listing.ID+` +The owner asked\.`, run(0, "log"))
	require.JSONEq(t, `{"entries": []}`, run(0, "log", other.ID, "--json"))
	var page logPage
	require.NoError(t, json.Unmarshal([]byte(run(0, "log", listing.ID, "--cursor", "3", "--limit", "1", "--json")), &page))
	require.Len(t, page.Entries, 1)
	require.Equal(t, "disable", page.Entries[0].Action)
	require.NotContains(t, run(0, "log", listing.ID, "--cursor", page.Next), "There are more")
	require.Equal(t, "2", page.Next)
	m.RequireReconciled()
}
