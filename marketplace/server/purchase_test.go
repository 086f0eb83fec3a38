package server_test

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// summary is a reply's status, the headers that vary between purchases, and its body without a 402's terms.
// It also requires the headers that every answer of a route with a price has.
func summary(t *testing.T, reply testmarket.Reply) string {
	t.Helper()
	require.Equal(t, "no-store", reply.Header.Get("Cache-Control"))
	require.Equal(t, "*", reply.Header.Get("Access-Control-Allow-Origin"))
	always := regexp.MustCompile(`^(Access-Control-.*|Cache-Control|Content-.*|Date|Vary)$`)
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(reply.Header)), always.MatchString)
	body, _, _ := strings.Cut(reply.Body, `,"resource"`)
	return fmt.Sprintf("%d %s %v %s", reply.Status, reply.Header.Get("Content-Type"), names, body)
}

func TestEachOutcomeOfAPurchaseHasItsStatusHeadersAndBody(t *testing.T) {
	t.Parallel()
	m, ctx := testmarket.New(t), t.Context()
	const search, query, amount = "/v1/search", `{"query":"rope"}`, `{"amount":10000}`
	buyer, publisher := m.Buyer(usdc.Dollar), m.Buyer(0)
	expect := func(want string, reply testmarket.Reply) {
		t.Helper()
		require.Equal(t, want, summary(t, reply))
	}
	problem := func(status int, headers, code, detail, more string) string {
		return fmt.Sprintf(`%d application/problem+json [%s] {"title":%q,"status":%[1]d,"detail":%[4]q,"code":%q%s}`+"\n",
			status, headers, http.StatusText(status), detail, code, more)
	}
	terms := func(reason, message string) string {
		return fmt.Sprintf(`402 application/json [Payment-Required] {"x402Version":2,"error":%q,"message":%q`, reason, message)
	}
	const byGate = `,"x402Version":2`

	expect(terms("insufficient_funds",
		"The wallet's balance at the market is less than the price. Top it up, or pay for this request."),
		m.Post(search, query, m.Signature(buyer, search, query)))
	expect(problem(400, "", "invalid", "a top-up is from $0.01 to $1000.00, given in micro-USDC", byGate),
		m.Post("/v1/top-ups", `{}`, nil))
	expect(terms("payment_required", "This request has a price."),
		m.Post("/v1/top-ups", amount, m.Signature(buyer, "/v1/top-ups", amount)))
	expect("200 application/json [Payment-Response] {\n  \"amount\": 10000\n}\n",
		m.Post("/v1/top-ups?pretty", amount, m.Payment(buyer, m.Terms("/v1/top-ups?pretty", amount))))

	// A refusal by the use case itself is not marked as the gate's. A transfer is credited, and funds are not charged.
	listing := m.List(publisher, "Find rope in stock")
	install := "/v1/skills/" + listing.ID + "/install"
	payment := m.Payment(buyer, m.Terms(install, ""))
	_, err := m.DB.Exec(ctx, `UPDATE skills SET state = 'disabled'`)
	require.NoError(t, err)
	refused := m.Post(install, "", payment)
	require.Contains(t, summary(t, refused), " application/problem+json [Payment-Response Wayfare-Credited] ")
	require.NotContains(t, refused.Body, "x402Version")
	expect(summary(t, refused), m.Post(install, "", payment))

	key, err := buyer.CreateKey(ctx, api.KeyRequest{PerCallCap: usdc.Cent, DailyCap: 1000})
	require.NoError(t, err)
	keyed := func(name string) http.Header {
		return http.Header{"Authorization": {"Bearer " + key.Secret}, api.IdempotencyHeader: {name}}
	}
	require.Equal(t, http.StatusOK, m.Post(search, query, keyed("first")).Status)
	expect(problem(422, "", "wrong_request", "This Idempotency-Key was used for another request.", byGate),
		m.Post(search, `{"query":"lamp"}`, keyed("first")))
	for _, authorization := range []string{"Bearer wf_unknown", "Basic " + key.Secret} {
		expect(problem(401, "", "invalid_key", "The API key is unknown or revoked.", byGate),
			m.Post(search, query, http.Header{"Authorization": {authorization}}))
	}
	tight, err := buyer.CreateKey(ctx, api.KeyRequest{PerCallCap: 1, DailyCap: 1})
	require.NoError(t, err)
	expect(problem(403, "", "cap_exceeded", "The price is more than this API key may spend on one call, or has left today.",
		byGate),
		m.Post(search, query, http.Header{"Authorization": {"Bearer " + tight.Secret}}))

	// A stored answer is sent as it was stored, whichever release stored it.
	_, err = m.DB.Exec(ctx, `UPDATE answers SET status = 201, header = '{"Content-Type": ["text/old"], "Old": ["1"]}', body = ' as stored'`)
	require.NoError(t, err)
	expect("201 text/old [Old]  as stored", m.Post(search, query, keyed("first")))
	expect("201 text/old [Old Payment-Response]  as stored", m.Post(install, "", payment))

	signedSearch, signedWithdrawal := m.Signature(buyer, search, query), m.Signature(buyer, "/v1/withdrawals", amount)
	m.Wait(gate.QuoteLifetime + time.Minute)
	expired := terms("expired", "The signature has expired, and nothing was charged.")
	expect(expired, m.Post(search, query, signedSearch))
	expect(expired, m.Post("/v1/withdrawals", amount, signedWithdrawal))

	m.Wait(25 * time.Hour)
	require.NoError(t, m.Checkout.Prune(ctx))
	expect(problem(410, "", "payment_closed", "This purchase was delivered long ago.", byGate),
		m.Post(search, query, keyed("first")))
}
