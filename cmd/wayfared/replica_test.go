package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/solana"
	"github.com/wayfare-market/wayfare/x402/wire"
)

const (
	patience   = time.Minute
	poll       = 20 * time.Millisecond
	searchBody = `{"query": "find stock"}`
)

// A served is `wayfared serve` on a test's database and chain.
type served struct {
	Address, Metrics string
	logPath          string
	// signal acts as SIGTERM does, and ended receives the exit code.
	signal context.CancelFunc
	ended  chan int
}

func secretFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func serveOn(t *testing.T, m *testmarket.Market, quoteKeys string, flags ...string) *served {
	t.Helper()
	s := &served{logPath: secretFile(t, nil), ended: make(chan int, 1)}
	logs, err := os.OpenFile(s.logPath, os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	args := append([]string{
		"serve", "--model", "none", "--tick", "1s", "--network", "devnet", "--listen", "127.0.0.1:0", "--metrics-listen",
		"127.0.0.1:0",
		"--public-url", m.URL + "/", "--rpc-url", m.Cluster.URL, "--database-url", m.DB.Config().ConnString(), "--treasury",
		m.Treasury.String(), "--signer-identity", m.Signer.Identity().String(),
		"--fee-payer-key-file", secretFile(t, solana.FormatKey(m.FeePayer)), "--quote-key-file", secretFile(t, []byte(quoteKeys)),
	}, flags...)
	var ctx context.Context
	ctx, s.signal = context.WithCancel(t.Context())
	go func() {
		defer logs.Close()
		defer close(s.ended)
		s.ended <- execute(ctx, args, io.Discard, logs)
	}()
	t.Cleanup(func() { require.Zero(t, <-s.ended, s.log()) })
	require.Eventually(t, func() bool {
		for line := range strings.Lines(s.log()) {
			if strings.Contains(line, `"msg":"serving"`) {
				return json.Unmarshal([]byte(line), s) == nil
			}
		}
		return len(s.ended) > 0
	}, patience, poll)
	require.NotEmpty(t, s.Metrics, s.log())
	return s
}

func (s *served) log() string {
	text, _ := os.ReadFile(s.logPath)
	return string(text)
}

// takeOver puts the replica behind the market's public URL.
func (s *served) takeOver(m *testmarket.Market) {
	m.Handle(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.Address}))
}

func get(address, path string) (status int, body string) {
	response, err := http.Get("http://" + address + path)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

func requireGet(t *testing.T, address, path string, want int, holds ...string) {
	t.Helper()
	status, body := get(address, path)
	require.Equal(t, want, status, body)
	for _, text := range holds {
		require.Contains(t, body, text)
	}
}

func newQuoteKey() string { return rand.Text() + rand.Text() + "\r\n" }

func TestTheAPIRunsWithoutTheSignerAndAWorkerPaysOut(t *testing.T) {
	m, ctx, quoteKey := testmarket.New(t), t.Context(), newQuoteKey()
	front := serveOn(t, m, quoteKey, "--role", "api")
	front.takeOver(m)
	buyer := m.Buyer(2 * usdc.Dollar)
	_, err := buyer.TopUp(ctx, 2*usdc.Dollar)
	require.NoError(t, err)
	_, err = buyer.Withdraw(ctx, usdc.Dollar)
	require.NoError(t, err)
	key, err := buyer.CreateKey(ctx, api.KeyRequest{PerCallCap: usdc.Cent, DailyCap: usdc.Cent})
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, m.Post("/v1/search", searchBody, http.Header{"Authorization": {"Bearer " + key.Secret}}).Status)
	link, err := buyer.ConsoleLink(ctx)
	require.NoError(t, err)
	linkPath := strings.TrimPrefix(link.URL, m.URL)
	requireGet(t, front.Address, linkPath, http.StatusOK)
	requireGet(t, front.Address, "/metrics", http.StatusNotFound)
	requireGet(t, front.Metrics, "/metrics", http.StatusOK, `wayfare_backlog_items{backlog="payouts"} 1`,
		"wayfare_reconciliation_gap_usdc 0",
		`wayfare_http_requests_total{route="POST /v1/top-ups",status="200"} 1`,
		`wayfare_chore_runs_total{chore="pay_out",outcome="passed"} 0`)

	worker := serveOn(t, m, quoteKey, "--role", "worker", "--signer-url", m.Signer.URL,
		"--signer-token-file", filepath.Join(string(m.Signer.Folder()), "token"))
	require.Empty(t, worker.Address)
	requireGet(t, worker.Metrics, "/readyz", http.StatusOK)
	m.Finalize()
	require.Eventually(t, func() bool { return m.OnChain(buyer.Address) == usdc.Dollar }, patience, poll)
	m.RequireReconciled()

	logs := front.log() + worker.log()
	for line := range strings.Lines(logs) {
		require.True(t, json.Valid([]byte(line)), line)
	}
	require.Regexp(t, `"route":"POST /v1/search","status":200,.*"request_id":"\w+"`, logs)
	for _, secret := range []string{key.Secret, linkPath[len(linkPath)-20:], strings.TrimSpace(quoteKey),
		m.DB.Config().ConnConfig.Password, "find stock"} {
		require.NotContains(t, logs, secret)
	}
}

func TestShutdownFinishesAPaymentInFlight(t *testing.T) {
	m, ctx := testmarket.New(t), t.Context()
	replica := serveOn(t, m, newQuoteKey(), "--role", "api")
	replica.takeOver(m)
	requireGet(t, replica.Address, "/readyz", http.StatusOK)
	payment := m.Payment(m.Buyer(usdc.Dollar), m.Terms("/v1/search", searchBody))
	require.NoError(t, m.Cluster.Hold(ctx))
	answered := make(chan testmarket.Reply)
	go func() { answered <- m.Post("/v1/search", searchBody, payment) }()
	require.Eventually(t, func() bool {
		open, err := m.Checkout.Payments.Unsettled(ctx)
		return err == nil && len(open) == 1
	}, patience, poll)

	replica.signal()
	require.Eventually(t, func() bool {
		status, _ := get(replica.Metrics, "/readyz")
		return status == http.StatusServiceUnavailable
	}, patience, poll)
	requireGet(t, replica.Metrics, "/healthz", http.StatusOK)
	require.NoError(t, m.Cluster.Release(ctx))
	reply := <-answered
	require.Equal(t, http.StatusOK, reply.Status, reply.Body)
	require.NotEmpty(t, reply.Header.Get(wire.ReceiptHeader))
	require.Zero(t, <-replica.ended)
	m.RequireReconciled()
}

func TestAReplicaThatCannotWriteIsAliveButNotReady(t *testing.T) {
	m := testmarket.New(t)
	replica := serveOn(t, m, newQuoteKey(), "--role", "api")
	_, err := m.DB.Exec(t.Context(), `ALTER DATABASE `+m.DB.Config().ConnConfig.Database+` SET default_transaction_read_only = on`)
	require.NoError(t, err)
	_, err = m.DB.Exec(t.Context(), `
		SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		_, body := get(replica.Address, "/readyz")
		return strings.Contains(body, "read-only")
	}, patience, poll)
	requireGet(t, replica.Address, "/healthz", http.StatusOK)
}

func TestRotatingTheQuoteKeyFailsNoPayment(t *testing.T) {
	m, old, next := testmarket.New(t), newQuoteKey(), newQuoteKey()
	buyer := m.Buyer(usdc.Dollar)
	var steps []*served
	for _, keys := range []string{old, old + next, next + old, next} {
		steps = append(steps, serveOn(t, m, keys, "--role", "api"))
	}
	pay := func(quoting, paid *served) int {
		quoting.takeOver(m)
		payment := m.Payment(buyer, m.Terms("/v1/search", searchBody))
		paid.takeOver(m)
		return m.Post("/v1/search", searchBody, payment).Status
	}
	// During each step, replicas with the settings from before and after it answer together.
	for i := 1; i < len(steps); i++ {
		require.Equal(t, http.StatusOK, pay(steps[i-1], steps[i]))
		require.Equal(t, http.StatusOK, pay(steps[i], steps[i-1]))
	}
	require.NotEqual(t, http.StatusOK, pay(steps[0], steps[3]))
	require.Equal(t, usdc.Dollar-6000, m.OnChain(buyer.Address))
}
