package bounties

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A fate is what a requester does with its bounty.
type fate int

const (
	accepts fate = iota
	staysSilent
	// leavesItOpen states no expected answers, and then stays silent.
	leavesItOpen
	lies
	cancels
	// hurries gives a deadline that few workers meet.
	hurries
)

var fates = []fate{accepts, accepts, accepts, accepts, staysSilent, leavesItOpen, lies, lies, cancels, hurries}

// A story is one bounty, as its requester lived it.
type story struct {
	requester actor
	request   api.BountyRequest
	fate      fate
	// accepted and rejected say that the market confirmed it.
	accepted, rejected bool
	last               api.BountyHistory
}

func (w *world) plan() []*story {
	random := w.random(1)
	for i := range w.bounties {
		site := random.IntN(sites)
		s := &story{requester: w.requesters[random.IntN(requesters)], fate: fates[random.IntN(len(fates))], request: api.BountyRequest{
			URL: w.sites[site].URL, Intent: fmt.Sprintf("Find stock, number %d", i), Fee: usdc.Cent + usdc.Amount(random.IntN(500_000)), OpenSeconds: 120,
		}}
		for _, at := range random.Perm(len(stock))[:5] {
			s.request.Dummies = append(s.request.Dummies, map[string]string{"word": stock[at]})
			if s.fate != leavesItOpen {
				s.request.Expected = append(s.request.Expected, shelfOf(stock[at]))
			}
		}
		if s.fate == hurries {
			s.request.OpenSeconds = 2
		}
		if site >= sites-ownNodes {
			s.requester = w.ring[0]
		}
		w.stories = append(w.stories, s)
	}
	return w.stories
}

func (s *story) closed() bool {
	return s.last.State == api.BountyPaid || s.last.State == api.BountyRefunded
}

func (s *story) saw(state api.BountyState) bool {
	return slices.ContainsFunc(s.last.Events, func(e api.BountyEvent) bool { return e.State == state })
}

// tell posts a bounty and follows it to its end. One that does not end is left for the verdict.
func (w *world) tell(parent context.Context, s *story) error {
	ctx, stop := context.WithTimeout(parent, patience)
	defer stop()
	posted, err := persist(ctx, func() (api.Bounty, error) {
		posted, _, err := s.requester.PostBounty(ctx, s.request)
		return posted, err
	})
	if err != nil {
		return fmt.Errorf("post %q: %w", s.request.Intent, err)
	}
	id := posted.ID
	for s.last.Bounty = posted; !s.closed() && pause.For(ctx, poll) == nil; {
		history, err := s.requester.Bounty(ctx, id)
		if err != nil {
			continue
		}
		// A refusal here means that the bounty has moved on, which the next look shows.
		switch s.last = history; {
		case s.fate == cancels && history.Deadline.Equal(posted.Deadline) && !s.saw(api.BountyDelivered) && !s.closed():
			_, _ = persist(ctx, func() (api.Bounty, error) { return s.requester.CancelBounty(ctx, id) })
		case history.State != api.BountyDelivered || s.fate == staysSilent || s.fate == leavesItOpen:
		case s.fate == lies:
			receipt, err := persist(ctx, func() (wallet.Receipt, error) { return s.requester.RejectBounty(ctx, id, history.RejectionFee) })
			s.rejected = s.rejected || err == nil && receipt.State == wallet.Paid
		default:
			_, err := persist(ctx, func() (api.Bounty, error) { return s.requester.AcceptBounty(ctx, id) })
			s.accepted = err == nil
		}
	}
	return parent.Err()
}
