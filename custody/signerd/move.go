package signerd

import (
	"context"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// recentMoves is what paces the moves of one treasury.
type recentMoves struct {
	// Sweeps and KeyMoves are when those of the last hour were signed.
	Sweeps   []time.Time `json:"sweeps,omitempty"`
	KeyMoves []time.Time `json:"key_moves,omitempty"`
	// LastSweep has only what says when it expires.
	LastSweep *chain.Draft `json:"last_sweep,omitempty"`
}

func (s *Service) signMove(ctx context.Context, request custody.MoveRequest) (chain.Draft, error) {
	network, err := s.network(request.Network)
	if err != nil {
		return chain.Draft{}, err
	}
	// The finalized tip is read before the balance, so the balance shows any sweep that has expired by that tip.
	final, err := network.Tip(ctx, chain.Finalized)
	if err != nil {
		return chain.Draft{}, err
	}
	holdings, err := network.Holdings(ctx, request.From, request.To)
	if err != nil {
		return chain.Draft{}, err
	}
	count := func(state *State, draft chain.Draft) error {
		treasury, err := state.Statement.On(request.Network)
		if err != nil {
			return err
		}
		if err := checkMove(*treasury, request, holdings[0], holdings[1]); err != nil {
			return err
		}
		recent := state.Moves[request.Network]
		times := &recent.KeyMoves
		if request.From == treasury.Address {
			// Two sweeps of the same surplus would leave the hot wallet with nothing for payouts.
			if recent.LastSweep != nil && !network.Expired(*recent.LastSweep, final) {
				return custody.Refuse(custody.TooSoon, "the last sweep has not expired yet")
			}
			times, recent.LastSweep = &recent.Sweeps, &chain.Draft{LastValidHeight: draft.LastValidHeight}
		}
		*times = slices.DeleteFunc(*times, func(at time.Time) bool { return s.now().Sub(at) >= time.Hour })
		if len(*times) >= custody.MovesPerHour {
			return custody.Refuse(custody.TooSoon, "the signer signs at most %d such moves in an hour", custody.MovesPerHour)
		}
		*times = append(*times, s.now().UTC())
		if state.Moves == nil {
			state.Moves = map[string]recentMoves{}
		}
		state.Moves[request.Network] = recent
		return nil
	}
	// A trial on a copy, which spares the key a move that would be refused.
	trial, err := s.State()
	if err == nil {
		err = count(&trial, chain.Draft{})
	}
	if err != nil {
		return chain.Draft{}, err
	}
	transfer := chain.Transfer{To: request.To, Amount: request.Amount}
	draft, err := s.draft(ctx, request.Network, request.From, request.FeePayer, []chain.Transfer{transfer})
	if err != nil {
		return chain.Draft{}, err
	}
	if err := s.Update(func(state *State) error { return count(state, draft) }); err != nil {
		return chain.Draft{}, err
	}
	s.logger.InfoContext(ctx, "signed a move", "network", request.Network, "from", request.From, "to", request.To,
		"amount", request.Amount.Decimal(), "memo", draft.Memo)
	return draft, nil
}

// checkMove refuses all but a retired key's money going to the active one, and the active one's surplus going cold.
// from and to are the two accounts as the signer's own node shows them.
func checkMove(treasury custody.Treasury, request custody.MoveRequest, from, to chain.Holding) error {
	destination, movable := treasury.Address, from.Amount
	switch {
	case request.From == treasury.Address:
		destination, movable = treasury.Cold, max(from.Amount-treasury.AfterSweep(), 0)
	case !slices.Contains(treasury.Retired, request.From):
		return custody.Refuse(custody.Invalid, "%s is no hot address of the treasury", request.From)
	}
	switch {
	case destination.IsZero():
		return custody.Refuse(custody.Invalid, "the treasury has no cold address")
	case request.To != destination:
		return custody.Refuse(custody.Invalid, "money from %s is moved only to %s", request.From, destination)
	case !to.Exists || to.Blocked:
		// An account that was handed to another owner would receive the money all the same.
		return custody.Refuse(custody.Invalid, "the USDC account of %s is missing, frozen or has another owner", destination)
	case request.Amount <= 0 || request.Amount > movable:
		return custody.Refuse(custody.Invalid, "%s can be moved from %s, not %s", movable, request.From, request.Amount)
	}
	return nil
}
