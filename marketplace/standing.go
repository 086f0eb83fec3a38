package marketplace

import (
	"context"
	"sync"
	"time"

	"github.com/wayfare-market/wayfare/marketplace/audit"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// chainPatience keeps a slow node from hiding the rest of a Standing.
const chainPatience = 2 * time.Second

// A Standing is how the market is doing now.
type Standing struct {
	audit.Position
	audit.Backlogs
	// Holding is the treasury on the chain, and nil if the node did not answer. FeePayerLamports likewise.
	Holding          *chain.Holding
	FeePayerLamports *int64
	// FrozenBecause is empty while payouts go out.
	FrozenBecause string
	Queues        []Queue
}

// Standing takes a fixed number of queries, whatever the size of the book.
func (m *Market) Standing(ctx context.Context) (s Standing, err error) {
	s.Holding, s.FeePayerLamports = m.askChain(ctx)
	if s.Position, err = audit.Glance(ctx, m.DB, s.Holding); err != nil {
		return s, err
	}
	if s.Backlogs, err = audit.ReadBacklogs(ctx, m.DB, m.Now()); err != nil {
		return s, err
	}
	if s.FrozenBecause, err = m.Payouts.FrozenBecause(ctx); err != nil {
		return s, err
	}
	s.Queues, err = m.Queues(ctx)
	return s, err
}

func (m *Market) askChain(ctx context.Context) (holding *chain.Holding, lamports *int64) {
	ctx, cancel := context.WithTimeout(ctx, chainPatience)
	defer cancel()
	var asking sync.WaitGroup
	asking.Go(func() {
		if found, err := m.Chain.Lamports(ctx, m.book.FeePayer); err == nil {
			lamports = &found
		}
	})
	if found, err := m.Chain.Holding(ctx, m.Treasury); err == nil {
		holding = &found
	}
	asking.Wait()
	return holding, lamports
}
