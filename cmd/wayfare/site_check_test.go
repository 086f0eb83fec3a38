package main

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/sitecheck"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill/identity"
)

func TestASiteCheckSaysWhatAStagingCopyWouldBreak(t *testing.T) {
	m := testmarket.New(t)
	seller, read := m.Buyer(0), m.ShopSkill("Find stock")
	require.Equal(t, api.SubmissionListed, m.Publish(seller, read, map[string]string{"word": "rope"}).State)
	write := read.Clone()
	write.Name, write.Description, write.Steps[0].Method, write.Steps[0].Path = "order", "Order an item", http.MethodPost, "/orders"
	write.ID = identity.Derive(write)
	write.Relabel()
	verdict := m.Review(seller, m.Submit(seller, write, api.PublishRequest{Unverified: true}))
	require.Equal(t, api.SubmissionListed, verdict.State, verdict.Reason)

	live, err := url.Parse(read.Steps[0].Origin)
	require.NoError(t, err)
	var hasMoved atomic.Bool
	var writes atomic.Int64
	staging := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			writes.Add(1)
		}
		if hasMoved.Load() {
			http.NotFound(w, r)
			return
		}
		httputil.NewSingleHostReverseProxy(live).ServeHTTP(w, r)
	}))
	defer staging.Close()
	settleIn(t, m, m.Buyer(usdc.Dollar))
	check := func(code int, flags ...string) sitecheck.Report {
		t.Helper()
		return jsonOf[sitecheck.Report](t, code, append([]string{"site", "check", staging.URL, "--site", live.String()}, flags...)...)
	}

	report := check(0)
	require.Equal(t, sitecheck.ReadsPassed, report.Status)
	require.Equal(t, []int{1, 1}, []int{report.Passed, report.Skipped})
	require.Positive(t, report.Paid)
	require.Zero(t, check(0).Paid, "a skill is bought once")
	require.Equal(t, sitecheck.Incomplete, check(exitInputRequired, "--inputs", fileWith(t, `{"find-stock": {"word": "zinc"}}`)).Status)
	require.Equal(t, sitecheck.Incomplete, check(exitInputRequired, "--confirm").Status, "the write has no probe")
	require.Zero(t, writes.Load())

	require.Equal(t, sitecheck.AllPassed, check(0, "--confirm", "--inputs", fileWith(t, `{"order": {"word": "lamp"}}`)).Status)
	require.EqualValues(t, 1, writes.Load())

	hasMoved.Store(true)
	report = check(exitFailed, "--except", "order")
	require.Len(t, report.Skills, 1)
	require.Equal(t, sitecheck.Broken, report.Skills[0].Verdict)
	require.Contains(t, jsonOf[failure](t, exitUsage, "site", "check", live.String(), "--product", "none").Error, "no product")
}
