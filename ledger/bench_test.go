package ledger_test

import (
	"flag"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/ledger"
)

var benchPostings = flag.Int("postings", 10_000_000, "the size of BenchmarkReads' book")

// BenchmarkReads reads a year's book of 10,000 wallets. The treasury is in a
// quarter of its postings and one revenue account in the rest. The last
// thousand are not checkpointed.
func BenchmarkReads(b *testing.B) {
	const hot, wallet ledger.Account = "revenue:search", "liabilities:balance:77"
	ctx, db := b.Context(), testdb.New(b)
	fillBook(b, db, 0, *benchPostings-1000)
	start := time.Now()
	require.NoError(b, ledger.Checkpoint(ctx, db))
	b.Logf("the first checkpoint took %s", time.Since(start))
	fillBook(b, db, *benchPostings-1000, *benchPostings)

	deep := ""
	for range *benchPostings / 20 / ledger.MaxPageLines {
		page, err := ledger.Statement(ctx, db, hot, deep, ledger.MaxPageLines)
		require.NoError(b, err)
		deep = page.Next
	}
	read := func(name string, read func() (any, error)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				answer, err := read()
				require.NoError(b, err)
				require.NotEmpty(b, answer)
			}
		})
	}
	read("HotBalances", func() (any, error) { return ledger.Balances(ctx, db, hot, "assets:treasury") })
	read("WalletBalance", func() (any, error) { return ledger.Balances(ctx, db, wallet) })
	read("AllBalances", func() (any, error) { return ledger.AllBalances(ctx, db) })
	read("AsOfMidyear", func() (any, error) { return ledger.BalancesAsOf(ctx, db, time.Date(2025, 7, 1, 0, 0, 0, 0, time.UTC)) })
	read("AsOfFirstDay", func() (any, error) { return ledger.BalancesAsOf(ctx, db, time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)) })
	read("HotFirstPage", func() (any, error) { return ledger.Statement(ctx, db, hot, "", 100) })
	read("HotDeepPage", func() (any, error) { return ledger.Statement(ctx, db, hot, deep, 100) })
	read("WalletPage", func() (any, error) { return ledger.Statement(ctx, db, wallet, "", 100) })
	read("TrialBalanceFromPostings", func() (any, error) { return ledger.TrialBalance(ctx, db) })
}

// fillBook adds entries of a deposit and three fees, in bulk and past the triggers. Their hashes are left empty.
func fillBook(b *testing.B, db *pgxpool.Pool, from, to int) {
	ctx := b.Context()
	require.NoError(b, pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			SET LOCAL session_replication_role = replica;
			WITH sale AS (
				SELECT 'sale:' || lpad(n::text, 9, '0') AS key, 'liabilities:balance:' || n::bigint * 7919 % 10000 AS wallet,
					timestamptz '2025-01-01Z' + interval '365 days' * (n * 4.0 / $3) AS booked_at
				FROM generate_series($1::int / 4, $2::int / 4 - 1) n
			), entries AS (
				INSERT INTO ledger_entries SELECT key, 'sale', '', booked_at FROM sale
			), balances AS (
				INSERT INTO ledger_balances SELECT wallet, 1000 * count(*) FROM sale GROUP BY 1
				ON CONFLICT (account) DO UPDATE SET amount = ledger_balances.amount + excluded.amount
			)
			INSERT INTO ledger_postings (entry, from_account, to_account, amount, booked_at)
			SELECT key, p.*, booked_at FROM sale, LATERAL (VALUES ('assets:treasury', wallet, 4000),
				(wallet, 'revenue:search', 1000), (wallet, 'revenue:search', 1000), (wallet, 'revenue:search', 1000)) p;
			ANALYZE`, pgx.QueryExecModeSimpleProtocol, from, to, *benchPostings)
		return err
	}))
}
