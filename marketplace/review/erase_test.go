package review_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

func TestAPurgeDeletesItsSubmissionsJobsButNotOneThatIsRunning(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	publisher := m.Buyer(0)
	submit := func(description, jobState string) string {
		id := m.Submit(publisher, m.ShopSkill(description), api.PublishRequest{Probe: map[string]string{"word": "rope"}}).ID
		_, err := m.DB.Exec(ctx, `UPDATE river_job SET state = $2 WHERE args ->> 'submission' = $1`, id, jobState)
		require.NoError(t, err)
		return id
	}
	failed, running, kept := submit("Find stock", "retryable"), submit("Find goods", "running"), submit("Find wares", "retryable")

	for _, id := range []string{failed, running} {
		_, err := publisher.Purge(ctx, api.PurgeRequest{Submission: id})
		require.NoError(t, err)
	}

	rows, _ := m.DB.Query(ctx, `SELECT args ->> 'submission' FROM river_job`)
	left, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	require.ElementsMatch(t, []string{running, kept}, left)
}
