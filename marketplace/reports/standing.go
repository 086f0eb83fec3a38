package reports

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// chainTimeout keeps a slow node from delaying the parts of a Standing that come from the database.
const chainTimeout = 2 * time.Second

// Operations reads how the market is doing, for the console's overview and for metrics.
type Operations struct {
	DB    *pgxpool.Pool
	Chain interface {
		treasury.Network
		Lamports(context.Context, chain.Address) (int64, error)
	}
	FeePayer chain.Address
	// Treasury gives the address that takes payments, which is also the one to refill.
	Treasury interface {
		PayTo(context.Context) (chain.Address, error)
	}
	Payouts interface {
		FrozenBecause(context.Context) (string, error)
	}
	Checkout interface {
		TransfersLimited(context.Context) (bool, error)
	}
	QueueNames []string
	Now        func() time.Time
}

// A Standing is how the market is doing now.
type Standing struct {
	audit.Position
	Backlogs
	// Holding is the whole treasury on the chain, and FeePayerLamports is what is left for network fees.
	// Each is nil if the node did not answer.
	Holding          *chain.Holding
	FeePayerLamports *int64
	// HotAddress is where to send a refill.
	HotAddress chain.Address
	// FrozenBecause is empty while payouts go out.
	FrozenBecause string
	// GasWarning is empty while the gas price is fresh.
	GasWarning string
	// TransfersLimited is set while the daily bound on failed payments turns away wallets that have no record.
	TransfersLimited bool
	Queues           []Queue
}

// Standing takes a fixed number of queries, whatever the size of the book.
func (o Operations) Standing(ctx context.Context) (s Standing, err error) {
	s.Holding, s.FeePayerLamports = o.askChain(ctx)
	if s.Position, err = audit.ReadPosition(ctx, o.DB, s.Holding); err != nil {
		return s, err
	}
	if s.Backlogs, err = readBacklogs(ctx, o.DB, o.Now()); err != nil {
		return s, err
	}
	if s.FrozenBecause, err = o.Payouts.FrozenBecause(ctx); err != nil {
		return s, err
	}
	if s.HotAddress, err = o.Treasury.PayTo(ctx); err != nil {
		return s, err
	}
	if s.GasWarning, err = gas.Warning(ctx, o.DB, o.Chain.ID(), o.Now()); err != nil {
		return s, err
	}
	if s.TransfersLimited, err = o.Checkout.TransfersLimited(ctx); err != nil {
		return s, err
	}
	s.Queues, err = o.Queues(ctx)
	return s, err
}

func (o Operations) askChain(ctx context.Context) (holding *chain.Holding, lamports *int64) {
	ctx, cancel := context.WithTimeout(ctx, chainTimeout)
	defer cancel()
	var asking sync.WaitGroup
	asking.Go(func() {
		if found, err := o.Chain.Lamports(ctx, o.FeePayer); err == nil {
			lamports = &found
		}
	})
	// If the database does not answer, the caller's next query says so.
	if set, err := treasury.Read(ctx, o.DB, o.Chain); err == nil {
		if found, err := set.Holdings(ctx); err == nil {
			holding = &chain.Holding{Exists: true, Amount: found.Total(), Slot: found.Slot}
		}
	}
	asking.Wait()
	return holding, lamports
}

// DatabaseReadOnly reports whether the database refuses writes, as a standby does.
func (o Operations) DatabaseReadOnly(ctx context.Context) (readOnly bool, err error) {
	err = o.DB.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::boolean`).Scan(&readOnly)
	return readOnly, err
}
