package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// maxFindings bounds each kind of finding, since one cause can spoil every row.
const maxFindings = 100

// Verify recomputes from the postings everything else that the book stores,
// and describes what disagrees. It reads the whole book.
func Verify(ctx context.Context, db Querier) ([]string, error) {
	rows, _ := db.Query(ctx, `
		(SELECT 'entry ' || coalesce(e.key, p.entry) || CASE
				WHEN e.key IS NULL THEN ' has postings but was never booked'
				WHEN p.entry IS NULL THEN ' has lost its postings'
				ELSE ' has other postings than it was booked with' END
		FROM ledger_entries e FULL JOIN (
			SELECT entry, string_agg(E'\n' || from_account || ' ' || to_account || ' ' || amount, '' ORDER BY id) AS lines
			FROM ledger_postings GROUP BY entry
		) p ON p.entry = e.key
		WHERE (e.input_hash = sha256(convert_to(e.kind || p.lines, 'UTF8'))) IS NOT TRUE LIMIT $1)
		UNION ALL
		(SELECT format('%s is stored as %s micro-USDC, but its postings add up to %s', account, coalesce(stored.amount, 0), coalesce(summed.amount, 0))
		FROM ledger_balances stored FULL JOIN (
			SELECT side.account, sum(side.amount) AS amount
			FROM ledger_postings, LATERAL (VALUES (from_account, -amount), (to_account, amount)) side (account, amount)
			WHERE starts_with(side.account, 'liabilities:') GROUP BY 1
		) summed USING (account)
		WHERE coalesce(stored.amount, 0) <> coalesce(summed.amount, 0) LIMIT $1)`, maxFindings)
	findings, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, fmt.Errorf("verify the book: %w", err)
	}
	return findings, nil
}
