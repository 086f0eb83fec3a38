package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/bounty"
	"github.com/wayfare-market/wayfare/agent/commission"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/dev/demo/datasette"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

// A tap keeps all that is written to it.
type tap struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *tap) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *tap) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToLower(t.text.String())
}

func (t *tap) around(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := httputil.DumpRequest(r, true)
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		_, _ = fmt.Fprintf(t, "%s %v %s", request, answer.Header(), answer.Body)
		for name, values := range answer.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(answer.Code)
		_, _ = io.Copy(w, answer.Body)
	})
}

// homeOf makes a home for a wallet, and returns the function that moves the test there.
func homeOf(t *testing.T, m *testmarket.Market, buyer *testmarket.Buyer) func() {
	t.Helper()
	settleIn(t, m, buyer)
	home := os.Getenv("WAYFARE_HOME")
	return func() { t.Setenv("WAYFARE_HOME", home) }
}

func postArgs(url, own string, dummies ...string) []string {
	args := []string{"bounty", "post", url, "--intent", "search the plants by word", "--fee", "0.10", "--input", "word=" + own}
	for _, dummy := range dummies {
		args = append(args, "--dummy", "word="+dummy)
	}
	return args
}

func TestABountyRunsFromPostToPayoutAndTheMarketNeverSeesTheRealInput(t *testing.T) {
	const own = "foxglove"
	var logs, traffic tap
	m, ctx := testmarket.New(t, func(c *marketplace.Config) {
		rules := policy.Default()
		rules.Payouts = policy.Payouts{}
		c.Policy, c.Tick, c.Logger = rules, time.Second, slog.New(slog.NewTextHandler(&logs,
			&slog.HandlerOptions{Level: slog.LevelDebug}))
	}), t.Context()
	m.Handle(traffic.around(m.API))
	require.NoError(t, m.StartJobs(ctx))
	site, err := datasette.Start(ctx, t.TempDir(), t.Output())
	require.NoError(t, err)
	t.Cleanup(site.Stop)
	requester, worker := m.Buyer(usdc.Dollar), m.Buyer(0)
	asWorker, asRequester := homeOf(t, m, worker), homeOf(t, m, requester)

	page := site.URL + datasette.TablePath
	refused := jsonOf[failure](t, exitUsage, postArgs(page, own, "fern", "lupin", "Silver FOXGLOVE", "poppy", "sedge")...)
	require.Contains(t, refused.Error, "the word of dummy 3 holds your real word")
	id := jsonOf[api.Bounty](t, 0, postArgs(page, own, "fern", "lupin", "clover", "poppy", "sedge")...).ID
	require.Contains(t, jsonOf[failure](t, exitFailed, "bounty", "accept", id, "--input", "word="+own).Error, "no delivery")

	asWorker()
	require.Equal(t, id, jsonOf[api.Bounties](t, 0, "bounty", "list").Bounties[0].ID)
	require.Equal(t, workReport{Delivered: []string{id}, Left: map[string]string{}},
		jsonOf[workReport](t, 0, "bounty", "work", "--once"))

	asRequester()
	empty := jsonOf[commission.Collection](t, exitFailed, "bounty", "accept", id, "--input", "word=mandrake")
	require.Equal(t, api.BountyDelivered, empty.Bounty.State, "a call with no answer releases nothing")
	require.Equal(t, commission.CodeFitUnconfirmed,
		jsonOf[commission.Collection](t, exitInputRequired, "bounty", "accept", id, "--input", "word="+own).Code)
	collected := jsonOf[commission.Collection](t, 0, "bounty", "accept", id, "--fits", "--input", "word="+own)
	require.Equal(t, api.BountyPaid, collected.Bounty.State)
	require.Equal(t, len(datasette.Matching(own)), bytes.Count(collected.Result.Result, []byte(" "+own)))
	for _, plant := range datasette.Matching(own) {
		require.Contains(t, string(collected.Result.Result), plant.Code)
	}
	require.Equal(t, resolve.PathInstalled,
		jsonOf[resolve.Resolution](t, 0, "resolve", "search the plants by word", "--input", "word="+own).Path)

	require.Eventually(t, func() bool {
		m.Finalize()
		return m.OnChain(worker.Address) == 10*usdc.Cent &&
			jsonOf[api.BountyHistory](t, 0, "bounty", "show", id).Skill == collected.Skill
	}, 2*time.Minute, 200*time.Millisecond)
	versions, err := worker.Versions(ctx, collected.Skill, "")
	require.NoError(t, err)
	require.Equal(t, worker.Address.String(), versions.Versions[0].Contributor)
	m.RequireReconciled()

	var database string
	require.NoError(t, m.DB.QueryRow(ctx, `
		SELECT lower(string_agg(query_to_xml(format('SELECT t::text FROM %I t', tablename), true, false, '')::text, '')) FROM pg_tables WHERE schemaname = 'public'`).Scan(&database))
	for place, text := range map[string]string{"database": database, "logs": logs.String(), "traffic": traffic.String()} {
		// A bytea column is written in hex.
		for _, secret := range []string{own, fmt.Sprintf("%x", own), "mandrake", fmt.Sprintf("%x", "mandrake")} {
			require.Zero(t, strings.Count(text, secret), "the market's %s holds %s", place, secret)
		}
		require.Positive(t, strings.Count(text, map[bool]string{true: "river", false: "lupin"}[place == "logs"]),
			"nothing of the %s was read", place)
	}
}

func TestAPersonDrivesABountyAndValidatorsSettleItsDispute(t *testing.T) {
	m, ctx := testmarket.New(t), t.Context()
	require.NoError(t, m.StartJobs(ctx))
	site, err := datasette.Start(ctx, t.TempDir(), t.Output())
	require.NoError(t, err)
	t.Cleanup(site.Stop)
	var asValidators []func()
	for range 3 {
		asValidators = append(asValidators, homeOf(t, m, m.Buyer(usdc.Dollar)))
		require.Equal(t, usdc.Dollar, jsonOf[api.Validator](t, 0, "validator", "stake", "1").Stake)
	}
	asWorker, asRequester := homeOf(t, m, m.Buyer(0)), homeOf(t, m, m.Buyer(usdc.Dollar))
	post := postArgs(site.URL+datasette.TablePath, "teasel", "fern", "lupin", "clover", "poppy", "sedge")
	for _, word := range []string{"fern", "lupin", "clover", "poppy", "sedge"} {
		post = append(post, "--expect", datasette.Matching(word)[0].Code)
	}
	require.Equal(t, api.BountyRefunded,
		jsonOf[api.BountyHistory](t, 0, "bounty", "cancel", jsonOf[api.Bounty](t, 0, post...).ID).State)
	id := jsonOf[api.Bounty](t, 0, post...).ID

	asWorker()
	jsonOf[api.Lease](t, 0, "bounty", "take", id)
	require.Equal(t, api.LeaseReleased, jsonOf[api.Lease](t, 0, "bounty", "release", id).State)
	jsonOf[api.Lease](t, 0, "bounty", "take", id)
	require.Contains(t, jsonOf[failure](t, exitFailed, "bounty", "deliver", id).Error, "nothing has been learned")
	for _, example := range []string{"1", "2"} {
		jsonOf[teach.Browsed](t, 0, "bounty", "browse", id, "--example", example,
			"--do", "fill input[name=_search] with {word}", "--do", "press Enter", "--answer", "table.rows-and-columns")
	}
	require.Equal(t, api.LeasePassed, jsonOf[api.Lease](t, 0, "bounty", "deliver", id).State)

	asRequester()
	require.Equal(t, api.BountyDisputed, jsonOf[api.BountyHistory](t, 0, "bounty", "reject", id).State)
	for _, asValidator := range asValidators {
		asValidator()
		require.True(t, *jsonOf[map[string][]bounty.Finding](t, 0, "validator", "attest", "--once")["verdicts"][0].Works)
	}
	require.NotNil(t, jsonOf[api.Validator](t, 0, "validator", "unstake").ReturnsAt)
	asWorker()
	require.Equal(t, api.BountyPaid, jsonOf[api.Bounties](t, 0, "bounty", "list", "--mine").Bounties[0].State)
	m.RequireReconciled()
}

func TestAnAgentWorksOnABountyOverMCP(t *testing.T) {
	m, ctx := testmarket.New(t), t.Context()
	require.NoError(t, m.StartJobs(ctx))
	site, err := datasette.Start(ctx, t.TempDir(), t.Output())
	require.NoError(t, err)
	t.Cleanup(site.Stop)
	id := m.PostBounty(m.Buyer(usdc.Dollar), api.BountyRequest{
		URL: site.URL + datasette.TablePath, Intent: "search the plants", Fee: usdc.Cent,
		Dummies: testmarket.Dummies("fern", "lupin", "clover", "poppy", "sedge"),
	}).ID
	settleIn(t, m, m.Buyer(0))
	session := startMCP(t)
	type arguments struct {
		Bounty  string `json:"bounty,omitempty"`
		Example int    `json:"example,omitempty"`
		Session string `json:"session,omitempty"`
		Kind    string `json:"kind,omitempty"`
		Ref     string `json:"ref,omitempty"`
		Value   string `json:"value,omitempty"`
	}
	use := func(tool string, in arguments) (out struct {
		api.Bounties
		Lease  api.Lease
		Page   teach.Page
		Inputs map[string]string
	},
	) {
		t.Helper()
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: in})
		require.NoError(t, err)
		text := result.Content[0].(*mcp.TextContent).Text
		require.False(t, result.IsError, text)
		require.NoError(t, json.Unmarshal([]byte(text), &out))
		return out
	}
	require.Equal(t, id, use("bounty_list", arguments{}).Bounties.Bounties[0].ID)
	use("browse_close", arguments{Session: use("bounty_open", arguments{Bounty: id}).Page.Session})
	require.Equal(t, api.LeaseReleased, use("bounty_release", arguments{Bounty: id}).Lease.State)
	for example := 1; example <= 2; example++ {
		opened := use("bounty_open", arguments{Bounty: id, Example: example})
		field := regexp.MustCompile(`\[(e\d+) search `).FindStringSubmatch(opened.Page.Snapshot)[1]
		use("browse_act", arguments{Session: opened.Page.Session, Kind: "fill", Ref: field, Value: opened.Inputs["word"]})
		use("browse_act", arguments{Session: opened.Page.Session, Kind: "press", Value: "Enter"})
		use("browse_finish", arguments{Session: opened.Page.Session})
	}
	require.Equal(t, api.BountyDelivered, use("bounty_deliver", arguments{Bounty: id}).Lease.Bounty.State)
}

func TestDummiesPairUpByTheirOrder(t *testing.T) {
	t.Parallel()
	dummies, err := parseDummies(strings.Fields("from=a from=b to=c=1 to=d"))
	require.NoError(t, err)
	require.Equal(t, []map[string]string{{"from": "a", "to": "c=1"}, {"from": "b", "to": "d"}}, dummies)
	_, err = parseDummies(strings.Fields("from=a from=b to=c"))
	require.ErrorContains(t, err, "1 values for to")
}
