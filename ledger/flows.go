package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Flow is what entries of one kind moved through one account in one UTC day.
type Flow struct {
	Account  Account     `json:"account"`
	Day      time.Time   `json:"day"`
	Kind     string      `json:"kind"`
	Debited  usdc.Amount `json:"debited"`
	Credited usdc.Amount `json:"credited"`
}

// flowsOf is a query that groups the postings which meet a condition, in the same way as the table ledger_flows.
func flowsOf(condition string) string {
	return `SELECT account, day, coalesce((SELECT kind FROM ledger_entries WHERE key = entry), '') AS kind,
			sum(greatest(-credit, 0))::bigint AS debited, sum(greatest(credit, 0))::bigint AS credited
		FROM ledger_sides WHERE ` + condition + ` GROUP BY 1, 2, 3`
}

// Flows returns the flows of accounts from the UTC day of since on, oldest first.
// Its time grows with the days and with the postings since the last Checkpoint.
func Flows(ctx context.Context, db Querier, since time.Time, accounts ...Account) ([]Flow, error) {
	const wanted = `account = ANY ($1) AND day >= $2::date`
	rows, _ := db.Query(ctx, `
		SELECT account, day, kind, sum(debited)::bigint, sum(credited)::bigint FROM (
			SELECT * FROM ledger_flows WHERE `+wanted+` UNION ALL `+flowsOf(wanted+` AND `+sinceCheckpoint)+`
		) parts GROUP BY 1, 2, 3 ORDER BY 2, 1, 3`, accounts, since.UTC())
	flows, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Flow])
	if err != nil {
		return nil, fmt.Errorf("read the flows of %v: %w", accounts, err)
	}
	return flows, nil
}
