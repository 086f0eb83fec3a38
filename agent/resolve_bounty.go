package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// checkPatience is how long a delivery that came in time is waited for after the deadline.
const checkPatience = 2 * time.Minute

// useBounty has a stranger learn the task, if the user has opted in. Whatever goes wrong is only a note.
func (r *resolver) useBounty(ctx context.Context) error {
	named, _ := addressIn(r.intent.Text)
	request := api.BountyRequest{
		URL: cmp.Or(r.intent.URL, named), Intent: r.intent.Text, Dummies: r.intent.Dummies, Expected: r.intent.Expected,
		Fee: r.settings.Bounty.Fee, OpenSeconds: r.settings.Bounty.WaitSeconds,
	}
	switch {
	case request.Fee == 0 && len(request.Dummies) > 0:
		r.note("No bounty was posted: %s.", advice.SetBountyFee)
	case request.Fee == 0 || r.market == "" || request.URL == "" || len(r.intent.Inputs) == 0 || learn.AsksToWrite(request.Intent):
	case len(request.Dummies) == 0:
		r.note("No bounty was posted, since that needs five dummy inputs.")
	case r.signsInAt(request.URL):
		r.note("No bounty was posted, since you have a login for this site.")
	default:
		if err := r.atMarket(ctx, r.market, func(v liveMarket) error { return r.commission(ctx, v.Client, request) }); err != nil {
			r.note("The bounty did not serve: %v.", err)
		}
	}
	return ctx.Err()
}

// signsInAt is true in doubt.
func (a *Agent) signsInAt(url string) bool {
	site, _ := skill.SiteOf(url)
	known, err := a.Sites()
	return err != nil || slices.ContainsFunc(known, func(s SiteStatus) bool {
		return s.Site == site && (s.Login != LoginNone || s.Session == SessionImported)
	})
}

func (r *resolver) commission(ctx context.Context, market api.Client, request api.BountyRequest) error {
	if err := r.mayPost(ctx, market.URL, request, r.intent.Inputs); err != nil {
		return err
	}
	began := r.now()
	b, err := earlierBounty(ctx, market, request, began)
	if err == nil && b.ID == "" {
		b, err = r.postAndAwait(ctx, market, request)
	}
	if r.Bounty = b.ID; err != nil {
		return err
	}
	// The market's copy of the URL must not choose where the real inputs go.
	b.URL = request.URL
	collected, err := r.collect(ctx, market, b, Collect{Call: replay.Call{Inputs: r.intent.Inputs, Pages: r.intent.Pages}}, &r.signed)
	r.noteShopping(Cost{Install: r.Cost.Bounty}, collected.Skill != "", r.now().Sub(began))
	if collected.Code == CodeFitUnconfirmed {
		r.Result, r.Path = collected.Result, PathBounty
		for _, trial := range collected.Trials {
			r.note("%s", trial)
		}
		return err
	}
	if collected.Status != replay.Succeeded {
		r.Cost.Site += collected.SiteFee.Total()
		if err == nil {
			r.note("The bounty did not serve: its skill gave your call no answer (%s). %s", collected.Reason, collected.Next)
		}
		return err
	}
	r.Result, r.Resolution.Skill, r.Path = collected.Result, collected.Skill, PathBounty
	if err != nil {
		r.note("%v", err)
	}
	return nil
}

// earlierBounty returns the wallet's recent one for the same task, if any, so that a call which is repeated pays once.
func earlierBounty(ctx context.Context, market api.Client, request api.BountyRequest, now time.Time) (api.Bounty, error) {
	site, _ := skill.SiteOf(request.URL)
	own, err := market.OwnBounties(ctx, api.BountyQuery{Site: site})
	at := slices.IndexFunc(own.Bounties, func(b api.Bounty) bool {
		over := b.State == api.BountyRefunded || b.State == api.BountyPaid && now.Sub(b.PostedAt) > 48*time.Hour
		return !over && b.Worker != market.Wallet.Address() && b.URL == request.URL && words.Fold(b.Intent) == words.Fold(request.Intent)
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

// postAndAwait returns a bounty that has a delivery, or an error.
func (r *resolver) postAndAwait(ctx context.Context, market api.Client, request api.BountyRequest) (api.Bounty, error) {
	pledge := pledge{At: r.now(), Fee: request.Fee}
	if err := r.makePledge(pledge, r.settings.Bounty.DailyCap); err != nil {
		return api.Bounty{}, err
	}
	b, _, err := market.PostBounty(ctx, request)
	if api.IsRefusal(err) || errors.Is(err, wallet.ErrOverCap) || errors.Is(err, wallet.ErrNoFunds) {
		return b, errors.Join(err, r.dropPledge(pledge))
	} else if err != nil {
		return b, advice.With(err, advice.Remedy{Kind: advice.ListOwnBounties})
	}
	switch b, err = awaitDelivery(ctx, market, b, time.Duration(request.OpenSeconds)*time.Second); {
	case b.State == api.BountyRefunded:
		return b, errors.Join(errors.New("nobody delivered in time, and its fee is back in your balance"), r.dropPledge(pledge))
	case err != nil:
		return b, advice.With(err, advice.Remedy{Kind: advice.ShowBounty, Bounty: b.ID})
	}
	r.Cost.Bounty = b.Fee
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
		if err == nil && (history.State == api.BountyDelivered || history.State == api.BountyPaid || history.State == api.BountyRefunded) {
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
