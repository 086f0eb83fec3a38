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

// A conduct is what a requester does with its bounty.
type conduct int

const (
	accepts conduct = iota
	staysSilent
	// leavesItOpen states no expected answers, and then stays silent.
	leavesItOpen
	lies
	cancels
	// hurries gives a deadline that few workers meet.
	hurries
)

var conducts = []conduct{accepts, accepts, accepts, accepts, staysSilent, leavesItOpen, lies, lies, cancels, hurries}

// A posting is one bounty, with what its requester did and was told.
type posting struct {
	requester actor
	request   api.BountyRequest
	conduct   conduct
	// accepted and rejected are set once the market has confirmed the requester's acceptance or rejection.
	accepted, rejected bool
	last               api.BountyHistory
}

func (w *world) plan() []*posting {
	random := w.random(1)
	for i := range w.bounties {
		site := random.IntN(sites)
		s := &posting{requester: w.requesters[random.IntN(requesters)], conduct: conducts[random.IntN(len(conducts))],
			request: api.BountyRequest{
				URL: w.sites[site].URL, Intent: fmt.Sprintf("Find stock, number %d", i),
				Fee: usdc.Cent + usdc.Amount(random.IntN(500_000)), OpenSeconds: 120,
			}}
		for _, at := range random.Perm(len(stock))[:5] {
			s.request.Dummies = append(s.request.Dummies, map[string]string{"word": stock[at]})
			if s.conduct != leavesItOpen {
				s.request.Expected = append(s.request.Expected, shelfOf(stock[at]))
			}
		}
		if s.conduct == hurries {
			s.request.OpenSeconds = 2
		}
		if site >= sites-ownNodes {
			s.requester = w.colluders[0]
		}
		w.postings = append(w.postings, s)
	}
	return w.postings
}

func (s *posting) closed() bool {
	return s.last.State == api.BountyPaid || s.last.State == api.BountyRefunded
}

func (s *posting) saw(state api.BountyState) bool {
	return slices.ContainsFunc(s.last.Events, func(e api.BountyEvent) bool { return e.State == state })
}

// follow posts a bounty and follows it until it closes. A bounty that never closes is no error here: the verdict counts
// it as lost.
func (w *world) follow(parent context.Context, s *posting) error {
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
		// Refusals are ignored: they mean that the bounty's state has changed, which the next poll shows.
		switch s.last = history; {
		case s.conduct == cancels && history.Deadline.Equal(posted.Deadline) && !s.saw(api.BountyDelivered) && !s.closed():
			_, _ = persist(ctx, func() (api.Bounty, error) { return s.requester.CancelBounty(ctx, id) })
		case history.State != api.BountyDelivered || s.conduct == staysSilent || s.conduct == leavesItOpen:
		case s.conduct == lies:
			receipt, err := persist(ctx, func() (wallet.Receipt, error) {
				return s.requester.RejectBounty(ctx, id, history.RejectionFee)
			})
			s.rejected = s.rejected || err == nil && receipt.State == wallet.Paid
		default:
			_, err := persist(ctx, func() (api.Bounty, error) { return s.requester.AcceptBounty(ctx, id) })
			s.accepted = err == nil
		}
	}
	return parent.Err()
}
