package sender

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	// minSweep and minKeyMove are well above what a move costs.
	minSweep   = usdc.Dollar
	minKeyMove = 10 * usdc.Cent
	// maxFailedMoves and maxOpenings bound the fees and the rent that a lasting fault can burn in 24 hours.
	maxFailedMoves = 10
	maxOpenings    = 10
)

// Move takes the treasury one step towards where its money belongs: it opens a new key's USDC account, moves on what
// retired keys hold, and sweeps what is above the hot limit. It goes on while payouts are frozen, since no money
// leaves the treasury, and a stolen key is a reason both to freeze and to move.
func (s *Sender) Move(ctx context.Context) error {
	final, err := s.Chain.Tip(ctx, chain.Finalized)
	if err != nil {
		return err
	}
	if ended, err := s.followMove(ctx, final); err != nil || !ended {
		return err
	}
	t, err := s.Reconciler.Treasury.Follow(ctx)
	if err != nil || len(t.Set.Addresses) == 1 {
		return err
	}
	// What is owed is read before the balances. A payout that is paid in between then only makes a sweep smaller.
	demand, err := s.Moves.Demand(ctx)
	if err != nil {
		return err
	}
	holdings, err := t.Set.Holdings(ctx)
	if err != nil {
		return err
	}
	next, needed := nextMove(t, holdings, demand)
	switch {
	case !needed:
		return nil
	case demand.Failed >= maxFailedMoves || next.kind == payout.OpenAccount && demand.Opened >= maxOpenings:
		return fmt.Errorf("moves within the treasury wait: in 24 hours %d have failed, and %d have opened an account",
			demand.Failed, demand.Opened)
	}
	err = s.sendMove(ctx, next, final)
	if next.kind == payout.KeyMove && custody.Refused(err, custody.TooSoon) {
		// Anybody can use up the hour's moves between keys, by paying a retired address. Sweeps are counted apart.
		if sweep, needed := nextSweep(t, holdings, demand); needed {
			err = s.sendMove(ctx, sweep, final)
		}
	}
	if errors.Is(err, payout.ErrOvertaken) || custody.Refused(err, custody.TooSoon) {
		return nil
	}
	return err
}

// A plan is a move that has not been signed yet.
type plan struct {
	kind     payout.MoveKind
	from, to chain.Address
	amount   usdc.Amount
}

func nextMove(t payout.Treasury, holdings treasury.Holdings, demand payout.Demand) (_ plan, needed bool) {
	active := holdings.Of[t.Address]
	if !active.Exists || active.Blocked {
		return plan{kind: payout.OpenAccount, to: t.Address}, !active.Exists
	}
	// A batch that an earlier key signed would fail if that key's money were moved first.
	since, _ := t.Set.Find(t.Address)
	earlierKeyIsPaying := demand.OldestBatchSlot != nil && *demand.OldestBatchSlot < since.FromSlot
	for _, retired := range t.Retired {
		held := holdings.Of[retired]
		// Anybody can send a retired address dust, so that is moved once a day, unless a payout waits.
		worthMoving := held.Amount >= minKeyMove || demand.KeyMoves == 0 || demand.WaitsForFunds
		if held.Amount > 0 && !held.Blocked && worthMoving && !earlierKeyIsPaying {
			return plan{payout.KeyMove, retired, t.Address, held.Amount}, true
		}
	}
	return nextSweep(t, holdings, demand)
}

func nextSweep(t payout.Treasury, holdings treasury.Holdings, demand payout.Demand) (_ plan, needed bool) {
	// The cold address's owner opens its account. That shows that the address was not mistyped.
	cold := holdings.Of[t.Cold]
	// What payouts are about to take stays hot, or a refill for them would be swept straight back.
	spare := holdings.Of[t.Address].Amount - demand.Owed
	sweep := plan{payout.Sweep, t.Address, t.Cold, spare - t.AfterSweep()}
	return sweep, cold.Exists && !cold.Blocked && spare > t.HotLimit && sweep.amount >= minSweep
}

func (s *Sender) sendMove(ctx context.Context, p plan, final chain.Position) (err error) {
	move := payout.Move{Kind: p.kind, Amount: p.amount}
	if p.kind == payout.OpenAccount {
		move.Batch, err = s.Signer.SignOpening(ctx, p.to)
	} else {
		move.Batch, err = s.Signer.SignMove(ctx, p.from, chain.Transfer{To: p.to, Amount: p.amount})
	}
	if err != nil {
		return err
	}
	move.SignedSlot = final.Slot
	if err := s.Moves.Save(ctx, move); err != nil {
		return err
	}
	return s.Chain.Send(ctx, move.Transaction)
}

// followMove takes the move that is being sent one step further, and reports whether there is none any more.
func (s *Sender) followMove(ctx context.Context, final chain.Position) (ended bool, _ error) {
	move, found, err := s.Moves.Sending(ctx)
	if err != nil || !found {
		return !found, err
	}
	switch state, landed, err := s.Chain.FollowBatch(ctx, move.Batch, final); {
	case err != nil:
		return false, fmt.Errorf("follow move %s: %w", move.Signature, err)
	case state == chain.BatchPending:
		return false, nil
	case state == chain.BatchUnseen:
		return false, s.Chain.Send(ctx, move.Transaction)
	case state == chain.BatchExpired:
		return true, s.Moves.MarkExpired(ctx, move)
	default:
		// Reconciliation books the move. It is run now so that the book shows a sweep at once.
		if err := s.Reconciler.ReconcileThrough(ctx, landed.Slot); err != nil {
			return false, err
		}
		return true, s.Moves.MarkFinal(ctx, move, landed)
	}
}
