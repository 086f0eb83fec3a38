package server_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/trust"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// planted is the value that the tests purge. Stemming leaves it whole, so it can be found in the search index, and the
// scan does not take it for a secret.
const planted = "zinnoberrot"

func withPlantedConstant(s *skill.Skill) {
	s.Steps[0].Query = append(s.Steps[0].Query, skill.Pair{Name: "farbe", Value: planted})
}

func purged(t *testing.T, by *testmarket.Buyer, request api.PurgeRequest) api.Purge {
	t.Helper()
	done, err := by.Purge(t.Context(), request)
	require.NoError(t, err)
	require.Contains(t, done.Warning, "change that secret")
	return done
}

func moderated(t *testing.T, m *testmarket.Market, action trust.Action, id, reason string) {
	t.Helper()
	require.NoError(t, m.Trust.Moderate(t.Context(), trust.Order{Action: action, Skill: id, Reason: reason, Actor: "ops"}))
}

func bought(t *testing.T, m *testmarket.Market, id string) (buyer *testmarket.Buyer, paid usdc.Amount) {
	t.Helper()
	buyer = m.Buyer(usdc.Dollar)
	_, receipt, err := buyer.Install(t.Context(), id, api.AnyPrice)
	require.NoError(t, err)
	return buyer, receipt.Amount
}

func TestAPurgeLeavesAPlantedValueInNoColumnAndTheBookWhole(t *testing.T) {
	t.Parallel()
	m, site, ctx := testmarket.New(t), newStore(t), t.Context()
	site.change(func(w *storeBehaviour) { w.search = "/" + planted })
	leaky := site.skill("/"+planted, withPlantedConstant, withOption(planted, "by"), func(s *skill.Skill) {
		s.Name, s.Description = "find-"+planted, "Find goods for "+planted
	})
	publisher, first := offer(m, leaky, api.PublishRequest{ErrorProbes: []map[string]string{{"word": planted}}})
	requireListed(t, first, leaky.ID, 1)
	requireRejected(t, m.Publish(publisher, leaky, map[string]string{"word": planted}), "did not pass")
	pending := m.Submit(publisher, leaky, api.PublishRequest{Probe: map[string]string{"word": "lamp"}})

	early, _ := bought(t, m, leaky.ID)
	m.Wait(8 * 24 * time.Hour)
	require.NoError(t, m.Sales.ReleaseEarnings(ctx))
	m.Sweep()
	m.Wait(-8 * 24 * time.Hour)
	earned := m.InBook(accounts.Earnings.Of(publisher.Address))
	recent, paid := bought(t, m, leaky.ID)
	_, _, err := early.Search(ctx, api.SearchRequest{Query: "find goods"}, api.AnyPrice)
	require.NoError(t, err)
	moderated(t, m, trust.Deprecate, leaky.ID, "It sends "+planted+" to the site.")
	before := m.ColumnsHolding(planted)
	require.Subset(t, before, []string{
		"admin_log.reason", "answers.body", "credits.line", "routes.facts", "routes.key", "search_entries.passage",
		"search_postings.term",
		"search_terms.term", "skills.description", "skills.inputs", "skills.reason", "submissions.probe",
		"submissions.source", "versions.source",
	})

	require.Len(t, purged(t, publisher, api.PurgeRequest{Skill: leaky.ID, DryRun: true}).Purged, 3)
	require.Equal(t, before, m.ColumnsHolding(planted))
	for range 2 {
		done := purged(t, publisher, api.PurgeRequest{Skill: leaky.ID})
		require.Empty(t, done.Kept)
		require.Equal(t, 2, done.Buyers)
	}
	require.True(t, m.Review(publisher, pending).Purged)
	m.Sweep()
	require.Empty(t, m.ColumnsHolding(planted))

	require.Equal(t, paid, m.InBook(accounts.Balance.Of(recent.Address)), "a held sale of what nobody can fetch goes back")
	require.Equal(t, earned, m.InBook(accounts.Earnings.Of(publisher.Address)))
	m.RequireReconciled()
	_, err = early.Source(ctx, leaky.ID)
	requireProblem(t, err, http.StatusConflict)
	history, err := early.Versions(ctx, leaky.ID, "")
	require.NoError(t, err)
	require.True(t, history.Versions[0].Purged)
	require.Empty(t, history.Versions[0].Digest)
	log, err := adminlog.Reader{DB: m.DB}.List(ctx, adminlog.Query{Subject: leaky.ID, Limit: 9})
	require.NoError(t, err)
	require.Len(t, log, 2)
	require.Equal(t, "It sends [purged] to the site.", log[1].Reason)

	source, err := leaky.Marshal()
	require.NoError(t, err)
	_, err = publisher.Publish(ctx, api.PublishRequest{YAML: string(source), Probe: map[string]string{"word": "lamp"}})
	requireProblem(t, err, http.StatusConflict)
	require.Empty(t, m.ColumnsHolding(planted))
}

func TestAPurgeNamesTheLaterVersionsThatHoldItsContentAndOnlyAnAdminPurgesAnothers(t *testing.T) {
	t.Parallel()
	m, site, ctx := testmarket.New(t), newStore(t), t.Context()
	publisher, first := offer(m, site.skill("/goods", withPlantedConstant))
	id := first.Skill
	improver := m.Buyer(0)
	second := m.Publish(improver, site.skill("/goods", withPlantedConstant, withOption("most", "n")),
		map[string]string{"word": "rope", "most": "1"})
	requireListed(t, second, id, 2)
	sibling := m.Publish(publisher, site.skill("/stories", withPlantedConstant), ropeProbe)
	sharing := contributorsOf(t, m, id)

	for _, request := range []api.PurgeRequest{{Skill: id, Versions: []int{1, 2}}, {Submission: second.ID},
		{Skill: id, Versions: []int{0}}, {Skill: "none"}} {
		_, err := publisher.Purge(ctx, request)
		requireProblem(t, err, http.StatusNotFound)
	}
	guesser, guess := offer(m, site.skill("/goods", withPlantedConstant))
	require.Empty(t, purged(t, guesser, api.PurgeRequest{Submission: guess.ID}).Kept,
		"a rejected guess must not learn that it was right")

	kept := map[string]api.Copy{}
	for _, c := range purged(t, publisher, api.PurgeRequest{Skill: id, Versions: []int{1}}).Kept {
		kept[c.Submission] = c
	}
	require.Len(t, kept, 2)
	require.Equal(t, improver.Address.String(), kept[second.ID].Contributor)
	require.Contains(t, kept[second.ID].Holds, "the parameter farbe")
	require.Contains(t, kept[sibling.ID].Holds, "the parameter farbe")
	require.Equal(t, sharing, contributorsOf(t, m, id), "mending a leak gives nobody else its credit")
	history, err := publisher.Versions(ctx, id, "")
	require.NoError(t, err)
	require.Equal(t, []int{2}, history.Versions[1].HeldBy)
	require.Empty(t, history.Versions[1].Changes)
	buyer, _ := bought(t, m, id)
	require.Len(t, sourceOf(t, buyer, id).Inputs, 2)

	purged(t, publisher, api.PurgeRequest{Submission: sibling.ID})
	_, err = m.Purges.ByAdmin(ctx, adminlog.By{Actor: "ops", Reason: "It holds " + planted + "."},
		api.PurgeRequest{Skill: id, Versions: []int{2}})
	require.NoError(t, err)
	require.Empty(t, m.ColumnsHolding(planted))
	listing, err := m.Catalog.Listing(ctx, id)
	require.NoError(t, err)
	require.Equal(t, api.SkillWithdrawn, listing.Health.State, "a purged version is no fallback")
	m.RequireReconciled()
}

func TestPurgingOnesOwnVersionLeavesTheEarlierOneItsSalesAndItsCredit(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	publisher, first := offer(m, site.skill("/goods"))
	founded := contributorsOf(t, m, first.Skill)
	improver, second := offer(m, site.skill("/goods", withOption(planted, "n")))
	requireListed(t, second, first.Skill, 2)
	buyer, _ := bought(t, m, first.Skill)
	held := m.InBook(accounts.Held.Of(publisher.Address))

	purged(t, improver, api.PurgeRequest{Skill: first.Skill})
	require.Empty(t, m.ColumnsHolding(planted))
	require.Equal(t, first.Listing.Digest, sourceOf(t, buyer, first.Skill).Digest())
	require.Equal(t, founded, contributorsOf(t, m, first.Skill))
	require.Equal(t, held, m.InBook(accounts.Held.Of(publisher.Address)))
	found, _, err := buyer.Search(t.Context(), api.SearchRequest{Query: "find goods"}, api.AnyPrice)
	require.NoError(t, err)
	require.Len(t, found.Results, 1)

	_, third := offer(m, site.skill("/goods", withOption("most", "n")))
	requireListed(t, third, first.Skill, 3)
	require.Equal(t, founded, contributorsOf(t, m, first.Skill), "a purged line does not earn a second time")
}

func TestAPublisherWhoListsAPurgedSkillAgainWithoutTheSecretHasItsCreditsBackOnce(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	publisher, first := offer(m, site.skill("/goods", withPlantedConstant))
	founded := contributorsOf(t, m, first.Skill)
	purged(t, publisher, api.PurgeRequest{Submission: first.ID})
	require.Empty(t, m.ColumnsHolding("/goods"))
	again := m.Submit(publisher, site.skill("/goods"), api.PublishRequest{Probe: ropeProbe, Replaces: first.Skill})
	mended := site.skill("/goods").ID
	requireListed(t, m.Review(publisher, again), mended, 1)
	require.Equal(t, founded, contributorsOf(t, m, mended))
	require.Empty(t, m.ColumnsHolding("(purged"), "what is published again has its name back")
	require.Empty(t, m.ColumnsHolding(planted))
}

func TestAPurgeIsNoWayAroundATakeDown(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	publisher, first := offer(m, site.skill("/goods"))
	moderated(t, m, trust.TakeDown, first.Skill, "The owner asked.")
	purged(t, publisher, api.PurgeRequest{Skill: first.Skill})
	filtered := site.skill("/goods", func(s *skill.Skill) {
		s.Outcome.From.Where = []skill.Match{{Path: "/name", Is: skill.Contains, Value: "${input.word}"}}
	})
	require.NotEqual(t, first.Skill, filtered.ID)
	requireRejected(t, m.Publish(publisher, filtered, ropeProbe), "operator has removed")
	requireRejected(t, m.Publish(publisher, site.skill("/goods"), map[string]string{"word": "lamp"}), "operator has removed")

	moderated(t, m, trust.Restore, first.Skill, "The owner relented.")
	_, _, err := m.Buyer(usdc.Dollar).Install(t.Context(), first.Skill, api.AnyPrice)
	require.ErrorContains(t, err, "its state is withdrawn")
}

func TestAWorkerCannotPurgeADeliveryFromARequesterWhoHasYetToFetchIt(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	requester, worker, id, skillID := delivered(m)
	_, err := requester.Delivered(ctx, id)
	require.NoError(t, err, "a look before payment installs nothing")
	_, err = requester.RejectBounty(ctx, id, usdc.Cent)
	require.NoError(t, err)
	_, err = m.Bounties.Admins.Decide(ctx, id, api.BountyPaid, testmarket.Operator)
	require.NoError(t, err)
	require.NoError(t, m.Bounties.Scheduler.Advance(ctx))
	submitted, err := worker.Submissions(ctx, "")
	require.NoError(t, err)
	requireListed(t, m.Review(worker, submitted.Submissions[0]), skillID, 1)

	require.Equal(t, id, purged(t, worker, api.PurgeRequest{Skill: skillID}).Kept[0].Bounty)
	require.Equal(t, []string{"bounties.source"}, m.ColumnsHolding(planted))
	_, err = requester.Delivered(ctx, id)
	require.NoError(t, err)
	require.Empty(t, purged(t, worker, api.PurgeRequest{Skill: skillID}).Kept)
	require.Empty(t, m.ColumnsHolding(planted))
	_, err = m.Bounties.Admins.Dispute(ctx, id)
	require.NoError(t, err, "its history still opens")
	m.RequireReconciled()
}

func TestAnAnswerThatIsStoredDuringAPurgeIsPruned(t *testing.T) {
	t.Parallel()
	m, site, ctx := testmarket.New(t), newStore(t), t.Context()
	publisher, first := offer(m, site.skill("/goods", withPlantedConstant))
	bought(t, m, first.Skill)
	_, err := m.DB.Exec(ctx, `CREATE TABLE under_way AS SELECT * FROM answers`)
	require.NoError(t, err)
	purged(t, publisher, api.PurgeRequest{Skill: first.Skill})
	_, err = m.DB.Exec(ctx, `INSERT INTO answers SELECT * FROM under_way; DROP TABLE under_way`)
	require.NoError(t, err)
	require.Equal(t, []string{"answers.body"}, m.ColumnsHolding(planted))
	require.NoError(t, m.Prune(ctx))
	require.Empty(t, m.ColumnsHolding(planted))

	for _, change := range []string{
		`UPDATE versions SET source = 'other'`, `UPDATE credits SET line = 'other'`,
		`UPDATE credits SET line = sealed_line(line), delta = 9`,
		`UPDATE admin_log SET reason = 'Somebody else [purged]'`,
		`UPDATE admin_log SET reason = '[purged]', actor = 'other'`, `DELETE FROM credits`,
	} {
		_, err := m.DB.Exec(ctx, change)
		require.ErrorContains(t, err, "append-only", change)
	}
}

func TestWhatTheOperatorRemovedStaysBarredWhetherOrNotItIsPurged(t *testing.T) {
	t.Parallel()
	m, site, unverified := testmarket.New(t), newStore(t), api.PublishRequest{Unverified: true}
	writer, write := offer(m, site.skill("/lists", asPut), unverified)
	moderated(t, m, trust.TakeDown, write.Skill, "It does harm.")
	reader, read := offer(m, site.skill("/goods"))
	moderated(t, m, trust.Disable, read.Skill, "It does harm.")
	_, err := reader.WithdrawSubmission(t.Context(), read.ID)
	require.NoError(t, err)
	mover, decoy := offer(m, site.skill("/decoy", asPut), unverified)

	requireBarred := func() {
		t.Helper()
		for _, again := range []*skill.Skill{site.skill("/lists", asPut),
			site.skill("/lists", asPut, asking("Keep goods", "x", "a"))} {
			_, refused := offer(m, again, unverified)
			requireRejected(t, refused, "operator has removed")
		}
		_, refused := offer(m, site.skill("/goods", asking("Find goods", "x", "a")))
		requireRejected(t, refused, "operator has removed")
		moved := m.Submit(mover, site.skill("/lists", asPut), api.PublishRequest{Unverified: true, Replaces: decoy.Skill})
		requireRejected(t, m.Review(mover, moved), "operator has removed")
	}
	requireBarred()
	purged(t, writer, api.PurgeRequest{Skill: write.Skill})
	purged(t, reader, api.PurgeRequest{Skill: read.Skill})
	requireBarred()
}

func TestAPurgedIDGoesOnlyToASkillThatDerivesIt(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	private := site.skill("/lists", asPut, asking("Create a private list", "private", "true"))
	publisher, first := offer(m, private, api.PublishRequest{Unverified: true})
	purged(t, publisher, api.PurgeRequest{Skill: first.Skill})
	replacing := api.PublishRequest{Unverified: true, Replaces: first.Skill}

	likeTheTombstone := site.skill("/", func(s *skill.Skill) {
		s.Write, s.Inputs, s.Outcome = true, nil, skill.Outcome{As: "text", From: skill.Selector{In: "text"}}
		s.Steps[0].Origin, s.Steps[0].Query = "https://"+s.Site, nil
	})
	stranger := m.Buyer(0)
	requireListed(t, m.Review(stranger, m.Submit(stranger, likeTheTombstone, replacing)), likeTheTombstone.ID, 1)
	public := site.skill("/lists", asPut, asking("Create a public list", "private", "false"))
	requireListed(t, m.Review(publisher, m.Submit(publisher, public, replacing)), public.ID, 1)

	private.Name, private.ID = "mended", "any-id"
	requireListed(t, m.Review(publisher, m.Submit(publisher, private, replacing)), first.Skill, 2)
}

// delivered has a worker deliver a skill with the planted constant for a new bounty.
func delivered(m *testmarket.Market) (requester, worker *testmarket.Buyer, bounty, skillID string) {
	requester, worker = m.Buyer(usdc.Dollar), m.Buyer(0)
	shop := m.ShopSkill("Find stock")
	withPlantedConstant(shop)
	shop.ID = identity.Derive(shop)
	bounty = m.PostBounty(requester, testmarket.ShopBounty(shop, 10*usdc.Cent)).ID
	m.Deliver(worker, bounty, shop)
	return requester, worker, bounty, shop.ID
}

func TestAcceptingADeliveryLetsItsWorkerPurgeItOnlyIfItWasFetched(t *testing.T) {
	t.Parallel()
	for fetches, kept := range []int{1, 0} {
		m, ctx := testmarket.New(t), t.Context()
		requester, worker, id, skillID := delivered(m)
		for range fetches {
			_, err := requester.Delivered(ctx, id)
			require.NoError(t, err)
		}
		_, err := requester.AcceptBounty(ctx, id)
		require.NoError(t, err)
		require.NoError(t, m.Bounties.Scheduler.Advance(ctx))
		require.Len(t, purged(t, worker, api.PurgeRequest{Skill: skillID}).Kept, kept)
		require.Len(t, m.ColumnsHolding(planted), kept)
	}
}

func TestARefundedDeliveryIsPurgedByItsWorkerOrAnAdminAndNobodyElse(t *testing.T) {
	t.Parallel()
	for _, byAdmin := range []bool{false, true} {
		m, ctx := testmarket.New(t), t.Context()
		requester, worker, id, skillID := delivered(m)
		request := api.PurgeRequest{Skill: skillID}
		_, err := requester.RejectBounty(ctx, id, usdc.Cent)
		require.NoError(t, err)
		_, err = worker.Purge(ctx, request)
		requireProblem(t, err, http.StatusNotFound) // The dispute still needs it.
		_, err = m.Bounties.Admins.Decide(ctx, id, api.BountyRefunded, testmarket.Operator)
		require.NoError(t, err)
		_, err = requester.Purge(ctx, request)
		requireProblem(t, err, http.StatusNotFound)
		_, err = worker.Purge(ctx, api.PurgeRequest{Skill: skillID[:len(skillID)-1]})
		requireProblem(t, err, http.StatusNotFound)
		require.Contains(t, m.ColumnsHolding(planted), "bounties.source")

		if byAdmin {
			_, err = m.Purges.ByAdmin(ctx, testmarket.Operator, request)
			require.NoError(t, err)
			log, err := adminlog.Reader{DB: m.DB}.List(ctx, adminlog.Query{Subject: skillID, Limit: 9})
			require.NoError(t, err)
			require.Equal(t, "purge delivery", log[0].Action)
		} else {
			require.Equal(t, id, purged(t, worker, request).Purged[0].Bounty)
		}
		require.Empty(t, m.ColumnsHolding(planted))
		_, err = m.Bounties.Admins.Dispute(ctx, id)
		require.NoError(t, err, "its history still opens")
		m.RequireReconciled()
	}
}
