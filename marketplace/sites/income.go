package sites

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	maxIncomeDays   = 366
	maxIncomeSkills = 200
)

// Income returns what wallet was paid for a scope over the latest UTC days, even if its claim has since lapsed.
func (s *Service) Income(ctx context.Context, wallet chain.Address, name string, days int) (income api.SiteIncome, err error) {
	of, err := parseScope(name)
	if err != nil {
		return income, err
	}
	if days < 1 || days > maxIncomeDays {
		return income, fault.Invalid.Errorf("days must be from 1 to %d", maxIncomeDays)
	}
	const fees = ` FROM site_fees WHERE payee = $1 AND scope = $2 AND paid_at >= $3 `
	since := s.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, 1-days)
	// Both queries read one snapshot, so that the days and the skills add up to the same total.
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err = pgx.BeginTxFunc(ctx, s.DB, snapshot, func(tx pgx.Tx) (err error) {
		rows, _ := tx.Query(ctx, `SELECT to_char(paid_at AT TIME ZONE 'UTC', 'YYYY-MM-DD'), count(*), sum(amount)::bigint`+
			fees+`GROUP BY 1 ORDER BY 1 DESC`, wallet.String(), of.name, since)
		if income.Days, err = pgx.CollectRows(rows, pgx.RowToStructByPos[api.DayTakings]); err != nil {
			return err
		}
		rows, _ = tx.Query(ctx, `
			SELECT skill, coalesce((SELECT name FROM skills WHERE id = skill AND state NOT IN ('taken_down', 'withdrawn')), ''),
				count(*), sum(amount)::bigint`+
			fees+`GROUP BY skill ORDER BY 4 DESC, skill LIMIT $4`, wallet.String(), of.name, since, maxIncomeSkills)
		income.Skills, err = pgx.CollectRows(rows, pgx.RowToStructByPos[api.SkillTakings])
		return err
	})
	if err != nil {
		return income, fmt.Errorf("read the income of %s: %w", of.name, err)
	}
	for _, day := range income.Days {
		income.Runs, income.Income = income.Runs+day.Runs, income.Income+day.Income
	}
	return income, nil
}

// Takings returns what all owners were paid from since on.
func (s *Service) Takings(ctx context.Context, since time.Time) (t api.Takings, _ error) {
	if err := s.DB.QueryRow(ctx, `SELECT count(*), coalesce(sum(amount), 0) FROM site_fees WHERE paid_at >= $1`, since).
		Scan(&t.Runs, &t.Income); err != nil {
		return t, fmt.Errorf("add up the sites' fees: %w", err)
	}
	return t, nil
}
