package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

func TestAnOperatorChangesThePolicyOfARunningMarket(t *testing.T) {
	m := testmarket.New(t, func(c *marketplace.Config) {
		stored := policy.NewStore(c.DB, c.Now)
		require.NoError(t, stored.Seed(t.Context(), policy.Default()))
		c.Policy = stored
	})
	listing := m.List(m.Buyer(0), "Find stock")
	run := func(want int, args ...string) string {
		t.Helper()
		code, stdout, stderr := wayfared(t, slices.Concat(args, []string{"--database-url", m.DB.Config().ConnString()})...)
		require.Equal(t, want, code, stderr)
		return stdout + stderr
	}
	searchFee := func() string {
		m.Wait(policy.Lag + time.Millisecond)
		return m.Terms("/v1/search", `{"query":"stock"}`).Amount
	}
	file, first := filepath.Join(t.TempDir(), "policy.txt"), run(0, "policy", "show")
	require.NoError(t, os.WriteFile(file, []byte(first), 0o600))
	require.Contains(t, run(0, "policy", "apply", file, "--reason", "None."), "Nothing changed")
	require.Contains(t, run(1, "policy", "set", "search_fee=0.002"), "give a reason")
	run(0, "policy", "set", "search_fee=0.002", "install_price.lowest=0.02", "--reason", "Costs rose.", "--operator", "night shift")
	require.Equal(t, "2000", searchFee())
	require.Regexp(t, `Version 2, by night shift at .*: Costs rose\.\n  search_fee: \$0\.001 -> \$0\.002\n`,
		run(0, "policy", "history"))
	require.Contains(t, run(0, "policy", "history", "--limit", "1"), "--cursor 2")
	require.Equal(t, first, run(0, "policy", "show", "1"))
	require.Contains(t, run(1, "policy", "show", "9"), "no version 9")

	// Other commands follow the stored policy too.
	run(0, "skills", "deprecate", listing.ID, "--reason", "It is slow.")
	listing, err := m.Catalog.Listing(t.Context(), listing.ID)
	require.NoError(t, err)
	require.Equal(t, 2*usdc.Cent, listing.Price)

	// Applying a file that was saved before that change would silently undo it.
	require.Contains(t, run(1, "policy", "apply", file, "--reason", "Back."), "the policy is at version 2")
	run(0, "policy", "apply", file, "--if-version", "2", "--reason", "Back.")
	require.Equal(t, strings.Replace(first, "version = 1", "version = 3", 1), run(0, "policy", "show"))
	require.Equal(t, "1000", searchFee())
}
