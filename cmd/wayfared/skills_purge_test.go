package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestAnOperatorPurgesASkillOnTheRecord(t *testing.T) {
	m := testmarket.New(t)
	id := m.List(m.Buyer(0), "Find stock for zinnoberrot").ID
	pending := m.Submit(m.Buyer(0), m.ShopSkill("Find stock for ultramarin"),
		api.PublishRequest{Probe: map[string]string{"word": "rope"}})
	purge := func(want int, args ...string) string {
		t.Helper()
		code, stdout, stderr := wayfared(t,
			append([]string{"skills", "--database-url", m.DB.Config().ConnString(), "purge"}, args...)...)
		require.Equal(t, want, code, stderr)
		return stdout + stderr
	}
	require.Contains(t, purge(1, id, "--reason", "A leak."), "say what to purge")
	require.Contains(t, purge(1, id, "--all"), "give a reason")
	require.Contains(t, purge(0, id, "--all", "--dry-run"), "would be purged")
	require.NotEmpty(t, m.ColumnsHolding("zinnoberrot"))

	require.Contains(t, purge(0, id, "--version", "1", "--reason", "A leak."), "change that secret")
	require.Empty(t, m.ColumnsHolding("zinnoberrot"))
	require.Equal(t, []string{"admin_log.reason"}, m.ColumnsHolding("A leak."))
	purge(0, pending.ID, "--submission", "--reason", "Another.")
	require.Empty(t, m.ColumnsHolding("ultramarin"))
}
