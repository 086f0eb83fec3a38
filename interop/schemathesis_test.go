//go:build interop

package interop

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/internal/netguard"
	"github.com/wayfare-market/wayfare/internal/provision"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// ownSites lets the market reach the test's sites alone, whatever address is made up for it.
type ownSites struct{ hosts sync.Map }

func (s *ownSites) RoundTrip(r *http.Request) (*http.Response, error) {
	if _, own := s.hosts.Load(r.URL.Host); !own {
		return nil, errors.New("no such host")
	}
	return netguard.Transport(true).RoundTrip(r)
}

func TestSchemathesisFindsNoAnswerOutsideTheDescription(t *testing.T) {
	bin, err := provision.Python(t.Context(), t.Output(), "schemathesis", strings.Fields(fileText(t, "testdata/schemathesis.txt"))...)
	require.NoError(t, err)
	var sites ownSites
	m := testmarket.New(t, func(config *marketplace.Config) { config.SiteTransport = &sites })
	c := newCustomer(t, m, &sites)
	front := httptest.NewServer(c)
	defer front.Close()
	for _, url := range []string{m.URL, front.URL} {
		fuzz := exec.CommandContext(t.Context(), filepath.Join(bin, "schemathesis"), "run", m.URL+"/v1/openapi.json", "--url", url, "--seed", "1", "--max-examples", "25",
			"--phases", "coverage,fuzzing", "--suppress-health-check", "all", "--no-color",
			"--checks", "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,response_schema_conformance")
		fuzz.Dir = t.TempDir()
		report, err := fuzz.CombinedOutput()
		require.NoError(t, err, "%s", report)
		t.Log(string(regexp.MustCompile(`\d+ generated.*`).Find(report)))
	}
	t.Log("answered with 200:", slices.Sorted(maps.Keys(c.succeeded)))
	require.Greater(t, len(c.succeeded), 30, "most requests did not get past the gate")
	m.RequireReconciled()
}

// A customer stands before the API, and takes made-up requests past its gate. It signs or
// pays for each, and has every other one name something that exists.
type customer struct {
	market *testmarket.Market
	buyer  *testmarket.Buyer
	api    http.Handler
	// ids are by the path before them.
	ids   map[string]string
	query string

	mu        sync.Mutex
	requests  int
	succeeded map[string]bool
}

func newCustomer(t *testing.T, m *testmarket.Market, sites *ownSites) *customer {
	ctx, buyer, other := t.Context(), m.Buyer(100_000*usdc.Dollar), m.Buyer(usdc.Dollar)
	_, err := buyer.TopUp(ctx, 100*usdc.Dollar)
	require.NoError(t, err)
	sold, wanted := m.ShopSkill("Find stock in the shop"), m.ShopSkill("Find stock in another shop")
	sites.hosts.Store(sold.Site, true)
	sites.hosts.Store(wanted.Site, true)
	submission := m.Publish(buyer, sold, map[string]string{"word": "rope"})
	_, _, err = other.Install(ctx, sold.ID, api.AnyPrice)
	require.NoError(t, err)
	sales, err := buyer.Sales(ctx, "", "")
	require.NoError(t, err)
	bounty := m.PostBounty(buyer, testmarket.ShopBounty(wanted, usdc.Cent))
	m.Deliver(other, bounty.ID, wanted)
	m.ClaimSite(buyer, "shop.example", usdc.Cent)
	return &customer{
		market: m, buyer: buyer, api: m.API, succeeded: map[string]bool{}, query: "scope=shop.example&origin=https://shop.example",
		ids: map[string]string{"/v1/skills/": sold.ID, "/v1/submissions/": submission.ID, "/v1/earnings/sales/": sales.Sales[0].ID, "/v1/bounties/": bounty.ID},
	}
}

func (c *customer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Nothing real is deleted, so that later requests still find it.
	if c.requests++; c.requests%2 == 0 && r.Method != http.MethodDelete {
		r.URL.RawQuery = c.query
		for before, id := range c.ids {
			if rest, ok := strings.CutPrefix(r.URL.EscapedPath(), before); ok {
				_, action, _ := strings.Cut(rest, "/")
				r.URL.Path, r.URL.RawPath = strings.TrimSuffix(before+id+"/"+action, "/"), ""
			}
		}
	}
	body, _ := io.ReadAll(r.Body)
	send := func(proof http.Header) *httptest.ResponseRecorder {
		request, answer := httptest.NewRequestWithContext(r.Context(), r.Method, r.URL.RequestURI(), bytes.NewReader(body)), httptest.NewRecorder()
		request.Header = proof
		c.api.ServeHTTP(answer, request)
		if answer.Code == http.StatusOK {
			c.succeeded[request.Pattern] = true
		}
		return answer
	}
	answer := send(http.Header{})
	if answer.Code == http.StatusPaymentRequired && r.URL.Path == "/v1/top-ups" {
		answer = send(c.market.Payment(c.buyer, c.market.Terms(r.URL.RequestURI(), string(body))))
	} else if answer.Code == http.StatusPaymentRequired {
		answer = send(c.market.SignatureOf(c.buyer, answer.Header()))
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w)
}
