package bounty_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
)

const (
	fee          = 10 * usdc.Cent
	rejectionFee = fee / 10
	day          = 24 * time.Hour
)

var stock = strings.Fields("anchor barrel compass dinghy ensign fender")

func priceOf(name string) string { return fmt.Sprintf("$%d.50", 10+slices.Index(stock, name)) }

// A world is a market, a shop's site, and the requester and worker of its bounties.
type world struct {
	*testmarket.Market
	t                 *testing.T
	requester, worker *testmarket.Buyer
	site              *httptest.Server
	// override, if set, answers the requests for which it returns true.
	override atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
	skill    *skill.Skill
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := &world{Market: testmarket.New(t), t: t}
	w.requester, w.worker = w.Buyer(5*usdc.Dollar), w.Buyer(0)
	w.site = httptest.NewServer(w)
	t.Cleanup(w.site.Close)
	w.skill = w.skillWith(`query: [{name: q, value: "${input.word}"}]`, "")
	return w
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if override := w.override.Load(); override != nil && (*override)(out, r) {
		return
	}
	type item struct {
		Name  string `json:"name"`
		Price string `json:"price,omitempty"`
	}
	found := []item{}
	for _, name := range stock {
		if slices.Contains(strings.Split(r.URL.Query().Get("q"), ","), name) {
			found = append(found, item{Name: name})
			// Any other path is a search of the blog, which names the goods and not their prices.
			if r.URL.Path == "/stock" {
				found[len(found)-1].Price = priceOf(name)
			}
		}
	}
	out.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(out).Encode(found)
}

func (w *world) answer(path string, status int, body string) {
	w.override.Store(new(func(out http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != path {
			return false
		}
		out.WriteHeader(status)
		_, _ = out.Write([]byte(body))
		return true
	}))
}

func (w *world) skillWith(query, where string) *skill.Skill {
	s, err := skill.Parse(fmt.Appendf(nil, `
format: wayfare/v1
id: chandler
name: find-stock
description: Find stock by name
site: %q
inputs: [{name: word, type: string, required: true}]
steps: [{method: GET, origin: %q, path: /stock, %s}]
outcome: {as: data, from: {in: json, rows: /*%s}, fields: [{path: /*/name, type: string}]}
`, w.site.Listener.Addr().String(), w.site.URL, query, where))
	require.NoError(w.t, err)
	s.ID = identity.Derive(s)
	return s
}

func (w *world) request() api.BountyRequest {
	request := api.BountyRequest{URL: w.site.URL + "/", Intent: "Find stock by name", Fee: fee,
		Dummies: testmarket.Dummies(stock[:5]...)}
	for _, name := range stock[:5] {
		request.Expected = append(request.Expected, priceOf(name))
	}
	return request
}

func (w *world) post() api.Bounty { return w.PostBounty(w.requester, w.request()) }

// delivered returns the id of a bounty that waits for its requester.
func (w *world) delivered() string {
	w.t.Helper()
	id := w.post().ID
	lease := w.Deliver(w.worker, id, w.skill)
	require.Equal(w.t, api.LeasePassed, lease.State, lease.Reason)
	return id
}

func (w *world) rejected() string {
	w.t.Helper()
	id := w.delivered()
	must(w.requester.RejectBounty(w.t.Context(), id, rejectionFee))(w.t)
	return id
}

// stakeValidators makes just enough validators for a dispute.
func (w *world) stakeValidators() (all []*testmarket.Buyer) {
	for range 3 {
		all = append(all, w.Validator(usdc.Dollar))
	}
	return all
}

func (w *world) attest(validator *testmarket.Buyer, id string, works bool) error {
	_, err := validator.AsValidator().Attest(w.t.Context(), id, validator.Attestation(id, w.skill, works))
	return err
}

// elapse lets time go by, and then runs the scheduler twice, since any job may run twice.
func (w *world) elapse(d time.Duration) {
	w.t.Helper()
	w.Wait(d)
	require.NoError(w.t, w.Bounties.Scheduler.Advance(w.t.Context()))
	require.NoError(w.t, w.Bounties.Scheduler.Advance(w.t.Context()))
}

func (w *world) history(id string) api.BountyHistory {
	w.t.Helper()
	return must(w.worker.Bounty(w.t.Context(), id))(w.t)
}

// requireClosed checks a bounty's final state, each party's money at the market, and that the ledger reconciles.
func (w *world) requireClosed(id string, state api.BountyState, refunded, earned usdc.Amount) {
	w.t.Helper()
	require.Equal(w.t, state, w.history(id).State)
	require.Equal(w.t, refunded, w.InBook(accounts.Balance.Of(w.requester.Address)), "the requester's balance")
	require.Equal(w.t, earned, w.InBook(accounts.Earnings.Of(w.worker.Address)), "the worker's earnings")
	require.Zero(w.t, w.InBook(accounts.Escrow.Of(w.requester.Address)))
	w.RequireReconciled()
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }
