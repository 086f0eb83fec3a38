package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

// A listedShop is a market with one listed skill, and the site of that skill. A test can change the site's answers, and
// so break the skill.
type listedShop struct {
	*testmarket.Market
	t          *testing.T
	site       *httptest.Server
	field      atomic.Value
	publisher  *testmarket.Buyer
	submission string
	id         string
}

var ropeProbe = map[string]string{"word": "rope"}

// listShop starts a market, and lists a skill that reads the field "caption".
func listShop(t *testing.T, options ...func(*marketplace.Config)) *listedShop {
	t.Helper()
	c := &listedShop{Market: testmarket.New(t, options...), t: t}
	c.field.Store("caption")
	c.site = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/lookup" {
			http.NotFound(w, r)
			return
		}
		found := []map[string]string{}
		for _, name := range []string{"rope", "rope ladder", "lamp"} {
			if strings.Contains(name, r.URL.Query().Get("needle")) {
				found = append(found, map[string]string{c.field.Load().(string): name, "aisle": "seven"})
			}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(found)
	}))
	t.Cleanup(c.site.Close)
	c.publisher = c.Buyer(0)
	submission := c.Publish(c.publisher, c.skill("caption"), ropeProbe)
	require.Equal(t, api.SubmissionListed, submission.State, submission.Reason)
	c.submission, c.id = submission.ID, submission.Skill
	return c
}

func (c *listedShop) skill(field string) *skill.Skill {
	c.t.Helper()
	s, err := skill.Parse(fmt.Appendf(nil, `
format: wayfare/v1
id: chandler
name: find-stock
description: Find stock at the chandler
site: %q
inputs: [{name: word, type: string, required: true}]
steps:
  - {method: GET, origin: %q, path: /lookup, query: [{name: needle, value: "${input.word}"}]}
outcome: {as: data, from: {in: json, rows: /*}, fields: [{path: /*/aisle, type: string}, {path: /*/%s, type: string}]}
`, c.site.Listener.Addr().String(), c.site.URL, field))
	require.NoError(c.t, err)
	s.ID = identity.Derive(s)
	return s
}

func (c *listedShop) listing() api.Listing {
	c.t.Helper()
	listing, err := c.Catalog.Listing(c.t.Context(), c.id)
	require.NoError(c.t, err)
	return listing
}

// sweeps lets six hours pass and runs the sweep, n times. It returns the skill's health.
func (c *listedShop) sweeps(n int) api.Health {
	c.t.Helper()
	for range n {
		c.Wait(6 * time.Hour)
		c.Sweep()
	}
	return c.listing().Health
}

// customer returns a wallet whose clock follows the market's.
func (c *listedShop) customer(funds usdc.Amount) *testmarket.Buyer {
	c.t.Helper()
	b := c.Buyer(funds)
	b.Config.Now, b.Config.Dir = c.Now, c.t.TempDir()
	b.Client = c.Client(b.Config)
	return b
}

// sell returns a new wallet that has bought the skill by transfer, and what it paid.
func (c *listedShop) sell() (*testmarket.Buyer, usdc.Amount) {
	c.t.Helper()
	buyer := c.customer(usdc.Dollar)
	_, receipt, err := buyer.Install(c.t.Context(), c.id, usdc.Dollar)
	require.NoError(c.t, err)
	return buyer, receipt.Amount
}

func (c *listedShop) balance(b *testmarket.Buyer) usdc.Amount {
	return c.InBook(accounts.Balance.Of(b.Address))
}

func TestASkillGoesFromListedThroughDisabledToRepaired(t *testing.T) {
	t.Parallel()
	c, ctx := listShop(t), t.Context()
	searcher := c.customer(usdc.Dollar)
	found := func() int {
		results, _, err := searcher.Search(ctx, api.SearchRequest{Query: "find stock at the chandler"}, api.AnyPrice)
		require.NoError(t, err)
		return len(results.Results)
	}
	served, servedPaid := c.sell()
	require.Equal(t, api.SkillActive, c.sweeps(1).State)
	healthy := c.listing()

	c.field.Store("heading")
	wronged, wrongedPaid := c.sell()
	health := c.sweeps(1)
	require.True(t, health.Drifted)
	require.Equal(t, api.SkillActive, health.State)
	require.Equal(t, api.SkillDeprecated, c.sweeps(2).State)
	require.Less(t, c.listing().Price, healthy.Price)
	require.Equal(t, 1, found())
	require.Zero(t, c.balance(wronged))

	require.Equal(t, api.SkillDisabled, c.sweeps(2).State)
	require.Zero(t, found())
	_, _, err := searcher.Install(ctx, c.id, usdc.Dollar)
	requireProblem(t, err, http.StatusConflict)
	c.sweeps(1)
	require.Equal(t, wrongedPaid, c.balance(wronged))
	require.Zero(t, c.balance(served))
	require.Equal(t, servedPaid,
		c.InBook(accounts.Held.Of(c.publisher.Address))+c.InBook(accounts.InstallRevenue)+c.InBook(accounts.Reserve))

	repairs, err := searcher.Repairs(ctx, healthy.Site, api.PageQuery{})
	require.NoError(t, err)
	require.Len(t, repairs.Skills, 1)
	require.Equal(t, 6, repairs.Skills[0].Failing)
	require.Contains(t, repairs.Skills[0].LastFailure, "lost a field")
	checks, err := searcher.Checks(ctx, c.id, api.PageQuery{})
	require.NoError(t, err)
	require.Len(t, checks.Checks, 7)
	public, err := json.Marshal([]any{repairs, checks, c.listing()})
	require.NoError(t, err)
	require.NotRegexp(t, "lookup|needle|heading", string(public),
		"a listing names its result's fields, and nothing that an install sells")

	repair := c.Publish(c.customer(0), c.skill("heading"), ropeProbe)
	require.Equal(t, api.SubmissionListed, repair.State, repair.Reason)
	require.Equal(t, 2, c.listing().Version)
	health = c.sweeps(1)
	require.Equal(t, api.SkillActive, health.State)
	require.False(t, health.Drifted)
	require.Equal(t, 1, found())
	repairs, err = searcher.Repairs(ctx, "", api.PageQuery{})
	require.NoError(t, err)
	require.Empty(t, repairs.Skills)

	// The repair is free to an owner. A refunded wallet owns nothing, and may buy again.
	source, err := served.Source(ctx, c.id)
	require.NoError(t, err)
	require.Contains(t, source.YAML, "heading")
	_, err = wronged.Source(ctx, c.id)
	requireProblem(t, err, http.StatusForbidden)
	_, _, err = wronged.Install(ctx, c.id, usdc.Dollar)
	require.NoError(t, err)
	c.RequireReconciled()
}

func TestTheJobsSweepAndRefundByThemselves(t *testing.T) {
	t.Parallel()
	c := listShop(t, func(config *marketplace.Config) { config.Tick = 100 * time.Millisecond })
	buyer, paid := c.sell()
	c.site.Close()
	require.Equal(t, api.SkillDeprecated, c.sweeps(4).State)
	c.Wait(6 * time.Hour)
	require.NoError(t, c.StartJobs(t.Context()))
	require.Eventually(t, func() bool { return c.balance(buyer) == paid }, time.Minute, 10*time.Millisecond)
	require.Equal(t, api.SkillDisabled, c.listing().Health.State)
}

func TestPagesOfChecksAndRepairsRefuseBadCursors(t *testing.T) {
	t.Parallel()
	c := listShop(t)
	for _, at := range []api.PageQuery{{Limit: -1}, {Limit: 201}, {Cursor: "\x00"}, {Cursor: "99999999999 "}} {
		_, err := c.publisher.Checks(t.Context(), c.id, at)
		requireProblem(t, err, http.StatusBadRequest)
		_, err = c.publisher.Repairs(t.Context(), "", at)
		requireProblem(t, err, http.StatusBadRequest)
	}
	_, err := c.publisher.Repairs(t.Context(), "\xff", api.PageQuery{})
	requireProblem(t, err, http.StatusBadRequest)
	_, err = c.publisher.Checks(t.Context(), "nothing", api.PageQuery{})
	requireProblem(t, err, http.StatusNotFound)
}
