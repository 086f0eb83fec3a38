package released

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/migrations"
)

func TestTheFirstReleasesDeliveriesAreNotPaidUnseenAndItsSkillsCanBePurged(t *testing.T) {
	ctx, db, m := t.Context(), loadDatabase(t, "testdata/v1"), testmarket.New(t)
	// Its disputed bounty has run out of time, with every validator's word that the skill has an answer.
	_, err := db.Exec(ctx, `UPDATE verdicts SET works = true, signature = 'signed'; UPDATE bounties SET due_at = now() - interval '1 hour'`)
	require.NoError(t, err)
	require.NoError(t, migrations.Up(ctx, db))
	m.Market = replicaOn(t, m, db)
	require.NoError(t, m.Bounties.Scheduler.Advance(ctx))
	referred, err := m.Bounties.Board.Disputes(ctx, api.BountyQuery{State: api.BountyReferred})
	require.NoError(t, err)
	require.Len(t, referred.Bounties, 1)
	require.Equal(t, api.FitUnproven, referred.Bounties[0].Fit)

	var id string
	require.NoError(t, db.QueryRow(ctx, `SELECT id FROM skills WHERE description = $1`, shopDescription).Scan(&id))
	_, err = m.Purges.ByAdmin(ctx, testmarket.Operator, api.PurgeRequest{Skill: id})
	require.NoError(t, err)
	require.Empty(t, m.ColumnsHolding(shopDescription))
	findings, err := ledger.Verify(ctx, db)
	require.NoError(t, err)
	require.Empty(t, findings)
}
