package main

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/ledger"
)

var smallBook = []ledger.Entry{
	{Key: "payment:a", Kind: "payment",
		Postings: []ledger.Posting{{From: "assets:treasury", To: "liabilities:ann", Amount: 1_500_000}}},
	{Key: "007", Kind: "search", Postings: []ledger.Posting{{From: "liabilities:ann", To: "revenue:search", Amount: 1000}}},
}

// ledgerOf books entries, and returns a function that runs "wayfared ledger" on them and requires an exit code.
func ledgerOf(t *testing.T, entries ...ledger.Entry) (run func(code int, args ...string) string, db *pgxpool.Pool) {
	url := testdb.URL(t)
	db, err := pgxpool.New(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(db.Close)
	for _, entry := range entries {
		_, err := ledger.NewWriter(db).Post(t.Context(), entry, nil)
		require.NoError(t, err)
	}
	return func(want int, args ...string) string {
		t.Helper()
		code, stdout, stderr := wayfared(t, slices.Concat([]string{"ledger", "--database-url", url}, args)...)
		require.Equal(t, want, code, stderr)
		return stdout + stderr
	}, db
}

func TestLedgerListsBalancesAndEntries(t *testing.T) {
	run, _ := ledgerOf(t, smallBook...)
	require.Equal(t, "assets:treasury  $1.50\nliabilities:ann  $1.499\nrevenue:search   $0.001\n", run(0, "balances"))
	require.Equal(t, run(0, "balances"), run(0, "balances", "--as-of", "2999-01-01"))
	require.JSONEq(t, `{"balances": []}`, run(0, "balances", "--as-of", "2001-01-01", "--json"))
	require.Contains(t, run(1, "balances", "--as-of", "01/02/2026"), "such as 2026-01-31")

	var entries []ledger.Entry
	require.NoError(t, json.Unmarshal([]byte(run(0, "entries", "--json")), &entries))
	require.Equal(t, smallBook, entries)
	require.Contains(t, run(0, "entries"), "search (007)\n  $0.001  liabilities:ann -> revenue:search\n")

	empty, _ := ledgerOf(t)
	require.JSONEq(t, `[]`, empty(0, "entries", "--json"))
}

func TestLedgerPagesAStatement(t *testing.T) {
	run, _ := ledgerOf(t, smallBook...)
	first := run(0, "statement", "liabilities:ann", "--limit", "1")
	require.Regexp(t, `-\$0\.001 +\$1\.499 +search +revenue:search +007`, first)
	_, cursor, _ := strings.Cut(strings.TrimSpace(first), "--cursor ")
	var last ledger.Page
	require.NoError(t, json.Unmarshal([]byte(run(0, "statement", "liabilities:ann", "--cursor", cursor, "--json")), &last))
	require.Len(t, last.Lines, 1)
	require.EqualValues(t, 1_500_000, last.Lines[0].Balance)
	require.Empty(t, last.Next)

	require.Contains(t, run(0, "statement", "liabilities:bob"), "Nothing has been posted")
	require.Contains(t, run(1, "statement", "ann"), "not an account name")
	require.Contains(t, run(1, "statement", "assets:treasury", "--cursor", cursor), "not from a statement of this account")
}

func TestExportedCellsStayText(t *testing.T) {
	run, db := ledgerOf(t, smallBook...)
	rows, err := csv.NewReader(strings.NewReader(run(0, "export", "--format", "CSV"))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 3)
	require.Equal(t, []string{"'007", "search", "liabilities:ann", "revenue:search", "0.001000"}, rows[2][1:])
	require.Contains(t, run(1, "export", "--format", "xlsx"), "hledger or csv")

	_, err = db.Exec(t.Context(), `
		INSERT INTO ledger_entries VALUES ('foreign', 'test', '');
		INSERT INTO ledger_postings (entry, from_account, to_account, amount) VALUES ('foreign', '=1+1', 'revenue:search', 1)`)
	require.NoError(t, err)
	for _, format := range []string{"csv", "hledger"} {
		require.Contains(t, run(1, "export", "--format", format), `the export is incomplete: entry "foreign"`)
	}
}

func TestEntriesThatFailPartWayAreStillOneJSONValue(t *testing.T) {
	var text strings.Builder
	out := bufio.NewWriter(&text)
	err := (&app{stderr: io.Discard}).writeEntriesJSON(out, func(yield func(ledger.BookedEntry, error) bool) {
		_ = yield(ledger.BookedEntry{Entry: smallBook[0]}, nil) && yield(ledger.BookedEntry{}, errors.New("connection lost"))
	})
	require.ErrorIs(t, err, errReported)
	require.NoError(t, out.Flush())
	var elements []struct{ Key, Error string }
	require.NoError(t, json.Unmarshal([]byte(text.String()), &elements))
	require.Equal(t, []struct{ Key, Error string }{{Key: "payment:a"}, {Error: "connection lost"}}, elements)
}
