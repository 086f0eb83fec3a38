package signerd

import (
	"cmp"
	"context"
	"slices"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	// maxOpen bounds the batches with no known outcome, and so the state's size. A batch is open for about two minutes.
	maxOpen = 2048
	// reviewEvery is how many batches are signed between two reviews, while no limit is near.
	reviewEvery = 32
)

func (s *Service) signPayouts(ctx context.Context, request custody.PayoutRequest) (chain.Draft, error) {
	state, err := s.State()
	if err != nil {
		return chain.Draft{}, err
	}
	open := len(state.Payouts[request.Network].Open)
	// A trial on this copy, which spares the key and the network a batch that would be refused.
	err = s.count(&state, request, chain.Draft{})
	reviewMayHelp := custody.Refused(err, custody.OverDailyLimit) || custody.Refused(err, custody.Busy)
	if reviewMayHelp || err == nil && open%reviewEvery == reviewEvery-1 {
		s.review(ctx, request.Network)
		if state, err = s.State(); err == nil {
			err = s.count(&state, request, chain.Draft{})
		}
	}
	if err != nil {
		return chain.Draft{}, err
	}
	from := cmp.Or(request.From, state.Statement.Treasuries[request.Network].Address)
	draft, err := s.draft(ctx, request.Network, from, request.FeePayer, request.Transfers)
	if err != nil {
		return chain.Draft{}, err
	}
	// The signature leaves this process only once it has been counted, under the lock and on the disk.
	if err := s.Update(func(state *State) error { return s.count(state, request, draft) }); err != nil {
		return chain.Draft{}, err
	}
	for _, transfer := range draft.Transfers {
		s.logger.InfoContext(ctx, "signed a payout", "network", request.Network, "from", from, "to", transfer.To,
			"amount", transfer.Amount.Decimal(), "memo", draft.Memo)
	}
	return draft, nil
}

// count adds a batch to what counts against the daily limit, or refuses it.
func (s *Service) count(state *State, request custody.PayoutRequest, draft chain.Draft) error {
	treasury, err := state.Statement.On(request.Network)
	if err != nil {
		return err
	}
	for _, transfer := range request.Transfers {
		if transfer.Amount <= 0 || transfer.To.IsZero() {
			return custody.Refuse(custody.Invalid, "each payout needs a wallet, and an amount above zero")
		}
	}
	spent := state.Payouts[request.Network]
	total, err := admit(spent.allowance(treasury.Limits, s.now()), request.Transfers)
	if err != nil {
		return err
	}
	if len(spent.Open) >= maxOpen {
		return custody.Refuse(custody.Busy, "the signer waits for the outcome of %d batches", len(spent.Open))
	}
	draft.Transfers, draft.Signature = nil, nil
	spent.Open = append(spent.Open, signedBatch{At: s.now().UTC(), Amount: total, Draft: draft})
	if state.Payouts == nil {
		state.Payouts = map[string]spending{}
	}
	state.Payouts[request.Network] = spent
	return nil
}

// draft builds a batch, and signs it with the key of a hot address. It applies no limit: that is for its caller.
func (s *Service) draft(
	ctx context.Context, networkID string, from, feePayer chain.Address, transfers []chain.Transfer,
) (chain.Draft, error) {
	network, err := s.network(networkID)
	if err != nil {
		return chain.Draft{}, err
	}
	state, err := s.State()
	if err != nil {
		return chain.Draft{}, err
	}
	treasury, err := state.Statement.On(networkID)
	switch {
	case err != nil:
		return chain.Draft{}, err
	case !slices.Contains(treasury.HotAddresses(), from):
		return chain.Draft{}, custody.Refuse(custody.Invalid, "%s is no hot address of the treasury", from)
	case feePayer.IsZero() || slices.Contains(treasury.Addresses(), feePayer):
		// Fees and rent are under no limit, so a caller could otherwise take the treasury's native coin as rent.
		return chain.Draft{}, custody.Refuse(custody.Invalid, "a batch needs a fee payer that is no address of the treasury")
	case len(transfers) == 0 || !network.Fits(transfers):
		return chain.Draft{}, custody.Refuse(custody.Invalid, "%d transfers do not make one batch", len(transfers))
	}
	key, err := s.folder.Keys().Open(from)
	if err != nil {
		return chain.Draft{}, err
	}
	return network.DraftBatch(ctx, key, feePayer, transfers)
}

func (s *Service) allowance(ctx context.Context, request custody.AllowanceRequest) (custody.Allowance, error) {
	s.review(ctx, request.Network)
	state, err := s.State()
	if err != nil {
		return custody.Allowance{}, err
	}
	return state.Allowance(request.Network, s.now())
}
