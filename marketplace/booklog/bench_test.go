package booklog_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/proofs"
	"github.com/wayfare-market/wayfare/dev/testmarket"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
)

// BenchmarkLog logs, audits and verifies a book of one wallet's searches. Give their number as -benchtime 50000x.
func BenchmarkLog(b *testing.B) {
	m, ctx := testmarket.New(b), b.Context()
	buyer := m.Buyer(20 * usdc.Dollar)
	_, err := buyer.TopUp(ctx, 10*usdc.Dollar)
	require.NoError(b, err)
	var entries []ledger.Entry
	for i := range b.N {
		entries = append(entries, ledger.Entry{Key: fmt.Sprint("purchase:", i), Kind: "search", Postings: []ledger.Posting{
			{From: accounts.Balance.Of(buyer.Address), To: accounts.SearchRevenue, Amount: 1},
		}})
	}
	require.NoError(b, pgx.BeginFunc(ctx, m.DB, func(tx pgx.Tx) error { return ledger.Post(ctx, tx, entries...) }))
	measure := func(unit string, step func()) {
		start := time.Now()
		step()
		b.ReportMetric(float64(b.N)/time.Since(start).Seconds(), unit)
	}
	measure("logged/s", m.ExtendLog)
	measure("audited/s", m.RequireReconciled)
	measure("verified/s", func() {
		outcome, err := proofs.Checker{Home: home.New(b.TempDir())}.Check(ctx, buyer.Client, proofs.Options{})
		require.NoError(b, err)
		require.Equal(b, proofs.Verified, outcome.Status)
	})
	var stored float64
	require.NoError(b, m.DB.QueryRow(ctx, `SELECT pg_total_relation_size('log_leaves')`).Scan(&stored))
	b.ReportMetric(stored/float64(b.N), "bytes/entry")
	b.ReportMetric(0, "ns/op")
}
