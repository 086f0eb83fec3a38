package commission

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// checkPatience is how long after the deadline to keep waiting while the market checks a delivery that came in time.
const checkPatience = 2 * time.Minute

// Earlier returns the wallet's recent bounty for the same task, if it has one, so that a repeated call does not pay
// twice. It fails if that bounty has no delivery yet.
func Earlier(ctx context.Context, market api.Client, request api.BountyRequest, now time.Time) (api.Bounty, error) {
	site, _ := skill.SiteOf(request.URL)
	own, err := market.OwnBounties(ctx, api.BountyQuery{Site: site})
	at := slices.IndexFunc(own.Bounties, func(b api.Bounty) bool {
		paidLongAgo := b.State == api.BountyPaid && now.Sub(b.PostedAt) > 48*time.Hour
		over := b.State == api.BountyRefunded || paidLongAgo
		sameTask := b.URL == request.URL && words.Fold(b.Intent) == words.Fold(request.Intent)
		return sameTask && !over && b.Worker != market.Wallet.Address()
	})
	if at < 0 {
		return api.Bounty{}, err
	}
	b := own.Bounties[at]
	if b.State != api.BountyDelivered && b.State != api.BountyPaid {
		err = fmt.Errorf("%s, which is for this task, is still %s", b.ID, b.State)
	}
	return b, err
}

// PostAndAwait returns a bounty that has a delivery, or an error.
func (rq *Requester) PostAndAwait(
	ctx context.Context, market api.Client, request api.BountyRequest, dailyCap usdc.Amount,
) (api.Bounty, error) {
	reserved := reservation{At: rq.home.Now(), Fee: request.Fee}
	if err := rq.reserve(reserved, dailyCap); err != nil {
		return api.Bounty{}, err
	}
	b, _, err := market.PostBounty(ctx, request)
	if api.IsRefusal(err) || errors.Is(err, wallet.ErrOverCap) || errors.Is(err, wallet.ErrNoFunds) {
		return b, errors.Join(err, rq.unreserve(reserved))
	} else if err != nil {
		return b, advice.With(err, advice.Remedy{Kind: advice.ListOwnBounties})
	}
	switch b, err = awaitDelivery(ctx, market, b, time.Duration(request.OpenSeconds)*time.Second); {
	case b.State == api.BountyRefunded:
		return b, errors.Join(errors.New("nobody delivered in time, and its fee is back in your balance"), rq.unreserve(reserved))
	case err != nil:
		return b, advice.With(err, advice.Remedy{Kind: advice.ShowBounty, Bounty: b.ID})
	}
	return b, nil
}

// awaitDelivery cancels the bounty if it stops waiting first.
func awaitDelivery(ctx context.Context, market api.Client, b api.Bounty, open time.Duration) (api.Bounty, error) {
	deadline := time.Now().Add(open)
	waiting, stop := context.WithDeadline(ctx, deadline.Add(checkPatience))
	defer stop()
	polls := pause.Polls(100*time.Millisecond, 2*time.Second)
	for polls.Wait(waiting) == nil {
		history, err := market.Bounty(waiting, b.ID)
		ended := slices.Contains([]api.BountyState{api.BountyDelivered, api.BountyPaid, api.BountyRefunded}, history.State)
		if err == nil && ended {
			return history.Bounty, nil
		}
		if history.State != api.BountyChecking && time.Now().After(deadline) {
			break
		}
	}
	cancelling, stop := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer stop()
	cancelled, err := market.CancelBounty(cancelling, b.ID)
	if err != nil {
		return b, fmt.Errorf("it could not be cancelled: %w", err)
	}
	return cancelled, errors.New("it was cancelled, but its worker may still deliver")
}
