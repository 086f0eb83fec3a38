package signerd

import (
	"context"
	"time"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// reviewTimeout leaves a request the time to go on without the review.
const reviewTimeout = 10 * time.Second

// Allowance says what the limits on a network allow, by what the signer knew when it last asked the chain.
func (s State) Allowance(network string, now time.Time) (custody.Allowance, error) {
	treasury, err := s.Statement.On(network)
	if err != nil {
		return custody.Allowance{}, err
	}
	return s.Payouts[network].allowance(treasury.Limits, now), nil
}

// review asks the chain what became of the open batches, so that those which can never land stop counting.
// If that fails they go on counting, which is safe, so the failure is only logged.
func (s *Service) review(ctx context.Context, networkID string) {
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	s.reviewing.Lock()
	defer s.reviewing.Unlock()
	landed, err := s.outcomes(ctx, networkID)
	if err != nil {
		s.logger.WarnContext(ctx, "signed payouts go on counting, since their outcome is unknown", "error", err)
	}
	if len(landed) == 0 {
		return
	}
	if err := s.Update(func(state *State) error {
		state.Payouts[networkID] = state.Payouts[networkID].settle(landed, s.now())
		return nil
	}); err != nil {
		s.logger.WarnContext(ctx, "the outcome of signed payouts was not saved", "error", err)
	}
}

// outcomes says of each expired batch, by its message hash, whether it counts as landed. With an error, it still
// returns those that it knows.
func (s *Service) outcomes(ctx context.Context, networkID string) (map[string]bool, error) {
	landed := map[string]bool{}
	state, err := s.State()
	open := state.Payouts[networkID].Open
	if err != nil || len(open) == 0 {
		return landed, err
	}
	network := s.networks[networkID]
	final, err := network.Tip(ctx, chain.Finalized)
	if err != nil {
		return landed, err
	}
	var expired []chain.Draft
	for _, batch := range open {
		switch {
		case !network.Expired(batch.Draft, final):
		case s.now().Sub(batch.At) > day:
			// It would hardly count any more if it had landed, and the node may no longer have those blocks.
			landed[batch.Draft.MessageHash] = true
		default:
			expired = append(expired, batch.Draft)
		}
	}
	found, err := network.Landed(ctx, expired, final)
	if err != nil {
		return landed, err
	}
	for i, draft := range expired {
		landed[draft.MessageHash] = found[i]
	}
	return landed, nil
}
