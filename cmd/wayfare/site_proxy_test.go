package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/dev/demo/datasette"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill/sharing"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// startProxy runs `site proxy` in the current home, until stop or the test's end.
func startProxy(t *testing.T, args ...string) (ready proxyReady, stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	var running sync.WaitGroup
	running.Go(func() {
		defer stdout.Close()
		assert.Zero(t, execute(ctx, append([]string{"site", "proxy", "--json"}, args...), strings.NewReader(""), stdout, t.Output()))
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	require.NoError(t, json.NewDecoder(printed).Decode(&ready))
	go func() { _, _ = io.Copy(io.Discard, printed) }()
	return ready, stop
}

func keyFile(t *testing.T, key solana.Key) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "key.json")
	require.NoError(t, os.WriteFile(file, solana.FormatKey(key), 0o600))
	return file
}

func TestOneIntentPaysAllThreeTiersAndItsRepeatOnlyTheSite(t *testing.T) {
	const searchFee, intent = usdc.Amount(1000), "Search the plants of the nursery for a word"
	siteFee, ctx := usdc.Amount(3000), t.Context()
	m := testmarket.New(t)
	site, err := datasette.Start(ctx, t.TempDir(), t.Output())
	require.NoError(t, err)
	t.Cleanup(site.Stop)

	owner, feePayer := m.Buyer(0), solana.NewKey()
	require.NoError(t, m.Cluster.Fund(ctx, owner.Address, 0))
	require.NoError(t, m.Cluster.Airdrop(ctx, feePayer.Address(), solana.LamportsPerSOL))
	settleIn(t, m, owner)
	flags := []string{"--upstream", site.URL, "--fee-payer", keyFile(t, feePayer), "--listen"}
	proxy, stop := startProxy(t, append(flags, "127.0.0.1:0")...)
	m.ClaimSite(owner, proxy.PublicURL, siteFee)
	// A restart spares the wait for the proxy's next look at the terms.
	stop()
	startProxy(t, append(flags, proxy.Listen)...)

	contributor := m.Buyer(0)
	settleIn(t, m, contributor)
	var browsed teach.Browsed
	for _, word := range []string{"fern", "heather"} {
		browsed = jsonOf[teach.Browsed](t, 0, "browse", proxy.PublicURL+datasette.TablePath, "--intent", intent, "--input", "word="+word,
			"--do", "fill input[type=search] with {word}", "--do", "press Enter", "--answer", "table.rows-and-columns")
	}
	own, err := agent.Open(os.Getenv("WAYFARE_HOME"))
	require.NoError(t, err)
	learned, err := own.Library.Skill(browsed.Skill)
	require.NoError(t, err)
	submission := m.Publish(contributor, sharing.ShapeOf(learned).Skill(), map[string]string{"word": "fern"})
	require.Equal(t, api.SubmissionListed, submission.State, submission.Reason)
	require.NotNil(t, submission.Listing.Health.VerifiedAt)
	require.Zero(t, m.OnChain(owner.Address), "neither the browser nor verification pays")

	buyer, price := m.Buyer(usdc.Dollar), submission.Listing.Price
	settleIn(t, m, buyer)
	costOf := func(word string) resolve.Cost {
		before, err := site.Requests()
		require.NoError(t, err)
		r := jsonOf[resolve.Resolution](t, 0, "resolve", "nursery plants", "--input", "word="+word)
		var rows []json.RawMessage
		require.NoError(t, json.Unmarshal(r.Result.Result, &rows))
		require.Len(t, rows, len(datasette.Matching(word)))
		for _, plant := range datasette.Matching(word) {
			require.Contains(t, string(r.Result.Result), plant.Code)
		}
		after, err := site.Requests()
		require.NoError(t, err)
		require.Len(t, after, len(before)+1)
		r.Cost.Rediscovery = 0
		return r.Cost
	}
	require.Equal(t, resolve.Cost{Search: searchFee, Install: price, Site: siteFee, Total: searchFee + price + siteFee}, costOf("juniper"))
	require.Equal(t, resolve.Cost{Site: siteFee, Total: siteFee}, costOf("willow"))

	require.Equal(t, 2*siteFee, m.OnChain(owner.Address))
	require.Zero(t, m.InBook(accounts.Earnings.Of(owner.Address)))
	require.Positive(t, m.InBook(accounts.Held.Of(contributor.Address)))
	require.Equal(t, usdc.Dollar-searchFee-price-2*siteFee, m.OnChain(buyer.Address)+m.InBook(accounts.Balance.Of(buyer.Address)))
	m.RequireReconciled()
}

func TestTheProxyDoesNotStartIfNoPaymentCouldArrive(t *testing.T) {
	m := testmarket.New(t)
	owner := m.Buyer(usdc.Cent)
	settleIn(t, m, owner)
	funded, broke := keyFile(t, m.FeePayer), solana.NewKey()
	for cause, flags := range map[string][]string{
		"give --facilitator-url or --fee-payer": nil,
		"has no SOL":                            {"--fee-payer", keyFile(t, broke)},
		"another key":                           {"--fee-payer", keyFile(t, owner.Key)},
		"give the path of a keypair":            {"--fee-payer", chain.Solana.Encode(broke)},
		"no USDC account":                       {"--fee-payer", funded, "--pay-to", broke.Address().String()},
		"must be an origin":                     {"--fee-payer", funded, "--public-url", "https://example.com/shop"},
		"read --tls-cert":                       {"--fee-payer", funded, "--tls-cert", funded, "--tls-key", funded},
	} {
		refusal := jsonOf[failure](t, 1, append([]string{"site", "proxy", "--upstream", m.URL, "--listen", "127.0.0.1:0"}, flags...)...)
		assert.Contains(t, refusal.Error, cause)
		assert.NotContains(t, refusal.Error, chain.Solana.Encode(broke))
	}
}
