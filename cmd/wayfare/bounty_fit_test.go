package main

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/bounty"
	"github.com/wayfare-market/wayfare/agent/commission"
	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

var wares = strings.Fields("rope lamp sail oar chart anchor")

func warePrice(name string) string { return fmt.Sprintf("%d.95", 20+slices.Index(wares, name)) }

// shopWithABlog has one search form, which searches its blog.
func shopWithABlog(t *testing.T) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch word := r.FormValue("q"); {
		case r.URL.Path == "/":
			fmt.Fprint(w,
				`<html><title>Shop</title><h1>Everything for the boat</h1><form action=/blog><input type=search name=q></form>`)
		case !slices.Contains(wares, word):
			http.NotFound(w, r)
		case r.URL.Path == "/price":
			fmt.Fprintf(w, `{"price": %s}`, warePrice(word))
		default:
			fmt.Fprintf(w, "<html><title>Blog</title><main><h1>Caring for your %s</h1><p>Part %d of our winter "+
				"series.</p></main>", html.EscapeString(word), slices.Index(wares, word))
		}
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func priceBounty(site string, expect bool) []string {
	args := []string{"bounty", "post", site, "--intent", "the price of a product", "--fee", "0.10", "--input", "word=anchor"}
	for _, name := range wares[:5] {
		if args = append(args, "--dummy", "word="+name); expect {
			args = append(args, "--expect", "$"+warePrice(name))
		}
	}
	return args
}

func priceSkill(t *testing.T, site string) *skill.Skill {
	s, err := skill.Parse(fmt.Appendf(nil, `
format: wayfare/v1
id: price
name: price
description: the price of a product
site: %q
inputs: [{name: word, type: string, required: true}]
steps: [{method: GET, origin: %q, path: /price, query: [{name: q, value: "${input.word}"}]}]
outcome: {as: data, from: {in: json}, fields: [{path: /price, type: number}]}
`, strings.TrimPrefix(site, "http://"), site))
	require.NoError(t, err)
	s.ID = identity.Derive(s)
	return s
}

func TestABlogSearchIsNeverPaidOrListedAsThePriceOfAProduct(t *testing.T) {
	m, ctx, site := testmarket.New(t), t.Context(), shopWithABlog(t)
	require.NoError(t, m.StartJobs(ctx))
	var asValidators []func()
	for range 3 {
		asValidators = append(asValidators, homeOf(t, m, m.Validator(usdc.Dollar)))
	}
	worker := m.Buyer(0)
	asWorker, asRequester := homeOf(t, m, worker), homeOf(t, m, m.Buyer(usdc.Dollar))
	stated, open := jsonOf[api.Bounty](t, 0, priceBounty(site, true)...).ID, jsonOf[api.Bounty](t, 0,
		priceBounty(site, false)...).ID

	asWorker()
	done := jsonOf[workReport](t, 0, "bounty", "work", "--once")
	require.Contains(t, done.Left[stated], "does not hold the expected")
	require.Equal(t, []string{open}, done.Delivered)

	asRequester()
	seen := jsonOf[commission.Collection](t, exitInputRequired, "bounty", "accept", open, "--input", "word=anchor")
	require.Contains(t, string(seen.Result.Result), "Caring for your anchor")
	require.Empty(t, seen.Skill)
	planned := jsonOf[commission.Collection](t, 0, "bounty", "accept", open, "--fits", "--dry-run", "--input", "word=anchor")
	require.Equal(t, replay.Planned, planned.Status)

	_, err := m.DB.Exec(ctx, `UPDATE bounties SET due_at = $2 WHERE id = $1`, open, m.Now().Add(-time.Second))
	require.NoError(t, err)
	require.NoError(t, m.Bounties.Scheduler.Advance(ctx))
	for _, asValidator := range asValidators {
		asValidator()
		require.Equal(t, map[string][]string{"verdicts": {}, "to_judge": {open}},
			jsonOf[map[string][]string](t, 0, "validator", "attest", "--once"))
		require.Contains(t, jsonOf[api.Case](t, 0, "validator", "judge", open).Trials[0].Answer, "winter series")
		jsonOf[bounty.Finding](t, 0, "validator", "judge", open, "fails")
	}
	require.NoError(t, m.Bounties.Scheduler.Advance(ctx))
	require.Equal(t, api.BountyRefunded, jsonOf[api.BountyHistory](t, 0, "bounty", "show", open).State)
	require.Zero(t, m.InBook(accounts.Earnings.Of(worker.Address)))
	submitted, err := worker.Submissions(ctx, "")
	require.NoError(t, err)
	require.Empty(t, submitted.Submissions)
	m.RequireReconciled()
}

func TestADeliveryThatMissedAHiddenAnswerIsJudgedByTheMarketsRuns(t *testing.T) {
	m, site := testmarket.New(t), shopWithABlog(t)
	settleIn(t, m, m.Buyer(usdc.Dollar))
	id := jsonOf[api.Bounty](t, 0, priceBounty(site, true)...).ID
	_, err := m.DB.Exec(t.Context(), `UPDATE bounties SET hidden_expected = '["1.99", "2.99"]'`)
	require.NoError(t, err)
	m.Deliver(m.Buyer(0), id, priceSkill(t, site))
	accept := []string{"bounty", "accept", id, "--input", "word=anchor"}
	for _, flags := range [][]string{nil, {"--fits", "--dry-run"}} {
		seen := jsonOf[commission.Collection](t, exitInputRequired, slices.Concat(accept, flags)...)
		require.Equal(t, api.BountyDelivered, seen.Bounty.State)
		require.Contains(t, seen.Trials[2].Answer, ".95")
	}
	paid := jsonOf[commission.Collection](t, 0, append(accept, "--fits")...)
	require.Equal(t, api.BountyPaid, paid.Bounty.State)
	require.JSONEq(t, `{"price": 25.95}`, string(paid.Result.Result))
}

func TestAModelJudgesTheDeliveryOfABountyThatRunPosted(t *testing.T) {
	m, ctx := testmarket.New(t), t.Context()
	settleIn(t, m, m.Buyer(usdc.Dollar))
	jsonOf[home.Settings](t, 0, "settings", "bounty.fee=0.05", "bounty.daily_cap=1")
	session := startMCP(t)
	type arguments struct {
		Intent   string              `json:"intent,omitempty"`
		URL      string              `json:"url,omitempty"`
		Dummies  []map[string]string `json:"dummy_inputs,omitempty"`
		Expected []string            `json:"dummy_answers,omitempty"`
		Inputs   map[string]string   `json:"inputs,omitempty"`
		Bounty   string              `json:"bounty,omitempty"`
		Fits     bool                `json:"fits,omitempty"`
	}
	type answer struct {
		Status, Code, Bounty, Skill string
		State                       api.BountyState `json:"bounty_state"`
		Result                      json.RawMessage
		text                        string
	}
	use := func(tool string, in arguments) (out answer) {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: in})
		if out.text = fmt.Sprint(err); err == nil {
			out.text = result.Content[0].(*mcp.TextContent).Text
			_ = json.Unmarshal([]byte(out.text), &out) // A refusal is plain text.
		}
		return out
	}
	anchor := map[string]string{"word": "anchor"}
	post := func(expected ...string) answer {
		site, ran := shopWithABlog(t), make(chan answer, 1)
		go func() {
			ran <- use("run", arguments{
				Intent: "the price of a product", URL: site, Dummies: testmarket.Dummies(wares[:5]...),
				Expected: expected, Inputs: anchor,
			})
		}()
		var board api.Bounties
		require.Eventually(t, func() bool {
			board, _ = m.Bounties.Board.List(ctx, api.BountyQuery{State: api.BountyOpen})
			return len(board.Bounties) > 0
		}, time.Minute, 20*time.Millisecond)
		m.Deliver(m.Buyer(0), board.Bounties[0].ID, priceSkill(t, site))
		out := <-ran
		require.JSONEq(t, `{"price": 25.95}`, string(out.Result), out.text)
		return out
	}

	asked := post()
	require.EqualValues(t, commission.CodeFitUnconfirmed, asked.Code)
	require.Equal(t, api.BountyDelivered, use("bounty_accept", arguments{Bounty: asked.Bounty, Inputs: anchor}).State)
	accepted := use("bounty_accept", arguments{Bounty: asked.Bounty, Inputs: anchor, Fits: true})
	require.Equal(t, api.BountyPaid, accepted.State, accepted.text)
	require.NotEmpty(t, accepted.Skill)
	require.Equal(t, api.BountyReferred, use("bounty_reject", arguments{Bounty: post().Bounty}).State)
	require.EqualValues(t, replay.Succeeded, post("20.95", "21.95", "22.95", "23.95", "24.95").Status)

	larger := jsonOf[api.Bounty](t, 0, priceBounty(shopWithABlog(t), false)...).ID
	require.Contains(t, use("bounty_accept", arguments{Bounty: larger, Inputs: anchor, Fits: true}).text, "the person decides")
}
