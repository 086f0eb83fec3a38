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

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
)

var harbours = map[string]string{"oban": "06:10", "wick": "07:25", "leith": "08:40", "troon": "09:55", "lerwick": "10:05", "mallaig": "11:20"}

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
		_, _ = fmt.Fprintf(w, "<html><title>Tides</title><main><h1>%s</h1><p>High water is at %s today.</p></main>", html.EscapeString(harbour), harbours[harbour])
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
	request := api.BountyRequest{URL: url, Intent: "find high water", Fee: 5 * usdc.Cent, Dummies: testmarket.Dummies("oban", "wick", "leith", "troon", "lerwick")}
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
	t.Cleanup(a.Close)
	return a, join(t, a, m).Client
}

func TestABountyThatHoldsARealInputInAnySpellingIsNotSent(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ own, url, intent, dummy, where string }{
		{"Tokyo", "/", "flights to TOKYO", "Oslo", "the intent"},
		{"São Paulo", "/to/sao-paulo", "flights", "Oslo", "the URL"},
		{"São Paulo", "/?to=S%25C3%25A3o+Paulo&x=100%", "flights", "Oslo", "the URL"},
		{"Jane Okafor", "/", "people", "Tom Okafor", "the to of dummy 1"},
		{"AB-1234", "/", "orders", "xab1234", "the to of dummy 1"},
		{"NRT", "/", "flights", "nrt", "the to of dummy 1"},
		{"東京", "/", "東京の天気", "大阪", "the intent"},
		{"2", "/", "flights for 2 adults", "1", "the intent"},
		{"2", "/v2", "flights", "12", ""},
		{"2026-11-14", "/", "flights", "2026-12-01", ""},
		{"shop", "/{to}", "flights at shop.example", "Oslo", ""},
	} {
		request := api.BountyRequest{URL: "https://shop.example" + c.url, Intent: c.intent, Dummies: []map[string]string{{"to": c.dummy}}}
		if err := requireNoneOf(map[string]string{"to": c.own}, request, "shop.example"); c.where == "" {
			require.NoError(t, err, c.own)
		} else {
			require.ErrorContains(t, err, c.where+" holds your real to", c.own)
		}
	}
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
	require.NoError(t, worker.SetLogin(site.URL, "skipper", "rum and biscuits"))
	_, err := worker.BrowseBounty(ctx, client, b.ID, 1, Visit{Steps: []capture.Step{{Action: capture.Goto, Value: site.URL + "/private/page"}}})
	require.ErrorContains(t, err, "robots.txt forbids")
	require.True(t, site.saw("POST /comments"), "a driver answers for what the page sends")
	site.mu.Lock()
	site.seen = nil
	site.mu.Unlock()

	lease, err := worker.WorkBounty(ctx, client, b)
	require.NoError(t, err)
	require.Equal(t, api.LeasePassed, lease.State, lease.Reason)
	require.False(t, site.saw("POST") || site.saw("/private") || other.saw("GET / "))
	own, err := worker.Skills()
	require.NoError(t, err)
	require.Empty(t, own)
	left, err := filepath.Glob(filepath.Join(worker.workshopsPath(), "*"))
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestAWorkshopHasNoVaultAndReachesLoopbackOnlyInASandbox(t *testing.T) {
	t.Parallel()
	site := newTideSite(t, `<form><input name=user><input type=password name=password></form>`, "")
	worker, err := Open(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, worker.SetLogin(site.URL, "skipper", "rum and biscuits"))
	_, err = worker.ChangeSettings(func(s *Settings) error {
		s.PrivateOrigins = []string{site.URL}
		return nil
	})
	require.NoError(t, err)
	lease := api.Lease{EndsAt: time.Now().Add(time.Hour), Bounty: api.Bounty{ID: "one", Site: site.Listener.Addr().String()}}
	visit := Visit{URL: site.URL, UseProfile: true, Steps: []capture.Step{{Action: capture.Login}}}

	shop, err := worker.openWorkshop("https://market.example", lease)
	require.NoError(t, err)
	_, err = shop.Browse(t.Context(), visit)
	require.ErrorContains(t, err, "private address")
	// With no robots.txt to ask for, only the proxy is in the way.
	shop.workshop.prober.Robots = nil
	_, err = shop.Browse(t.Context(), visit)
	require.Error(t, err)
	require.False(t, site.saw("GET"))

	shop, err = worker.openWorkshop(site.URL, lease)
	require.NoError(t, err)
	_, err = shop.Browse(t.Context(), visit)
	require.ErrorIs(t, err, errNoLogins)
	shop.workshop.EndsAt = time.Now()
	_, err = shop.Browse(t.Context(), visit)
	require.ErrorContains(t, err, "lease has run out")
}

func TestAnUnattendedWorkerGivesUpWhatNeedsADriver(t *testing.T) {
	t.Parallel()
	m := testmarket.New(t)
	site := newTideSite(t, `<form action=/tides><input name=a><input name=b></form>`, "")
	worker, client := member(t, m)
	lease, err := worker.WorkBounty(t.Context(), client, m.PostBounty(m.Buyer(usdc.Dollar), tideBounty(site.URL)))
	require.ErrorIs(t, err, ErrNeedsDriver)
	require.Equal(t, api.LeaseReleased, lease.State)
	require.Equal(t, api.BountyOpen, lease.Bounty.State)
}

func TestAPlainFormIsFilledByItsFieldsNames(t *testing.T) {
	t.Parallel()
	fields := []capture.Field{
		{Ref: "menu", Kind: "search", Name: "q", Aside: true}, {Ref: "origin", Kind: "text", Name: "f1", Label: "From (airport)"},
		{Ref: "cabin", Kind: "select", Name: "cabinClass"}, {Ref: "secret", Kind: "password", Name: "pin"},
	}
	actions, err := formActions(fields, []string{"from", "cabin_class"})
	require.NoError(t, err)
	require.Equal(t, []Action{{"select", "cabin", "{cabin_class}"}, {"fill", "origin", "{from}"}, {"press", "", "Enter"}}, actions)
	actions, err = formActions(fields, []string{"word"})
	require.NoError(t, err)
	require.Equal(t, "menu", actions[0].Ref)
	_, err = formActions(fields, []string{"from", "pin"})
	require.ErrorIs(t, err, ErrNeedsDriver)
}

func TestResolvePostsABountyOnlyByOptInOnceAndWithinItsCap(t *testing.T) {
	t.Parallel()
	m, ctx := busyMarket(t), t.Context()
	site := newTideSite(t, "", "")
	user, client := member(t, m)
	request := tideBounty(site.URL + "/harbours/{word}")
	intent := Intent{Text: request.Intent, URL: request.URL, Dummies: request.Dummies, Expected: request.Expected, Call: replay.Call{Inputs: map[string]string{"word": "atlantis"}}}
	resolve := func(wantNote string) Resolution {
		t.Helper()
		r := resolved(t, user, intent)
		if r.Page != nil {
			require.NoError(t, user.ClosePage(r.Page.Session))
		}
		require.Contains(t, fmt.Sprint(r.Notes), wantNote)
		return r
	}
	setBounty := func(b BountySettings) {
		_, err := user.ChangeSettings(func(s *Settings) error {
			s.Bounty = b
			return nil
		})
		require.NoError(t, err)
	}
	require.Empty(t, resolve("has not set bounty.fee").Bounty)

	setBounty(BountySettings{Fee: request.Fee, DailyCap: request.Fee, WaitSeconds: 1})
	intent.DryRun = true
	require.Empty(t, resolve("").Bounty)
	posted, err := client.OwnBounties(ctx, api.BountyQuery{})
	require.NoError(t, err)
	require.Empty(t, posted.Bounties, "a dry run posts nothing")
	intent.DryRun = false
	require.Equal(t, PathBrowser, resolve("nobody delivered in time").Path)

	setBounty(BountySettings{Fee: request.Fee, DailyCap: request.Fee, WaitSeconds: 300})
	worker, workerClient := member(t, m)
	worked := make(chan error, 1)
	go func() { worked <- workOnce(ctx, worker, workerClient) }()
	first := resolve("gave your call no answer")
	require.NoError(t, <-worked)
	require.Equal(t, request.Fee, first.Cost.Bounty)

	intent.Inputs["word"] = "mallaig"
	second := resolve("")
	require.Equal(t, PathBounty, second.Path)
	require.Contains(t, string(second.Result.Result), harbours["mallaig"])
	require.Equal(t, first.Bounty, second.Bounty)
	require.Zero(t, second.Cost.Bounty)
	history, err := client.Bounty(ctx, first.Bounty)
	require.NoError(t, err)
	require.Equal(t, api.BountyPaid, history.State)
	require.Equal(t, PathInstalled, resolve("").Path)
	intent.Not, intent.NoneFits = []string{second.Skill}, true
	require.NotEqual(t, PathBounty, resolve("is not what you meant").Path, "the paid bounty does not bring it back")
	intent.Not = nil

	intent.URL, intent.Inputs["word"] = newTideSite(t, "", "").URL+"/harbours/{word}", "atlantis"
	require.Empty(t, resolve("bounty.daily_cap is $0.05").Bounty)
	intent.Text = "find high water at Atlantis"
	require.Empty(t, resolve("the intent holds your real word").Bounty)
	require.NoError(t, user.SetLogin(strings.TrimSuffix(intent.URL, "/harbours/{word}"), "skipper", "rum and biscuits"))
	require.Empty(t, resolve("you have a login for this site").Bounty)
}

func workOnce(ctx context.Context, worker *Agent, market api.Client) error {
	for {
		open, err := market.Bounties(ctx, api.BountyQuery{State: api.BountyOpen})
		if err == nil && len(open.Bounties) > 0 {
			_, err = worker.WorkBounty(ctx, market, open.Bounties[0])
			return err
		}
		if err != nil {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func TestRealInputsGoUnaskedOnlyToTheBountysHostAndTheSitesMainOnes(t *testing.T) {
	t.Parallel()
	for origin, expected := range map[string]bool{
		"https://shop.host.example": true, "https://api.host.example": true, "https://worker.host.example": false, "http://shop.host.example": false,
	} {
		s := &skill.Skill{Site: "host.example", Steps: []skill.Step{{Origin: origin}, {Origin: "https://shop.host.example"}}}
		require.Equal(t, expected, unexpectedOrigin(s, "https://shop.host.example/{word}") == "", origin)
	}
}

func TestAValidatorSignsThatASkillFailsOnlyIfTheInputCannotBeTheCause(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	validator, client := member(t, m)
	_, err := client.Stake(ctx, usdc.Dollar)
	require.NoError(t, err)
	m.Validator(usdc.Dollar)
	m.Validator(usdc.Dollar)
	shop, requester := m.ShopSkill("Find stock"), m.Buyer(usdc.Dollar)
	id := m.PostBounty(requester, testmarket.ShopBounty(shop, 10*usdc.Cent)).ID
	m.Deliver(m.Buyer(0), id, shop)
	_, err = requester.RejectBounty(ctx, id, usdc.Cent)
	require.NoError(t, err)
	own, err := client.Validator(ctx)
	require.NoError(t, err)

	unproven, err := validator.Attest(ctx, client, own.Cases[0])
	require.NoError(t, err)
	require.True(t, unproven.NeedsLook && unproven.Works == nil, "an answer alone is no verdict")

	expired := own.Cases[0]
	expired.Inputs = map[string]string{"word": "yesterday's catch"}
	finding, err := validator.Attest(ctx, client, expired)
	require.NoError(t, err)
	require.Nil(t, finding.Works)

	for path, blamed := range map[string]bool{"/gone": true, "/harbours/${input.word}": false} {
		site := newTideSite(t, "", "")
		shop.Site, shop.Steps[0].Origin, shop.Steps[0].Path = site.Listener.Addr().String(), site.URL, path
		require.Equal(t, blamed, blamesSkill(shop, guestProber(m.URL).Probe(ctx, shop, expired.Inputs)), path)
	}
}
