package server_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/skill"
)

func TestAHardErrorIsRefusedAndNothingIsStored(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	publisher, rope := m.Buyer(0), map[string]string{"word": "rope"}
	for reason, c := range map[string]struct {
		skill *skill.Skill
		terms api.PublishRequest
	}{
		"unverified listing": {site.skill("/goods", func(s *skill.Skill) {
			s.Steps[0].Method = http.MethodDelete
		}), api.PublishRequest{Probe: rope}},
		"to replace":     {site.skill("/goods"), api.PublishRequest{Probe: rope, Replaces: "nothing"}},
		"public example": {site.skill("/goods"), api.PublishRequest{}},
		"not all of them": {site.skill("/goods"),
			api.PublishRequest{Probe: map[string]string{"word": "rope", "wrod": "rope"}}},
		"email": {site.skill("/goods"),
			api.PublishRequest{Probe: map[string]string{"word": "ada.quill@postbox.net"}}},
		"another site": {site.skill("/goods", func(s *skill.Skill) {
			s.Steps = append([]skill.Step{s.Steps[0]}, s.Steps...)
			s.Steps[0].Origin = "https://collector.invalid"
		}), api.PublishRequest{Probe: rope}},
	} {
		source, err := c.skill.Marshal()
		require.NoError(t, err)
		c.terms.YAML = string(source)
		_, err = publisher.Publish(t.Context(), c.terms)
		requireProblem(t, err, http.StatusBadRequest)
		require.ErrorContains(t, err, reason)
	}
	page, err := publisher.Submissions(t.Context(), "")
	require.NoError(t, err)
	require.Empty(t, page.Submissions)
}

func TestWhatTheMarketCannotRunIsListedOnRequestAndKeptByItsPublisher(t *testing.T) {
	t.Parallel()
	m, site := testmarket.New(t), newStore(t)
	site.change(func(w *storeBehaviour) { w.robots = "User-agent: *\nDisallow: /guest\n" })
	asked := api.PublishRequest{Unverified: true}
	login := func(s *skill.Skill) { s.Login = true }
	publisher, listed := offer(m, site.skill("/goods", login), asked)
	require.Equal(t, api.SkillUnverified, listed.Listing.Health.State)
	require.Equal(t, policy.Default().InstallPrice.Lowest, listed.Listing.Price)
	better := site.skill("/goods", login, withOption("maker", "by"))
	_, stranger := offer(m, better, asked)
	requireRejected(t, stranger, "only its publisher")
	requireListed(t, m.Review(publisher, m.Submit(publisher, better, asked)), listed.Skill, 2)

	forbidden := site.skill("/goods", withGuestPass, func(s *skill.Skill) { s.Steps[1].Query = s.Steps[1].Query[:1] })
	_, unasked := offer(m, forbidden)
	requireRejected(t, unasked, "robots.txt")
	_, squatter := offer(m, forbidden, asked)
	requireListed(t, squatter, forbidden.ID, 1)
	honest, runnable := offer(m, site.skill("/goods"))
	requireListed(t, runnable, site.skill("/goods").ID, 1)
	require.Equal(t, api.SkillActive, runnable.Listing.Health.State)
	require.Len(t, sourceOf(t, honest, runnable.Skill).Steps, 1)
}

func TestStartingReliabilityFollowsTheCapture(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	_, bare := offer(m, newStore(t).skill("/goods"))
	_, described := offer(m, newStore(t).skill("/goods", withField("/*/maker", skill.TypeString),
		withField("/*/price", skill.TypeNumber)))
	_, padded := offer(m, newStore(t).skill("/goods", withField("/*/colour", skill.TypeString),
		withField("/*/size", skill.TypeNumber)))
	require.Greater(t, described.Listing.Health.Reliability, bare.Listing.Health.Reliability)
	require.InDelta(t, bare.Listing.Health.Reliability, padded.Listing.Health.Reliability, 1e-9)
}

func TestPublishingIsLimitedAndItsRecordIsPaged(t *testing.T) {
	t.Parallel()
	limits := policy.Default()
	limits.SubmissionsPerHour = 52
	m, site := testmarket.New(t, func(c *marketplace.Config) { c.Policy = limits }), newStore(t)
	publisher := m.Buyer(0)
	source, err := site.skill("/goods").Marshal()
	require.NoError(t, err)
	request := func(n int) api.PublishRequest {
		return api.PublishRequest{YAML: string(source), Probe: map[string]string{"word": fmt.Sprint("anvil ", n)}}
	}
	// A retry counts like a new submission.
	for n := range limits.SubmissionsPerHour {
		submission, err := publisher.Publish(t.Context(), request(min(n, 50)))
		require.NoError(t, err)
		requireRejected(t, m.Review(publisher, submission), "empty")
	}
	_, err = publisher.Publish(t.Context(), request(0))
	requireProblem(t, err, http.StatusTooManyRequests)

	first, err := publisher.Submissions(t.Context(), "")
	require.NoError(t, err)
	rest, err := publisher.Submissions(t.Context(), first.Next)
	require.NoError(t, err)
	require.Len(t, first.Submissions, 50)
	require.Len(t, rest.Submissions, 1)
	require.Empty(t, rest.Next)

	m.Wait(time.Hour)
	for n := range 20 {
		_, err = publisher.Publish(t.Context(), request(n))
		require.NoError(t, err)
	}
	_, err = publisher.Publish(t.Context(), request(0))
	require.NoError(t, err, "one that is waiting is not queued again")
	_, err = publisher.Publish(t.Context(), request(20))
	requireProblem(t, err, http.StatusTooManyRequests)
}
