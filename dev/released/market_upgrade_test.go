package released

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/migrations"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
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

// A releasedShop answers for the site of the first release's listing, whose port is long closed.
type releasedShop struct{ address string }

func (s releasedShop) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Host = s.address
	return http.DefaultTransport.RoundTrip(r)
}

func TestTheFirstReleasesListingStillRunsAndKeepsItsIDBuyersAndCredits(t *testing.T) {
	ctx, db, m := t.Context(), loadDatabase(t, "testdata/v1"), testmarket.New(t)
	require.NoError(t, migrations.Up(ctx, db))
	shop := releasedShop{m.ShopSkill(shopDescription).Site}
	m.Config.SiteTransport = shop
	m.Market = replicaOn(t, m, db)
	m.Handle(m.API)
	var id, publisher string
	require.NoError(t, db.QueryRow(ctx, `SELECT id, publisher FROM skills WHERE description = $1`, shopDescription).Scan(&id, &publisher))
	earners := func() []catalog.Contributor {
		all, err := m.Catalog.Earners(ctx, id, policy.Default().Attribution)
		require.NoError(t, err)
		return all.Contributors
	}
	credited := earners()
	require.Len(t, credited, 1)
	require.Equal(t, publisher, credited[0].Wallet.String())
	probe := map[string]string{"word": "rope"}
	requireRuns := func(s *skill.Skill) {
		result := (&replay.Runner{Transport: shop}).Run(ctx, s, replay.Call{Inputs: probe})
		require.Contains(t, string(result.Result), "rope ladder", result.Reason)
	}
	home := openHome(t, "testdata/v1")
	installed, err := home.Library.Get(id)
	require.NoError(t, err)
	requireRuns(installed.Skill)

	// Today's learning gives the same task another id, and the headers that its page sent.
	relearned := installed.Skill.Clone()
	step := &relearned.Steps[0]
	step.Headers = []skill.Pair{{Name: "Accept-Language", Value: "de"}, {Name: "Referer", Value: step.Origin + "/"}}
	step.Spelling.Space = skill.PercentSpace
	relearned.ID = identity.Derive(relearned)
	require.NotEqual(t, id, relearned.ID)
	copied := m.Publish(m.Buyer(0), relearned, probe)
	require.Equal(t, api.SubmissionRejected, copied.State)
	require.Contains(t, copied.Reason, id+" is listed already")
	require.Equal(t, credited, earners())

	buyer, err := home.Purse.Client(ctx, m.URL)
	require.NoError(t, err)
	defer buyer.Wallet.Close()
	source, err := buyer.Source(ctx, id)
	require.NoError(t, err)
	require.Equal(t, installed.Digest(), source.Digest)

	sold, _, err := m.Buyer(usdc.Dollar).Install(ctx, id, api.AnyPrice)
	require.NoError(t, err)
	require.Equal(t, source, sold)
	var sameCredits bool
	require.NoError(t, db.QueryRow(ctx, `SELECT count(*) = 3 AND count(DISTINCT credits) = 1 FROM sales WHERE skill = $1`, id).Scan(&sameCredits))
	require.True(t, sameCredits, "the new sale pays the credits that the first release's two sales did")
}
