package margins

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/loadtest/internal/rig"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/costs"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const (
	slotTime    = 50 * time.Millisecond
	poll        = 100 * time.Millisecond
	flowTimeout = 5 * time.Minute
	// boundLamports sets the run's daily bound. The default bound would take thousands of failures to reach.
	boundLamports = 100_000
)

// A market runs under one condition.
type market struct {
	*rig.Rig
	condition
	dir, broken string
	rpc         *solana.Chain
	db          *pgxpool.Pool
}

// worth is what lamports are really worth, rounded up.
func (c condition) worth(lamports int64) usdc.Amount {
	return (usdc.Amount(lamports)*c.coin + solana.LamportsPerSOL - 1) / solana.LamportsPerSOL
}

// bound is the most that each flow of failures may lose in a day. A policy allows none below a cent.
func (c condition) bound() usdc.Amount { return max(c.worth(boundLamports), usdc.Cent) }

// try starts a market under c, and measures the flows on it.
func try(ctx context.Context, config rig.Config, c condition, s settings) (t trial, err error) {
	if err := os.Mkdir(config.Dir, 0o700); err != nil {
		return t, err
	}
	m := &market{condition: c, dir: config.Dir, broken: s.broken}
	if m.Rig, err = rig.Start(ctx, config); err != nil {
		return t, err
	}
	defer m.Stop()
	if m.rpc, err = solana.NewChain(m.Chain.URL, solana.Devnet); err != nil {
		return t, err
	}
	if m.db, err = pgxpool.New(ctx, m.DatabaseURL); err != nil {
		return t, err
	}
	defer m.db.Close()
	if err := m.statePrice(ctx); err != nil {
		return t, err
	}
	t.condition = c
	firstBounded := slices.IndexFunc(s.flows, func(f flow) bool { return f.bounded })
	for i, f := range s.flows {
		if i == firstBounded {
			if err := m.lowerBound(ctx); err != nil {
				return t, err
			}
		}
		measured, err := m.measure(ctx, f)
		if err != nil {
			return t, fmt.Errorf("flow %s: %w", f.name, err)
		}
		t.outcomes = append(t.outcomes, measured)
	}
	if t.recorded, err = (costs.Report{DB: m.db}).Margins(ctx, time.Time{}); err != nil {
		return t, err
	}
	t.findings, err = m.Audit(ctx)
	return t, err
}

var operator = adminlog.By{Actor: "loadtest", Reason: "A condition of the margins scenario."}

// statePrice tells the market the price of gas.
func (m *market) statePrice(ctx context.Context) error {
	if m.unstated {
		return nil
	}
	coin := m.coin
	if m.broken == wrongPrice {
		coin /= 2
	}
	err := gas.Store{DB: m.db, Now: time.Now}.Set(ctx, m.rpc.ID(), coin, &m.priorityFee, operator)
	return errors.Join(err, pause.For(ctx, policy.Lag))
}

// lowerBound gives the market the run's daily bound. Until then its whole policy is the default, since a bound this
// low also keeps honest payouts from sharing a batch.
func (m *market) lowerBound(ctx context.Context) error {
	bound := m.bound()
	if m.broken == wrongBound {
		bound *= 100
	}
	edit, err := policy.ReadEdit(strings.NewReader("gas.daily_loss = " + bound.Decimal()))
	if err != nil {
		return err
	}
	edit.Actor, edit.Reason = operator.Actor, operator.Reason
	_, err = policy.NewStore(m.db, time.Now).Edit(ctx, edit)
	return errors.Join(err, pause.For(ctx, policy.Lag))
}

// balances are the operator's two, as the chain shows them.
type balances struct {
	lamports int64
	treasury usdc.Amount
}

func (m *market) balances(ctx context.Context) (balances, error) {
	lamports, noLamports := m.rpc.Lamports(ctx, m.FeePayer)
	holding, noHolding := m.rpc.Holding(ctx, m.Treasury)
	return balances{lamports, holding.Amount}, errors.Join(noLamports, noHolding)
}

func (m *market) measure(ctx context.Context, f flow) (outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, flowTimeout)
	defer cancel()
	before, err := m.balances(ctx)
	if err != nil {
		return outcome{}, err
	}
	p := &play{market: m, before: before}
	defer p.close()
	if err := f.run(p, ctx); err != nil {
		return outcome{}, err
	}
	o, err := p.outcome(ctx)
	if o.flow = f.name; f.bounded {
		o.bound = m.bound()
	}
	return o, err
}

// outcome is what the play has done to the operator's money so far. No transaction of the market's may be in flight.
func (p *play) outcome(ctx context.Context) (outcome, error) {
	owed, unknownDebts := p.owed(ctx)
	now, err := p.balances(ctx)
	lamports := p.before.lamports - now.lamports
	revenue := now.treasury - p.before.treasury - owed - p.sold
	return outcome{lamports: lamports, cost: p.worth(lamports), revenue: revenue}, errors.Join(unknownDebts, err)
}

// await polls until done.
func await(ctx context.Context, what string, done func() (bool, error)) error {
	for {
		finished, err := done()
		if err == nil && !finished {
			err = pause.For(ctx, poll)
		}
		if err != nil {
			return fmt.Errorf("wait for %s: %w", what, err)
		}
		if finished {
			return nil
		}
	}
}

// awaitLanding returns a transaction once it is confirmed.
func (m *market) awaitLanding(ctx context.Context, id chain.TxID) (landed chain.Transaction, err error) {
	err = await(ctx, "transaction "+id.String(), func() (_ bool, err error) {
		if landed, err = m.rpc.Transaction(ctx, id, chain.Confirmed); errors.Is(err, chain.ErrNotSeen) {
			return false, nil
		}
		return true, err
	})
	return landed, err
}
