package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestAContributorPurgesWhatItPublished(t *testing.T) {
	m := testmarket.New(t)
	publisher := m.Buyer(0)
	id := m.List(publisher, "Find stock for zinnoberrot").ID
	settleIn(t, m, publisher)
	require.Contains(t, jsonOf[failure](t, exitUsage, "purge").Error, "either")
	require.Contains(t, jsonOf[failure](t, exitFailed, "purge", id, "--version", "2").Error, "no such")
	require.True(t, jsonOf[api.Purge](t, 0, "purge", id, "--dry-run").DryRun)
	require.NotEmpty(t, m.ColumnsHolding("zinnoberrot"))

	require.Equal(t, api.PurgeWarning, jsonOf[api.Purge](t, 0, "purge", id).Warning)
	require.Empty(t, m.ColumnsHolding("zinnoberrot"))
	require.True(t, jsonOf[api.Submissions](t, 0, "submissions").Submissions[0].Purged)
	require.Contains(t, describeVersion(jsonOf[api.Versions](t, 0, "versions", id).Versions[0])[0], "purged")
}
