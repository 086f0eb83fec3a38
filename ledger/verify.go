package ledger

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// maxFindings bounds each kind of finding, since one cause can spoil every row.
const maxFindings = 100

const wrongEntries = `
	SELECT 'entry ' || coalesce(e.key, p.entry) || CASE
		WHEN e.key IS NULL THEN ' has postings but was never booked'
		WHEN p.entry IS NULL THEN ' has lost its postings'
		ELSE ' has other postings than it was booked with' END
	FROM ledger_entries e FULL JOIN (
		SELECT entry, min(booked_at) AS earliest, max(booked_at) AS latest,
			string_agg(E'\n' || from_account || ' ' || to_account || ' ' || amount, '' ORDER BY id) AS lines
		FROM ledger_postings GROUP BY entry
	) p ON p.entry = e.key
	WHERE (e.input_hash = sha256(convert_to(e.kind || p.lines, 'UTF8'))
		AND e.booked_at = p.earliest AND e.booked_at = p.latest) IS NOT TRUE`

const wrongBalances = `
	SELECT format('%s is stored as %s micro-USDC, but its postings add up to %s', account, coalesce(stored.amount, 0), coalesce(summed.amount, 0))
	FROM ledger_balances stored FULL JOIN (
		SELECT account, sum(credit) AS amount FROM ledger_sides WHERE starts_with(account, 'liabilities:') GROUP BY 1
	) summed USING (account)
	WHERE coalesce(stored.amount, 0) <> coalesce(summed.amount, 0)`

const wrongDays = `
	SELECT format('the checkpoint of %s on %s has %s, but its postings add up to %s', account, day,
		coalesce(stored.closing || ' micro-USDC in credit', 'no total'), coalesce(summed.closing::text, 'none'))
	FROM ledger_days stored FULL JOIN (
		SELECT account, day, sum(sum(credit)) OVER (PARTITION BY account ORDER BY day) AS closing
		FROM ledger_sides WHERE id <= (SELECT through FROM ledger_checkpoint) GROUP BY 1, 2
	) summed USING (account, day)
	WHERE stored.closing IS DISTINCT FROM summed.closing`

var wrongFlows = `
	SELECT format('the checkpoint of %s on %s differs from its postings of the kind %s', account, day, kind)
	FROM ledger_flows stored
	FULL JOIN (` + flowsOf(`id <= (SELECT through FROM ledger_checkpoint)`) + `) summed USING (account, day, kind)
	WHERE (stored.debited, stored.credited) IS DISTINCT FROM (summed.debited, summed.credited)`

const wrongCheckpoint = `
	SELECT 'the checkpoint is missing, or beyond the last posting'
	WHERE NOT EXISTS (SELECT FROM ledger_checkpoint WHERE through <= (SELECT coalesce(max(id), 0) FROM ledger_postings))`

// Verify recomputes from the postings everything else that the book stores,
// and describes what disagrees. It reads the whole book, and may run beside writers.
func Verify(ctx context.Context, db Querier) ([]string, error) {
	var findings []string
	for _, check := range []string{wrongEntries, wrongBalances, wrongDays, wrongFlows, wrongCheckpoint} {
		// MATERIALIZED hides the LIMIT from the planner, which would otherwise expect to stop early. A sound book has
		// no findings, so the whole of it must be read.
		rows, _ := db.Query(ctx, `WITH found AS MATERIALIZED (`+check+`) SELECT * FROM found LIMIT $1`, maxFindings)
		var err error
		if findings, err = pgx.AppendRows(findings, rows, pgx.RowTo[string]); err != nil {
			return nil, fmt.Errorf("verify the book: %w", err)
		}
	}
	return findings, nil
}
