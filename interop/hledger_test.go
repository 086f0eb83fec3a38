//go:build interop

package interop

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testbin"
	"github.com/wayfare-market/wayfare/dev/testdb"
	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

func TestHledgerAcceptsTheExportAndPrintsTheSameBalances(t *testing.T) {
	hledger, database := findHledger(t), variedBook(t)
	wayfared, journal := testbin.Program(t, "cmd/wayfared"), filepath.Join(t.TempDir(), "book.journal")
	require.NoError(t, os.WriteFile(journal, outputOf(t, wayfared, "ledger", "export", "--format", "hledger", "--database-url", database), 0o600))
	outputOf(t, hledger, "-f", journal, "check", "--strict")

	// hledger's end date is the first that it leaves out.
	for asOf, end := range map[string]string{"2026-01-01": "2026-01-02", "2026-01-05": "2026-01-06", "2026-12-31": "2027-01-01"} {
		var book struct{ Balances []ledger.AccountBalance }
		require.NoError(t, json.Unmarshal(outputOf(t, wayfared, "ledger", "balances", "--as-of", asOf, "--json", "--database-url", database), &book))
		require.NotEmpty(t, book.Balances)
		want := [][]string{{"account", "balance"}, {"total", "0"}}
		for _, b := range book.Balances {
			if !b.Account.IsAsset() {
				b.Amount = -b.Amount
			}
			want = append(want, []string{string(b.Account), b.Amount.Decimal() + " USDC"})
		}
		printed, err := csv.NewReader(bytes.NewReader(outputOf(t, hledger, "-f", journal, "balance", "--flat", "--end", end, "-O", "csv"))).ReadAll()
		require.NoError(t, err)
		printed[len(printed)-1][0] = "total" // Its spelling varies by version.
		require.ElementsMatch(t, want, printed, asOf)
	}
}

// variedBook returns the URL of a checkpointed book of ten days, with amounts from a micro-USDC to a billion dollars.
func variedBook(t *testing.T) string {
	ctx, url := t.Context(), testdb.URL(t)
	db, err := pgxpool.New(ctx, url)
	require.NoError(t, err)
	defer db.Close()
	random, writer := rand.New(rand.NewPCG(1, 1)), ledger.NewWriter(db)
	others := []ledger.Account{"revenue:search", "revenue:search:bulk", "revenue:payout-charges", "equity:reserve", "assets:treasury"}
	for n := range 200 {
		wallet := ledger.Account(fmt.Sprintf("liabilities:balance:%dx_Y.z", random.IntN(12)))
		amount := usdc.Amount(1 + random.Int64N(1<<random.IntN(51)))
		_, err := writer.Post(ctx, ledger.Entry{Key: fmt.Sprintf("%03d:sale", n), Kind: "top-up", Postings: []ledger.Posting{
			{From: "assets:treasury", To: wallet, Amount: amount},
			{From: wallet, To: others[random.IntN(len(others))], Amount: (amount + 2) / 3},
		}}, nil)
		require.NoError(t, err)
	}
	_, err = db.Exec(ctx, `
		SET LOCAL session_replication_role = replica;
		UPDATE ledger_entries SET booked_at = timestamptz '2026-01-01Z' + left(key, 3)::int * 7 % 240 * interval '1 hour';
		UPDATE ledger_postings SET booked_at = (SELECT booked_at FROM ledger_entries WHERE key = entry)`)
	require.NoError(t, err)
	require.NoError(t, ledger.Checkpoint(ctx, db))
	return url
}

func outputOf(t *testing.T, program string, args ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdout = &out
	require.NoError(t, child.Run(t.Context(), cmd))
	return out.Bytes()
}

// findHledger takes the one on PATH, or else Debian's. As root it also gets the libraries that it needs.
func findHledger(t *testing.T) string {
	if _, err := exec.LookPath("hledger"); err != nil && os.Geteuid() == 0 {
		outputOf(t, "sh", "-c", "apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends hledger")
	}
	return fromDebian(t, "hledger", "hledger")
}
