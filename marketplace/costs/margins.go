package costs

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/shopspring/decimal"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// coinDecimals is how many decimals of a whole coin one native unit is.
var coinDecimals = map[chain.Family]int32{chain.Solana: 9}

// A Margin is what one flow brought in and cost on one network.
type Margin struct {
	Network      string `json:"network"`
	Flow         Flow   `json:"flow"`
	Transactions int64  `json:"transactions"`
	// Revenue is the flow's network charges. The market's share of a price is not in it.
	Revenue usdc.Amount `json:"revenue"`
	// Cost is NativeUnits at the gas price of each transaction's time, rounded up once.
	Cost        usdc.Amount `json:"network_cost"`
	Margin      usdc.Amount `json:"margin"`
	NativeUnits int64       `json:"native_units"`
	// Unpriced counts the transactions from before any gas price was stated. They are valued at the first that was, and
	// until then at the policy's ceiling.
	Unpriced int64 `json:"unpriced"`
}

// Margins are ordered by network and flow.
type Margins []Margin

// Total adds up the money of all flows. It leaves out native units, which differ between networks.
func (all Margins) Total() (total Margin) {
	for _, m := range all {
		total.Revenue, total.Cost, total.Margin = total.Revenue+m.Revenue, total.Cost+m.Cost, total.Margin+m.Margin
		total.Unpriced += m.Unpriced
	}
	return total
}

// NativeUnits is what all flows cost on one network.
func (all Margins) NativeUnits(network string) (sum int64) {
	for _, m := range all {
		if m.Network == network {
			sum += m.NativeUnits
		}
	}
	return sum
}

// Report reads the costs that were recorded.
type Report struct{ DB *pgxpool.Pool }

// Margins returns the margin of each flow that had a transaction at since or later.
func (r Report) Margins(ctx context.Context, since time.Time) (Margins, error) {
	rules, err := policy.NewStore(r.DB, time.Now).Latest(ctx)
	if err != nil {
		return nil, err
	}
	rows, _ := r.DB.Query(ctx, `
		SELECT network, coalesce(kind, flow), count(*), sum(charged), sum(native_units),
			coalesce(sum(native_units::numeric * coin_price), 0)::text,
			count(*) FILTER (WHERE coin_price IS NULL), coalesce(sum(native_units) FILTER (WHERE coin_price IS NULL), 0),
			(SELECT coin_price FROM gas_prices WHERE network = spent.network ORDER BY id LIMIT 1)
		FROM network_costs spent LEFT JOIN ledger_entries ON key = entry
		WHERE spent_at >= $1 GROUP BY 1, 2 ORDER BY 1, 2`, since)
	margins, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (m Margin, _ error) {
		// worth is native units times the price of a whole coin.
		var worth decimal.Decimal
		var unpricedUnits int64
		var firstPrice *usdc.Amount
		if err := row.Scan(&m.Network, &m.Flow, &m.Transactions, &m.Revenue, &m.NativeUnits, &worth,
			&m.Unpriced, &unpricedUnits, &firstPrice); err != nil {
			return m, err
		}
		family, err := chain.FamilyOf(m.Network)
		if err != nil {
			return m, err
		}
		if firstPrice == nil {
			firstPrice = new(rules.Gas.Ceiling(family))
		}
		worth = worth.Add(decimal.NewFromInt(unpricedUnits).Mul(decimal.NewFromInt(int64(*firstPrice))))
		m.Cost = usdc.Amount(worth.Shift(-coinDecimals[family]).Ceil().IntPart())
		m.Margin = m.Revenue - m.Cost
		return m, nil
	})
	if err != nil {
		return nil, fmt.Errorf("add up network costs: %w", err)
	}
	return margins, nil
}
