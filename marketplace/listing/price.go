package listing

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/pricing"
)

const (
	priceDay = 24 * time.Hour
	// demandWindow is how long a buyer counts towards a skill's price.
	demandWindow = 30 * priceDay
	// priceBatch is how many skills one transaction locks.
	priceBatch = 200
	// priceBatches keeps one call of RepriceDue well within a job's time limit. The next call goes on from there.
	priceBatches = 500
)

// Reprice works out a skill's price from its row. Call it before committing any transaction that changes the row.
func Reprice(ctx context.Context, tx pgx.Tx, id string, current policy.Policy, now time.Time) error {
	if err := reprice(ctx, tx, []string{id}, current, now); err != nil {
		return fmt.Errorf("price %s: %w", id, err)
	}
	return nil
}

// A Pricer keeps prices up to date between the changes to a skill's row.
type Pricer struct {
	DB     *pgxpool.Pool
	Policy policy.Source
	Now    func() time.Time
}

// RepriceDue updates the prices that a sale, a refund, the passing of time or a new policy has moved. It skips a skill
// whose row is locked, which then stays due for the next call.
func (p Pricer) RepriceDue(ctx context.Context) error {
	for range priceBatches {
		current, err := p.Policy.Current(ctx)
		if err != nil {
			return err
		}
		var ids []string
		if err := pgx.BeginFunc(ctx, p.DB, func(tx pgx.Tx) error {
			now := p.Now()
			rows, _ := tx.Query(ctx, `
				SELECT id FROM skills WHERE id = ANY(ARRAY(
					(SELECT DISTINCT skill FROM unpriced_sales LIMIT $3) UNION ALL
					(SELECT skill FROM prices WHERE due_at <= $1 ORDER BY due_at LIMIT $3) UNION ALL
					(SELECT skill FROM prices WHERE policy < $2 ORDER BY policy LIMIT $3)))
				LIMIT $3 FOR NO KEY UPDATE SKIP LOCKED`, now, current.Version, priceBatch)
			if ids, err = pgx.CollectRows(rows, pgx.RowTo[string]); err != nil {
				return err
			}
			return reprice(ctx, tx, ids, current, now)
		}); err != nil {
			return fmt.Errorf("set the prices that are due: %w", err)
		}
		if len(ids) < priceBatch {
			break
		}
	}
	return nil
}

// A priceBasis is all that one skill's next price depends on.
type priceBasis struct {
	pricing.Evidence
	state                  api.SkillState
	verifiedAt, oldestSale *time.Time
	// last is the stored price, policy the version of the policy behind it, and changes the length of its history. All
	// are zero for a new skill.
	last            pricing.Price
	policy, changes int
}

func reprice(ctx context.Context, tx pgx.Tx, ids []string, current policy.Policy, now time.Time) error {
	reads, writes := &pgx.Batch{}, &pgx.Batch{}
	for _, id := range ids {
		reads.Queue(`SELECT FROM skills WHERE id = $1 FOR NO KEY UPDATE`, id)
		// A trigger notes each sale and refund in unpriced_sales. Delete those notes before counting the sales: one
		// that commits in between is then either counted, or leaves a note for the next round.
		reads.Queue(`DELETE FROM unpriced_sales WHERE skill = $1`, id)
		reads.Queue(`
			SELECT state, rediscovery, passes, reliability::numeric::text, verified_at, buyers, oldest,
				coalesce(terms, '{}'), coalesce(prices.policy, 0), coalesce(changes, 0)
			FROM skills LEFT JOIN prices ON prices.skill = $1,
				(SELECT count(*) AS buyers, min(sold_at) AS oldest FROM sales
					WHERE skill = $1 AND sold_at > $2 AND NOT repaid) demand
			WHERE id = $1`, id, now.Add(-demandWindow)).QueryRow(func(row pgx.Row) error {
			var b priceBasis
			err := row.Scan(&b.state, &b.Rediscovery, &b.Passes, &b.Reliability, &b.verifiedAt,
				&b.Buyers, &b.oldestSale, &b.last, &b.policy, &b.changes)
			b.queuePrice(writes, id, current, now)
			return err
		})
	}
	if err := tx.SendBatch(ctx, reads).Close(); err != nil {
		return err
	}
	return tx.SendBatch(ctx, writes).Close()
}

func (b priceBasis) queuePrice(batch *pgx.Batch, id string, current policy.Policy, now time.Time) {
	if b.policy > current.Version {
		// Another replica priced the skill under a newer policy, which this one has not seen yet. Keep that policy's
		// range, or the price would flip back.
		current.Version, current.InstallPrice = b.policy, b.last.Range
	}
	b.DaysSincePass = max(int(DaysSince(b.verifiedAt, now)), 0)
	if b.state == api.SkillUnverified {
		// An unverified skill's passes are too old to show that it works. Without them it gets the lowest price.
		b.Passes = 0
	}
	price := current.InstallPrice.Price(b.Evidence)
	if price.Amount != b.last.Amount {
		b.changes++
		batch.Queue(`INSERT INTO price_changes (skill, number, terms, policy, priced_at) VALUES ($1, $2, $3, $4, $5)`,
			id, b.changes, price, current.Version, now)
	}
	batch.Queue(`UPDATE skills SET price = $2 WHERE id = $1 AND price <> $2`, id, price.Amount)
	batch.Queue(`
		INSERT INTO prices (skill, terms, policy, changes, priced_at, due_at) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (skill) DO UPDATE SET (terms, policy, changes, priced_at, due_at) = ($2, $3, $4, $5, $6)`,
		id, price, current.Version, b.changes, now, b.dueAt())
}

// dueAt returns when time alone may next move the price: when the last pass is another day old, or the oldest sale
// leaves the demand window. It is nil if time cannot move it.
func (b priceBasis) dueAt() *time.Time {
	if !b.state.ForSale() || b.Passes == 0 || b.verifiedAt == nil {
		return nil
	}
	due := b.verifiedAt.Add(time.Duration(b.DaysSincePass+1) * priceDay)
	if b.oldestSale != nil && b.oldestSale.Add(demandWindow).Before(due) {
		due = b.oldestSale.Add(demandWindow)
	}
	return &due
}

// DaysSince returns the whole days since a skill's last pass. It rounds down so that prices and ranks change once a
// day, and not with every request.
func DaysSince(verifiedAt *time.Time, now time.Time) float64 {
	if verifiedAt == nil {
		return 0
	}
	return float64(now.Sub(*verifiedAt) / priceDay)
}
