// Package sender sends due payouts to the chain in batches, and follows each batch until its outcome is final.
// It sends the moves within the treasury in the same way.
//
// A batch is saved before it is first sent, and a payout is signed again only when the chain proves that its last
// batch can never land. Every step may run twice, and on several replicas at once. It is the only user of the
// treasury's signer, and writes no table itself: package payout does that.
package sender

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/marketplace/payout/signer"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Network is the chain on which payouts are sent.
type Network interface {
	Tip(ctx context.Context, commitment chain.Commitment) (chain.Position, error)
	// Holdings returns the USDC account of each wallet, in order.
	Holdings(ctx context.Context, wallets ...chain.Address) ([]chain.Holding, error)
	// Fits reports whether one batch can hold all the transfers.
	Fits(transfers []chain.Transfer) bool
	// Send broadcasts a signed transaction. After an error it may still land.
	Send(ctx context.Context, transaction []byte) error
	// FollowBatch needs final, the finalized tip, to have been read before the call.
	FollowBatch(ctx context.Context, batch chain.Batch, final chain.Position) (chain.BatchState, chain.Transaction, error)
}

// A Sender pays out of one treasury.
type Sender struct {
	Queue      payout.Queue
	Moves      payout.Moves
	Reconciler *payout.Reconciler
	Chain      Network
	Signer     *signer.Signer
	Gas        *gas.Tariff
}

// Pay takes every payout one step further: it settles the batches that were sent, then signs and sends what is due.
func (s *Sender) Pay(ctx context.Context) error {
	final, err := s.Chain.Tip(ctx, chain.Finalized)
	if err != nil {
		return err
	}
	return errors.Join(s.followBatches(ctx, final), s.sendDue(ctx, final))
}

func (s *Sender) followBatches(ctx context.Context, final chain.Position) error {
	open, err := s.Queue.OpenBatches(ctx)
	for _, batch := range open {
		if failure := s.follow(ctx, batch, final); failure != nil {
			err = errors.Join(err, fmt.Errorf("follow batch %s: %w", batch.Signature, failure))
		}
	}
	return err
}

func (s *Sender) follow(ctx context.Context, batch chain.Batch, final chain.Position) error {
	state, landed, err := s.Chain.FollowBatch(ctx, batch, final)
	switch {
	case err != nil || state == chain.BatchPending:
		return err
	case state == chain.BatchUnseen:
		return s.Chain.Send(ctx, batch.Transaction)
	case state == chain.BatchExpired:
		// A node with a gap in its ledger would also say that it has not seen the batch, so the treasury's history
		// is read too. If the batch is there, reconciliation books it as paid, and MarkExpired then changes nothing.
		if err := s.Reconciler.ReconcileThrough(ctx, final.Slot); err != nil {
			return err
		}
		return s.Queue.MarkExpired(ctx, batch.Signature)
	case landed.Failed:
		return s.Queue.MarkFailed(ctx, landed)
	default:
		return s.Queue.MarkPaid(ctx, landed)
	}
}
