package server_test

import (
	"maps"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

func TestTwoWhoPublishAtOnceBothKeepWhatTheyFound(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	first, second := m.Buyer(0), m.Buyer(0)
	a := m.Submit(first, site.skill("/goods", withOption("maker", "by")),
		api.PublishRequest{Probe: map[string]string{"word": "rope"}})
	b := m.Submit(second, site.skill("/goods", withOption("most", "n"), withField("/*/price", skill.TypeNumber)),
		api.PublishRequest{Probe: map[string]string{"word": "lamp"}})
	var reviews sync.WaitGroup
	for _, id := range []string{a.ID, b.ID, a.ID} {
		// A review that finds another under way for the site is postponed. It is run again below.
		reviews.Go(func() {
			_ = m.Reviewer.Review(t.Context(), testmarket.ReviewJob(id))
		})
	}
	reviews.Wait()
	a, b = m.Review(first, a), m.Review(second, b)
	require.ElementsMatch(t, []int{1, 2}, []int{a.Version, b.Version}, "%s %s", a.Reason, b.Reason)
	publisher := map[int]*testmarket.Buyer{a.Version: first, b.Version: second}[1]
	merged := sourceOf(t, publisher, a.Skill)
	require.ElementsMatch(t, []string{"word", "maker", "most"}, merged.Steps[0].Uses("input"))
	require.Len(t, merged.Outcome.Fields, 2)
}

func TestADiffShowsOthersOnlyTheLinesThatTheySubmitted(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	publisher, first := offer(m, site.skill("/goods", withOption("maker", "by")))
	improver, second := offer(m, site.skill("/goods", renamed, withOption("most", "n")))
	requireListed(t, second, first.Skill, 2)
	require.Equal(t, "Find goods", second.Listing.Description)
	require.Equal(t, "word", second.Listing.Inputs[0].Name)
	_, err := improver.Source(t.Context(), first.Skill)
	requireProblem(t, err, http.StatusForbidden)

	route := "GET " + site.server.URL + "/goods"
	history := func(b *testmarket.Buyer) []api.Version {
		page, err := b.Versions(t.Context(), first.Skill, "")
		require.NoError(t, err)
		return page.Versions
	}
	all := history(publisher)
	require.Equal(t, []api.Change{{Route: route, Added: true, Line: "parameter query n"}}, all[0].Changes)
	require.Len(t, all[1].Changes, 4)
	own := history(improver)
	require.Equal(t, all[0].Changes, own[0].Changes)
	require.Equal(t, 1, own[1].Hidden)
	require.NotContains(t, own[1].Changes, api.Change{Route: route, Added: true, Line: "parameter query by"})
	guesser, guess := offer(m, site.skill("/goods", withOption("maker", "by")))
	requireRejected(t, guess, "adds nothing")
	for _, version := range history(guesser) {
		require.Empty(t, version.Changes)
	}
	_, err = m.DB.Exec(t.Context(), `UPDATE versions SET source = ''`)
	require.ErrorContains(t, err, "append-only")
}

func TestAWorkingVersionGivesWayOnlyToABetterOne(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	publisher, listed := offer(m, site.skill("/goods"))
	constant := func(name, value string) func(*skill.Skill) {
		return func(s *skill.Skill) {
			s.Steps[0].Query = append(s.Steps[0].Query, skill.Pair{Name: name, Value: value})
		}
	}
	for name, c := range map[string]struct {
		skill  *skill.Skill
		reason string
	}{
		"renamed":           {site.skill("/goods", renamed), "adds nothing"},
		"another way there": {site.skill("/alias", renamed), "adds nothing"},
		"an invented field": {site.skill("/goods", withField("/*/colour", skill.TypeString)), "adds nothing"},
		"fewer rows":        {site.skill("/alias", constant("n", "1")), "does not return everything"},
		"another constant":  {site.skill("/goods", constant("n", "50")), "adds nothing"},
		"a needless step":   {site.skill("/goods", withGuestPass, withOption("maker", "by")), "needless"},
		"more, with a step": {site.skill("/detailed", withGuestPass), "needless"},
	} {
		_, submission := offer(m, c.skill)
		require.Equal(t, listed.Skill, submission.Skill, name)
		require.Equal(t, api.SubmissionRejected, submission.State, name)
		require.Contains(t, submission.Reason, c.reason, name)
	}
	_, unrelated := offer(m, site.skill("/stories"), api.PublishRequest{Replaces: listed.Skill})
	requireRejected(t, unrelated, "does not return everything")
	_, login := offer(m, site.skill("/goods", func(s *skill.Skill) {
		s.Login = true
	}), api.PublishRequest{Replaces: listed.Skill, Unverified: true})
	requireRejected(t, login, "cannot run")

	_, richer := offer(m, site.skill("/detailed"))
	requireListed(t, richer, listed.Skill, 2)
	require.Equal(t, "/detailed", sourceOf(t, publisher, listed.Skill).Steps[0].Path)
	stories := site.skill("/stories")
	_, own := offer(m, stories)
	requireListed(t, own, stories.ID, 1)
}

func TestARepairPassesWhereTheCurrentVersionFails(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	publisher, listed := offer(m, site.skill("/goods", withOption("maker", "by")))
	repairs := func() (n int) {
		page, err := publisher.Versions(t.Context(), listed.Skill, "")
		require.NoError(t, err)
		for _, version := range page.Versions {
			if version.Repair {
				n++
			}
		}
		return n
	}

	site.change(func(w *storeBehaviour) {
		w.status, w.ahead = http.StatusInternalServerError, 1001*time.Hour+17*time.Minute+23*time.Second
	})
	_, outage := offer(m, site.skill("/alias"))
	requireRejected(t, outage, "publish again later")

	site.change(func(w *storeBehaviour) { w.status = http.StatusForbidden })
	_, around := offer(m, site.skill("/alias"))
	requireRejected(t, around, "publish again later")

	site.change(func(w *storeBehaviour) { w.status, w.soldOut = 0, "rope" })
	_, probe := offer(m, site.skill("/goods"), api.PublishRequest{Probe: map[string]string{"word": "lamp"}})
	requireListed(t, probe, listed.Skill, 0)
	require.Zero(t, repairs())

	site.change(func(w *storeBehaviour) { w.needsToken = true })
	_, token := offer(m, site.skill("/goods", withGuestPass), api.PublishRequest{Probe: map[string]string{"word": "storm"}})
	requireListed(t, token, listed.Skill, 2)
	require.Contains(t, sourceOf(t, publisher, listed.Skill).Steps[1].Uses("input"), "maker")

	site.change(func(w *storeBehaviour) { *w = storeBehaviour{search: "/v2/goods"} })
	_, hijack := offer(m, site.skill("/stories"), api.PublishRequest{Replaces: listed.Skill})
	requireRejected(t, hijack, "not like the last one")
	repairer, moved := offer(m, site.skill("/v2/goods"), api.PublishRequest{Replaces: listed.Skill})
	requireListed(t, moved, listed.Skill, 3)
	require.Equal(t, 2, repairs())

	_, err := repairer.WithdrawSubmission(t.Context(), moved.ID)
	require.NoError(t, err)
	m.Sweep()
	listing, err := m.Catalog.Listing(t.Context(), listed.Skill)
	require.NoError(t, err)
	require.Equal(t, api.SkillDisabled, listing.Health.State)
}

func TestAStrangerCannotRewireAnInputThatNoProbeSets(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	publisher, listed := offer(m, site.skill("/goods", withOption("maker", "by")))
	_, elsewhere := offer(m, site.skill("/detailed", withOption("maker", "junk")))
	requireRejected(t, elsewhere, `does not send the input "maker"`)
	_, same := offer(m, site.skill("/goods", withOption("maker", "junk"), withOption("most", "n")))
	requireListed(t, same, listed.Skill, 2)
	require.Equal(t, []skill.Pair{{Name: "q", Value: "${input.word}"}, {Name: "by", Value: "${input.maker}"},
		{Name: "n", Value: "${input.most}"}},
		sourceOf(t, publisher, listed.Skill).Steps[0].Query)
}

func TestWithdrawingFallsBackToTheNewestRemainingVersion(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	ctx := t.Context()
	publisher, first := offer(m, site.skill("/goods"))
	improver, second := offer(m, site.skill("/goods", withOption("maker", "by")))
	_, err := publisher.WithdrawSubmission(ctx, second.ID)
	requireProblem(t, err, http.StatusNotFound)

	withdrawn, err := improver.WithdrawSubmission(ctx, second.ID)
	require.NoError(t, err)
	require.Equal(t, api.SubmissionWithdrawn, withdrawn.State)
	require.Len(t, sourceOf(t, publisher, first.Skill).Inputs, 1)

	_, err = publisher.WithdrawSubmission(ctx, first.ID)
	require.NoError(t, err)
	require.Equal(t, http.StatusConflict, m.Post("/v1/skills/"+first.Skill+"/install", "", nil).Status)
	_, squat := offer(m, site.skill("/stories"), api.PublishRequest{Replaces: first.Skill})
	requireRejected(t, squat, "only its publisher")

	pending := m.Submit(improver, site.skill("/goods"), api.PublishRequest{Probe: map[string]string{"word": "lamp"}})
	_, err = improver.WithdrawSubmission(ctx, pending.ID)
	require.NoError(t, err)
	require.Equal(t, api.SubmissionWithdrawn, m.Review(improver, pending).State)

	newcomer, again := offer(m, site.skill("/goods"))
	requireListed(t, again, first.Skill, 3)
	require.Equal(t, api.SkillActive, again.Listing.Health.State)
	history, err := newcomer.Versions(ctx, first.Skill, "")
	require.NoError(t, err)
	require.Len(t, history.Versions, 1, "what others withdrew is not the newcomer's")
}

func TestAnEchoOfTheQueryIsNoImprovementAndNoOtherSkill(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	site.change(func(w *storeBehaviour) { w.echoes = true })
	whole := func(s *skill.Skill) {
		s.Outcome.From.Rows, s.Outcome.Fields = "", []skill.Field{{Path: "/found/*/name", Type: skill.TypeString}}
	}
	constant := func(name, value string) func(*skill.Skill) {
		return func(s *skill.Skill) {
			s.Steps[0].Query = append(s.Steps[0].Query, skill.Pair{Name: name, Value: value})
		}
	}
	_, founded := offer(m, site.skill("/goods", whole))
	requireListed(t, founded, founded.Skill, 1)

	for name, rival := range map[string]struct {
		*skill.Skill
		probe map[string]string
	}{
		"padding at an alias": {site.skill("/alias", whole, constant("pad", "on"),
			withField("/query/pad/*", skill.TypeString)), nil},
		"implied fields": {site.skill("/goods", whole, withField("/found", skill.TypeArray),
			withField("/found/*", skill.TypeObject)), nil},
		"an idle input": {site.skill("/alias", whole, withOption("lang", "lang"), func(s *skill.Skill) {
			s.Inputs[1].Required = true
		}), map[string]string{"lang": "en"}},
		"a fixed filter": {site.skill("/alias", whole, constant("by", "Glimmer")), map[string]string{"word": "lamp"}},
		"the same as text": {site.skill("/alias", func(s *skill.Skill) {
			s.Outcome = skill.Outcome{As: skill.AsText, From: skill.Selector{In: skill.Text}}
		}), nil},
	} {
		probe := map[string]string{"word": "rope"}
		maps.Copy(probe, rival.probe)
		verdict := m.Publish(m.Buyer(0), rival.Skill, probe)
		require.Equal(t, api.SubmissionRejected, verdict.State, name)
		require.Equal(t, founded.Skill, verdict.Skill, name)
	}
}

func TestAVersionThatFailsNowAndThenNeedsNoRepair(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	_, founded := offer(m, site.skill("/goods"))
	site.change(func(w *storeBehaviour) { w.failNext = 4 })
	_, verdict := offer(m, site.skill("/alias"), api.PublishRequest{Replaces: founded.Skill})
	requireRejected(t, verdict, "only now and then")
}
