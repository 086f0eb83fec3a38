// Package gas keeps the price of each network's own coin, and turns what a transaction costs into what its user is
// charged.
//
// A charge is never below its cost at the price in force. When the price is stale or missing, the price in force is
// the policy's ceiling, so a market that nobody looks after charges too much, and not too little.
package gas

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

// A Source says where a price came from.
type Source string

// The sources. A price that is missing has none.
const (
	FromOperator Source = "operator"
	FromFeed     Source = "feed"
	// Pinned is the price of a test network's coin, which never goes stale.
	Pinned Source = "pinned"
)

// A Price is what gas cost on one network at one time.
type Price struct {
	// Network is a CAIP-2 identifier.
	Network string `json:"network"`
	// Coin is the price of one whole coin, such as one SOL.
	Coin usdc.Amount `json:"coin_price"`
	// PriorityFee is the most that a payer may offer for a place in a block. Its unit is the network's own: on Solana,
	// micro-lamports for each compute unit.
	PriorityFee int64     `json:"priority_fee"`
	At          time.Time `json:"at,omitzero"`
	Source      Source    `json:"source,omitempty"`
}

const (
	// defaultPriorityFee holds until an operator sets another. Stock x402 clients offer 1.
	defaultPriorityFee = 10_000
	maxPriorityFee     = 1_000_000_000_000
)

// A Store keeps every price that was ever in force.
type Store struct {
	DB  *pgxpool.Pool
	Now func() time.Time
}

// Latest returns a network's newest price. If it has none, the price has no Source.
func (s Store) Latest(ctx context.Context, network string) (Price, error) {
	return latest(ctx, s.DB, network)
}

func latest(ctx context.Context, db ledger.Querier, network string) (Price, error) {
	p := Price{Network: network, PriorityFee: defaultPriorityFee}
	err := db.QueryRow(ctx, `
		SELECT coin_price, priority_fee, set_at, source FROM gas_prices WHERE network = $1 ORDER BY id DESC LIMIT 1`,
		network).Scan(&p.Coin, &p.PriorityFee, &p.At, &p.Source)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return Price{}, fmt.Errorf("read the gas price: %w", err)
	}
	return p, nil
}

// Set puts an operator's price in force. A nil priorityFee keeps the last one.
func (s Store) Set(ctx context.Context, network string, coin usdc.Amount, priorityFee *int64, by adminlog.By) error {
	if coin <= 0 || coin > policy.MaxCoinPrice {
		return fault.Invalid.Errorf("a coin's price must be above $0 and at most %s, not %s", policy.MaxCoinPrice, coin)
	}
	if priorityFee != nil && (*priorityFee < 1 || *priorityFee > maxPriorityFee) {
		return fault.Invalid.Errorf("a priority fee must be from 1, which x402 clients offer, to %d, not %d",
			int64(maxPriorityFee), *priorityFee)
	}
	return by.Act(ctx, s.DB, s.Now(), "set the gas price to "+coin.String()+" on", network, func(tx pgx.Tx) error {
		return s.add(ctx, tx, network, coin, priorityFee, FromOperator)
	})
}

// Pin gives a test network's coin a price that never goes stale. At zero, the network's transactions are free.
func (s Store) Pin(ctx context.Context, network string, coin usdc.Amount) error {
	return s.add(ctx, s.DB, network, coin, nil, Pinned)
}

type executor interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
}

func (s Store) add(ctx context.Context, db executor, network string, coin usdc.Amount, priorityFee *int64, from Source) error {
	if _, err := db.Exec(ctx, `
		INSERT INTO gas_prices (network, coin_price, priority_fee, set_at, source)
		VALUES ($1, $2, coalesce($3, (SELECT priority_fee FROM gas_prices WHERE network = $1 ORDER BY id DESC LIMIT 1), $4), $5, $6)`,
		network, coin, priorityFee, defaultPriorityFee, s.Now(), from); err != nil {
		return fmt.Errorf("save the gas price: %w", err)
	}
	return nil
}

// InForce returns the price of the coin that charges use at now, and whether p is too old to be believed.
func (p Price) InForce(rules policy.Gas, now time.Time) (coin usdc.Amount, stale bool) {
	// A price from the future, by a clock that was wrong, must not stay fresh for ever.
	if p.Source == Pinned || p.Source != "" && now.Sub(p.At).Abs() <= rules.MaxAge() {
		return p.Coin, false
	}
	return max(p.Coin, ceiling(rules, p.Network)), true
}

// Warning is empty while the price is fresh.
func (p Price) Warning(rules policy.Gas, now time.Time) string {
	coin, stale := p.InForce(rules, now)
	switch {
	case !stale:
		return ""
	case p.Source == "":
		return fmt.Sprintf("no gas price is set for %s, so charges assume %s a coin", p.Network, coin)
	default:
		return fmt.Sprintf("the gas price of %s dates from %s, so charges assume %s a coin",
			p.Network, p.At.UTC().Format(time.RFC3339), coin)
	}
}

// Warning is that of a network's newest price, under the newest policy.
func Warning(ctx context.Context, db *pgxpool.Pool, network string, now time.Time) (string, error) {
	rules, err := policy.NewStore(db, time.Now).Latest(ctx)
	if err != nil {
		return "", err
	}
	price, err := latest(ctx, db, network)
	if err != nil {
		return "", err
	}
	return price.Warning(rules.Gas, now), nil
}
