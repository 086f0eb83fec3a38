package agent

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/publish"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func join(t *testing.T, a *Agent, m *testmarket.Market) *testmarket.Buyer {
	t.Helper()
	user := m.Buyer(usdc.Dollar)
	a.Markets.URL = m.URL
	require.NoError(t, a.Purse.SaveKey(user.Key))
	_, err := a.Purse.ChangeSettings(func(w *purse.Settings) { w.Network, w.RPCURL = solana.Devnet.Name, m.Cluster.URL })
	require.NoError(t, err)
	return user
}

// list has a stranger publish the search where it is now.
func (c *chandlery) list(m *testmarket.Market, replaces string) string {
	seller := m.Buyer(0)
	verdict := m.Review(seller, m.Submit(seller, c.search("", "Find goods in a chandlery"),
		api.PublishRequest{Probe: map[string]string{"word": "rope"}, Replaces: replaces}))
	require.Equal(c.t, api.SubmissionListed, verdict.State, verdict.Reason)
	return verdict.Skill
}

func TestSkillsThatFitEquallyAreOfferedAndTheChosenOneNeedsNoSecondSearch(t *testing.T) {
	t.Parallel()
	m, c, rival := testmarket.New(t), newChandlery(t), newChandlery(t)
	join(t, c.Agent, m)
	ids := []string{c.list(m, ""), rival.list(m, "")}
	intent := wanting("chandlery goods", "lamp")
	tie := resolved(t, c.Agent, intent)
	require.Equal(t, resolve.CodeSkillChoice, tie.Code)
	require.ElementsMatch(t, ids, idsOf(tie.Candidates))
	require.Equal(t, usdc.Amount(1000), tie.Cost.Total)

	intent.Skill = tie.Candidates[1].ID
	bought := resolved(t, c.Agent, intent)
	require.Equal(t, replay.Succeeded, bought.Status, bought.Reason)
	require.Equal(t, []usdc.Amount{0, tie.Candidates[1].Price}, []usdc.Amount{bought.Cost.Search, bought.Cost.Install})
	require.NoError(t, c.Library.Forget(intent.Skill))
	require.Zero(t, resolved(t, c.Agent, intent).Cost.Total, "a wallet pays for a skill once")

	_, err := c.Resolver.Resolve(t.Context(), resolve.Intent{Skill: "no-such-skill"})
	require.ErrorIs(t, err, library.ErrNotInstalled)
}

func TestAMarketThatHangsCostsOneTimeout(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	var asked atomic.Int64
	m.Handle(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		<-r.Context().Done()
	}))
	c.Markets.Timeout = 2 * time.Second
	for range 3 {
		r := resolved(t, c.Agent, wanting("chandlery goods", "lamp"))
		require.Equal(t, resolve.CodeNoSkill, r.Code)
		require.Contains(t, r.Notes[0].String(), "the market did not answer")
	}
	c.learned("goods", "chandlery goods")
	require.Equal(t, replay.Succeeded, resolved(t, c.Agent, wanting("chandlery goods", "lamp")).Status)
	require.EqualValues(t, 1, asked.Load())
}

func TestABrokenSkillIsUpdatedFromTheMarketButABadInputBreaksNothing(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	id := c.list(m, "")
	require.Equal(t, id, resolved(t, c.Agent, wanting("chandlery goods", "rope")).Skill)
	mistaken := resolved(t, c.Agent, wanting("chandlery goods", "nonesuch"))
	require.Equal(t, replay.CodeNotFound, mistaken.Code)
	require.Contains(t, mistaken.Next.String(), "still works")

	c.path.Store(new("/v2/goods"))
	c.list(m, id)
	healed := resolved(t, c.Agent, wanting("chandlery goods", "lamp"))
	require.Equal(t, resolve.PathMarket, healed.Healed, healed.Reason)
	require.JSONEq(t, `[{"name":"polished brass storm lamp"}]`, string(healed.Result.Result))
	require.Zero(t, healed.Cost.Total)
	require.Empty(t, resolved(t, c.Agent, wanting("chandlery goods", "rope")).Healed)
}

func TestReadsAreCheckedEverySixHoursAndUpdatedIfBroken(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	id := c.list(m, "")
	resolved(t, c.Agent, wanting("chandlery goods", "rope"))
	checkAfter := func(d time.Duration) (calls int64, broken bool) {
		before := c.calls.Load()
		c.ahead.Add(int64(d))
		require.NoError(t, c.Checker.CheckDue(t.Context()))
		i, err := c.Library.Inspect(id)
		require.NoError(t, err)
		return c.calls.Load() - before, i.Broken != ""
	}
	calls, _ := checkAfter(5 * time.Hour)
	require.Zero(t, calls)
	calls, broken := checkAfter(time.Hour)
	require.EqualValues(t, 1, calls)
	require.False(t, broken)

	// The market would refuse a signature made hours ahead, so the check is made due instead.
	c.ahead.Store(0)
	c.path.Store(new("/v2/goods"))
	_, broken = checkAfter(0)
	require.True(t, broken)
	c.list(m, id)
	entry, err := c.Library.Get(id)
	require.NoError(t, err)
	c.Library.Usages().Change(entry, func(u *library.Usage) { u.CheckedAt = time.Time{} })
	_, broken = checkAfter(0)
	require.False(t, broken)
	result, err := c.Runner.Run(t.Context(), id, wanting("", "lamp").Call)
	require.NoError(t, err)
	require.Equal(t, replay.Succeeded, result.Status)
}

func TestSharingNeedsConsentAndSendsNoneOfTheUsersWords(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	user := join(t, c.Agent, m)
	own := c.search("", "find a present for my aunt")
	own.Name = "present-for-aunt"
	require.NoError(t, c.Library.Install(own, library.Source{}))
	private := publish.Offer{Avoid: map[string]string{"word": "a"}}
	require.Empty(t, c.Publisher.Share(t.Context(), own.ID, private))

	_, err := c.Home.ChangeSettings(func(s *home.Settings) error { s.Share = true; return nil })
	require.NoError(t, err)
	nearby := c.search("", "find a present nearby")
	nearby.Steps[0].Query = append(nearby.Steps[0].Query, skill.Pair{Name: "near", Value: "Kleinau"})
	nearby.ID = identity.Derive(nearby)
	require.NoError(t, c.Library.Install(nearby, library.Source{}))
	require.Contains(t, c.Publisher.Share(t.Context(), nearby.ID, publish.Offer{}).String(),
		"the same for every user: near.", "it would need a question")
	require.Contains(t, c.Publisher.Share(t.Context(), own.ID, private).String(), "no neutral word")
	require.Contains(t,
		c.Publisher.Share(t.Context(), own.ID, publish.Offer{Avoid: map[string]string{"word": "lamp"}}).String(), "was shared")
	page, err := user.Submissions(t.Context(), "")
	require.NoError(t, err)
	require.Len(t, page.Submissions, 1)
	require.Equal(t, "Read name from "+own.Site+" by word", m.Review(user, page.Submissions[0]).Listing.Description)
	var stored string
	require.NoError(t,
		m.DB.QueryRow(t.Context(), `SELECT convert_from(source, 'UTF8') || probe::text FROM submissions`).Scan(&stored))
	require.NotRegexp(t, "aunt|lamp", stored)

	own.Login = true
	require.NoError(t, c.Library.Install(own, library.Source{}))
	require.Empty(t, c.Publisher.Share(t.Context(), own.ID, publish.Offer{}))
}

func TestAChosenSkillThatCannotBeBoughtSaysWhy(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	intent := wanting("", "lamp")
	intent.Skill = c.list(m, "")
	_, err := c.Purse.ChangeSettings(func(w *purse.Settings) { w.Caps.PerCall, w.AutoTopUp = 1, 0 })
	require.NoError(t, err)
	refused := resolved(t, c.Agent, intent)
	require.Equal(t, resolve.CodeNotBought, refused.Code)
	require.Contains(t, refused.Reason, "one call may cost")
	require.True(t, refused.Next.Holds(advice.ChangeCaps))

	require.NoError(t, home.WritePrivate(c.Home.Path("wallet", "settings.json"), []byte(`{"caps": {"dayly": 1}}`)))
	_, err = c.Resolver.Resolve(t.Context(), intent)
	require.ErrorIs(t, err, library.ErrNotInstalled)
	require.ErrorContains(t, err, `"dayly"`)
}

func TestBuyingASkillByItsIDClearsTheSearchesOfItsSite(t *testing.T) {
	t.Parallel()
	m, c := testmarket.New(t), newChandlery(t)
	join(t, c.Agent, m)
	id := c.list(m, "")
	site := c.search("", "").Steps[0].Origin
	found, err := c.Resolver.Discover(t.Context(), "chandlery goods", site)
	require.NoError(t, err)
	require.Equal(t, []string{id}, idsOf(found.Candidates))
	wastedOnSite := func() usdc.Amount {
		// With a rediscovery cost of zero the search is weighed, and not made.
		r := resolved(t, c.Agent, resolve.Intent{Text: "another task", URL: site, RediscoveryCost: new(usdc.Amount(0))})
		c.Sessions.CloseAll()
		return r.Adoption.Wasted
	}
	require.Positive(t, wastedOnSite())

	chosen := wanting("", "lamp")
	chosen.Skill = id
	require.Equal(t, replay.Succeeded, resolved(t, c.Agent, chosen).Status)
	require.Zero(t, wastedOnSite())
}
