package gas

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Network knows what its transactions cost, in native units.
type Network interface {
	// ID is the network's CAIP-2 identifier.
	ID() string
	Fees(priorityFee int64) chain.Fees
	// OpeningCost is what opening a payee's USDC account adds to a payout.
	OpeningCost(ctx context.Context) (int64, error)
}

// openingCostLifetime can be long, because rent changes only when the network's own rules do.
const openingCostLifetime = 10 * time.Minute

// A Tariff gives the charges that are in force on one network. It is safe for concurrent use.
type Tariff struct {
	Prices  Store
	Policy  policy.Source
	Network Network

	price       cached[Price]
	openingCost cached[int64]
}

// Charges follows a new price within policy.Lag. It may need a database connection of its own, so call it before
// opening a transaction.
func (t *Tariff) Charges(ctx context.Context) (Charges, error) {
	rules, err := t.Policy.Current(ctx)
	if err != nil {
		return Charges{}, err
	}
	now := t.Prices.Now()
	price, err := t.price.get(now, policy.Lag, func() (Price, error) { return t.Prices.Latest(ctx, t.Network.ID()) })
	if err != nil {
		return Charges{}, err
	}
	return ChargesAt(price, t.Network.Fees(price.PriorityFee), rules, now), nil
}

// OpeningCharge is what a payee pays to have its USDC account opened, each time. It may ask the network for the rent.
func (t *Tariff) OpeningCharge(ctx context.Context) (usdc.Amount, error) {
	charges, err := t.Charges(ctx)
	if err != nil {
		return 0, err
	}
	cost, err := t.openingCost.get(t.Prices.Now(), openingCostLifetime, func() (int64, error) { return t.Network.OpeningCost(ctx) })
	return max(charges.For(cost), charges.payouts.OpeningCharge), err
}

// cached holds the last value that was read.
type cached[T any] struct{ last atomic.Pointer[reading[T]] }

type reading[T any] struct {
	value T
	at    time.Time
}

func (c *cached[T]) get(now time.Time, lifetime time.Duration, read func() (T, error)) (T, error) {
	if last := c.last.Load(); last != nil && now.Sub(last.at).Abs() < lifetime {
		return last.value, nil
	}
	value, err := read()
	if err == nil {
		c.last.Store(&reading[T]{value, now})
	}
	return value, err
}
