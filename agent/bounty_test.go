package agent

import (
	"context"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/bounty"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
)

var harbours = map[string]string{
	"oban": "06:10", "wick": "07:25", "leith": "08:40", "troon": "09:55", "lerwick": "10:05", "mallaig": "11:20",
}

// A tideSite has a page for each harbour, and a front page that a test chooses.
type tideSite struct {
	*httptest.Server
	front, robots string
	mu            sync.Mutex
	seen          []string
}

func newTideSite(t *testing.T, front, robots string) *tideSite {
	s := &tideSite{front: front, robots: robots}
	s.Server = httptest.NewServer(s)
	t.Cleanup(s.Close)
	return s
}

func (s *tideSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.seen = append(s.seen, fmt.Sprint(r.Method, " ", r.URL.Path, " ", r.Header["Cookie"]))
	s.mu.Unlock()
	harbour := strings.TrimPrefix(r.URL.Path, "/harbours/")
	if r.URL.Path == "/tides" {
		harbour = r.FormValue("harbour")
	}
	switch {
	case r.URL.Path == "/robots.txt":
		_, _ = fmt.Fprint(w, s.robots)
	case r.URL.Path == "/":
		_, _ = fmt.Fprint(w, "<html><title>Tides</title><h1>Tide tables for the whole coast</h1>", s.front)
	case harbours[harbour] != "":
		_, _ = fmt.Fprintf(w, "<html><title>Tides</title><main><h1>%s</h1><p>High water is at %s today.</p></main>",
			html.EscapeString(harbour), harbours[harbour])
	default:
		http.NotFound(w, r)
	}
}

func (s *tideSite) saw(part string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.seen, func(request string) bool { return strings.Contains(request, part) })
}

func tideBounty(url string) api.BountyRequest {
	request := api.BountyRequest{
		URL: url, Intent: "find high water", Fee: 5 * usdc.Cent,
		Dummies: testmarket.Dummies("oban", "wick", "leith", "troon", "lerwick"),
	}
	for _, dummy := range request.Dummies {
		request.Expected = append(request.Expected, harbours[dummy["word"]])
	}
	return request
}

func busyMarket(t *testing.T) *testmarket.Market {
	m := testmarket.New(t, func(c *marketplace.Config) { c.Tick = time.Second })
	require.NoError(t, m.StartJobs(t.Context()))
	return m
}

func member(t *testing.T, m *testmarket.Market) (*Agent, api.Client) {
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(a.Sessions.CloseAll)
	return a, join(t, a, m).Client
}

func TestAWorkersBrowserHasNoLoginsAndSendsNothingForbidden(t *testing.T) {
	t.Parallel()
	m, ctx := busyMarket(t), t.Context()
	other := newTideSite(t, "", "")
	site := newTideSite(t, fmt.Sprintf(`<header><input name=q></header><form action=/tides><label>Word <input name=harbour></label></form>
		<iframe src=%q></iframe><script>fetch('/private/log'); fetch('/comments', {method: 'POST'}); navigator.sendBeacon('/beacon')</script>`, other.URL),
		"User-agent: *\nDisallow: /private")
	b := m.PostBounty(m.Buyer(usdc.Dollar), tideBounty(site.URL+"/"))
	worker, client := member(t, m)
	require.NoError(t, worker.Vault.SetLogin(site.URL, "skipper", "rum and biscuits"))
	_, err := worker.Worker.Browse(ctx, client, b.ID, 1, teach.Demonstration{
		Steps: []capture.Step{{Action: capture.Goto, Value: site.URL + "/private/page"}},
	})
	require.ErrorContains(t, err, "robots.txt forbids")
	require.True(t, site.saw("POST /comments"), "a driver answers for what the page sends")
	site.mu.Lock()
	site.seen = nil
	site.mu.Unlock()

	lease, err := worker.Worker.Work(ctx, client, b)
	require.NoError(t, err)
	require.Equal(t, api.LeasePassed, lease.State, lease.Reason)
	require.False(t, site.saw("POST") || site.saw("/private") || other.saw("GET / "))
	own, err := worker.Library.Skills()
	require.NoError(t, err)
	require.Empty(t, own)
	left, err := filepath.Glob(worker.Home.Path("workshops", "*"))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestAnUnattendedWorkerGivesUpWhatNeedsADriver(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	site := newTideSite(t, `<form action=/tides><input name=a><input name=b></form>`, "")
	worker, client := member(t, m)
	lease, err := worker.Worker.Work(t.Context(), client, m.PostBounty(m.Buyer(usdc.Dollar), tideBounty(site.URL)))
	require.ErrorIs(t, err, bounty.ErrNeedsDriver)
	require.Equal(t, api.LeaseReleased, lease.State)
	require.Equal(t, api.BountyOpen, lease.Bounty.State)
}

func TestResolvePostsABountyOnlyByOptInOnceAndWithinItsCap(t *testing.T) {
	t.Parallel()
	m, ctx := busyMarket(t), t.Context()
	site := newTideSite(t, "", "")
	user, client := member(t, m)
	request := tideBounty(site.URL + "/harbours/{word}")
	intent := resolve.Intent{
		Text: request.Intent, URL: request.URL, Dummies: request.Dummies, Expected: request.Expected,
		Call: replay.Call{Inputs: map[string]string{"word": "atlantis"}},
	}
	resolveIntent := func(wantNote string) resolve.Resolution {
		t.Helper()
		r := resolved(t, user, intent)
		if r.Page != nil {
			require.NoError(t, user.Sessions.Close(r.Page.Session))
		}
		require.Contains(t, fmt.Sprint(r.Notes), wantNote)
		return r
	}
	setBounty := func(b home.BountySettings) {
		_, err := user.Home.ChangeSettings(func(s *home.Settings) error {
			s.Bounty = b
			return nil
		})
		require.NoError(t, err)
	}
	require.Empty(t, resolveIntent("has not set bounty.fee").Bounty)

	setBounty(home.BountySettings{Fee: request.Fee, DailyCap: request.Fee, WaitSeconds: 1})
	intent.DryRun = true
	require.Empty(t, resolveIntent("").Bounty)
	posted, err := client.OwnBounties(ctx, api.BountyQuery{})
	require.NoError(t, err)
	require.Empty(t, posted.Bounties, "a dry run posts nothing")
	intent.DryRun = false
	require.Equal(t, resolve.PathBrowser, resolveIntent("nobody delivered in time").Path)

	setBounty(home.BountySettings{Fee: request.Fee, DailyCap: request.Fee, WaitSeconds: 300})
	worker, workerClient := member(t, m)
	worked := make(chan error, 1)
	go func() { worked <- workOnce(ctx, worker, workerClient) }()
	first := resolveIntent("gave your call no answer")
	require.NoError(t, <-worked)
	require.Equal(t, request.Fee, first.Cost.Bounty)

	intent.Inputs["word"] = "mallaig"
	second := resolveIntent("")
	require.Equal(t, resolve.PathBounty, second.Path)
	require.Contains(t, string(second.Result.Result), harbours["mallaig"])
	require.Equal(t, first.Bounty, second.Bounty)
	require.Zero(t, second.Cost.Bounty)
	history, err := client.Bounty(ctx, first.Bounty)
	require.NoError(t, err)
	require.Equal(t, api.BountyPaid, history.State)
	require.Equal(t, resolve.PathInstalled, resolveIntent("").Path)
	intent.Not, intent.NoneFits = []string{second.Skill}, true
	require.NotEqual(t, resolve.PathBounty, resolveIntent("is not what you meant").Path, "the paid bounty does not bring it back")
	intent.Not = nil

	intent.URL, intent.Inputs["word"] = newTideSite(t, "", "").URL+"/harbours/{word}", "atlantis"
	require.Empty(t, resolveIntent("bounty.daily_cap is $0.05").Bounty)
	intent.Text = "find high water at Atlantis"
	require.Empty(t, resolveIntent("the intent holds your real word").Bounty)
	require.NoError(t, user.Vault.SetLogin(strings.TrimSuffix(intent.URL, "/harbours/{word}"), "skipper", "rum and biscuits"))
	require.Empty(t, resolveIntent("you have a login for this site").Bounty)
}

func workOnce(ctx context.Context, worker *Agent, market api.Client) error {
	for {
		open, err := market.Bounties(ctx, api.BountyQuery{State: api.BountyOpen})
		if err == nil && len(open.Bounties) > 0 {
			_, err = worker.Worker.Work(ctx, market, open.Bounties[0])
			return err
		}
		if err != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func TestAValidatorSignsThatASkillFailsOnlyIfTheInputCannotBeTheCause(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	validator, client := member(t, m)
	_, err := client.AsValidator().Stake(ctx, usdc.Dollar)
	require.NoError(t, err)
	m.Validator(usdc.Dollar)
	m.Validator(usdc.Dollar)
	shop, requester := m.ShopSkill("Find stock"), m.Buyer(usdc.Dollar)
	id := m.PostBounty(requester, testmarket.ShopBounty(shop, 10*usdc.Cent)).ID
	m.Deliver(m.Buyer(0), id, shop)
	_, err = requester.RejectBounty(ctx, id, usdc.Cent)
	require.NoError(t, err)
	own, err := client.AsValidator().Validator(ctx)
	require.NoError(t, err)

	unproven, err := validator.Validator.Attest(ctx, client, own.Cases[0])
	require.NoError(t, err)
	require.True(t, unproven.NeedsLook && unproven.Works == nil, "an answer alone is no verdict")

	expired := own.Cases[0]
	expired.Inputs = map[string]string{"word": "yesterday's catch"}
	finding, err := validator.Validator.Attest(ctx, client, expired)
	require.NoError(t, err)
	require.Nil(t, finding.Works)

}
