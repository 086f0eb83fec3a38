package server_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

func contributorsOf(t *testing.T, m *testmarket.Market, id string) []catalog.Contributor {
	t.Helper()
	earners, err := m.Catalog.Earners(t.Context(), id, policy.Default().Attribution)
	require.NoError(t, err)
	return earners.Contributors
}

func TestAPublisherWhoListsAWithdrawnSkillAgainHasItsOwnCreditsBack(t *testing.T) {
	t.Parallel()
	m, site, ctx := testmarket.New(t), newStrictStore(t), t.Context()
	publisher, first := offer(m, site.skill("/goods"))
	founded := contributorsOf(t, m, first.Skill)
	leaver, second := offer(m, site.skill("/goods", withOption("most", "n")))
	_, err := leaver.WithdrawSubmission(ctx, second.ID)
	require.NoError(t, err)
	_, err = publisher.WithdrawSubmission(ctx, first.ID)
	require.NoError(t, err)

	corrected := site.skill("/goods")
	corrected.Description += ", corrected"
	again := m.Publish(publisher, corrected, map[string]string{"word": "rope"})
	requireListed(t, again, first.Skill, 3)
	require.Equal(t, founded, contributorsOf(t, m, first.Skill))

	improver, _ := offer(m, site.skill("/goods", withOption("maker", "by")))
	sharing := contributorsOf(t, m, first.Skill)
	require.Len(t, sharing, 2)
	require.Equal(t, founded[0], sharing[0])

	_, err = publisher.WithdrawSubmission(ctx, again.ID)
	require.NoError(t, err)
	require.Equal(t, []catalog.Contributor{{Wallet: improver.Address, Delta: sharing[1].Delta}},
		contributorsOf(t, m, first.Skill))
}

// A failingModel is an embedding model that a test can take down.
type failingModel struct {
	compass
	down atomic.Bool
}

func (f *failingModel) Embed(ctx context.Context, texts ...string) ([][]float32, error) {
	if f.down.Load() {
		return nil, errors.New("the model is down")
	}
	return f.compass.Embed(ctx, texts...)
}

func TestAModelThatIsDownCostsAContributorNothing(t *testing.T) {
	t.Parallel()
	model, site := &failingModel{}, newStrictStore(t)
	m := testmarket.New(t, func(c *marketplace.Config) { c.Embedder = model })
	offer(m, site.skill("/goods"))
	improver := m.Buyer(0)
	pending := m.Submit(improver, site.skill("/goods", withOption("maker", "by")),
		api.PublishRequest{Probe: map[string]string{"word": "rope"}})

	model.down.Store(true)
	lastTry := testmarket.ReviewJob(pending.ID)
	lastTry.Attempt = 100
	require.ErrorAs(t, m.Reviewer.Review(t.Context(), lastTry), new(*river.JobSnoozeError))
	model.down.Store(false)
	require.Equal(t, api.SubmissionListed, m.Review(improver, pending).State)
	var dissimilarity float64
	require.NoError(t, m.DB.QueryRow(t.Context(), `SELECT min(dissimilarity) FROM credits WHERE wallet = $1`,
		improver.Address.String()).Scan(&dissimilarity))
	require.InDelta(t, 0.4, dissimilarity, 1e-6)
}

func TestListingOneRouteAfterAnotherUnderAnIDPilesUpNoCredit(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	publisher, listed := offer(m, site.skill("/goods"))
	id, founded := listed.Skill, contributorsOf(t, m, listed.Skill)
	for i, path := range []string{"/stories", "/goods"} {
		_, err := publisher.WithdrawSubmission(t.Context(), listed.ID)
		require.NoError(t, err)
		listed = m.Review(publisher,
			m.Submit(publisher, site.skill(path), api.PublishRequest{Replaces: id, Probe: map[string]string{"word": "rope"}}))
		requireListed(t, listed, id, i+2)
	}
	require.Equal(t, founded, contributorsOf(t, m, id))
}
