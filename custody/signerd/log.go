package signerd

import (
	"context"
	"time"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/custody/proof"
)

func (s *Service) lastHead(context.Context, custody.None) (proof.SignedHead, error) {
	state, err := s.State()
	if err != nil {
		return proof.SignedHead{}, err
	}
	return state.Log.Sign(s.identity)
}

// signHead signs a head of the book's log only if it extends the last, so that all the heads between two restarts are
// of one history. The signer never sees a leaf: whether the leaves are true is for wallets and the audit to check.
func (s *Service) signHead(_ context.Context, extension proof.Extension) (proof.SignedHead, error) {
	var head proof.Head
	err := s.Update(func(state *State) error {
		head = proof.Head{Size: extension.Size, Root: extension.Root, SignedAt: s.now().UTC(), Restarts: state.Log.Restarts}
		if err := head.Extends(state.Log, extension.Growth); err != nil {
			return custody.Refuse(proof.Forked, "the signer signs no head of this log: %v. If a backup was restored, "+
				"the admins can order a restart-log to number %d", err, state.nextLog())
		}
		state.Log = head
		return nil
	})
	if err != nil {
		return proof.SignedHead{}, err
	}
	return head.Sign(s.identity)
}

// nextLog is the number that a restart gives the log. The first log is number 1.
func (state *State) nextLog() int64 { return int64(len(state.Log.Restarts)) + 2 }

// restartLog forgets the last head. Every later head says so, with the reason.
func (state *State) restartLog(order *orders.RestartLog, reason string, now time.Time) error {
	if order.Epoch != state.nextLog() {
		return orders.Refuse("the next log is number %d", state.nextLog())
	}
	restart := proof.Restart{At: now.UTC(), Reason: reason, Size: state.Log.Size}
	state.Log = proof.Head{Restarts: append(state.Log.Restarts, restart)}
	return nil
}
