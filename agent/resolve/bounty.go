package resolve

import (
	"cmp"
	"context"

	"github.com/wayfare-market/wayfare/agent/commission"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// useBounty has a stranger learn the task, if the user has opted in. Whatever goes wrong is only a note.
func (r *attempt) useBounty(ctx context.Context) error {
	named, _ := addressIn(r.intent.Text)
	request := api.BountyRequest{
		URL: cmp.Or(r.intent.URL, named), Intent: r.intent.Text, Dummies: r.intent.Dummies, Expected: r.intent.Expected,
		Fee: r.settings.Bounty.Fee, OpenSeconds: r.settings.Bounty.WaitSeconds,
	}
	optedIn := request.Fee != 0 && r.Markets.URL != ""
	isLookup := request.URL != "" && len(r.intent.Inputs) > 0
	switch {
	case request.Fee == 0 && len(request.Dummies) > 0:
		r.note("No bounty was posted: %s.", advice.SetBountyFee)
	case !optedIn || !isLookup || learn.AsksToWrite(request.Intent):
	case len(request.Dummies) == 0:
		r.note("No bounty was posted, since that needs five dummy inputs.")
	case r.Logins.HasLoginAt(request.URL):
		r.note("No bounty was posted, since you have a login for this site.")
	default:
		if err := r.Markets.At(ctx, r.Markets.URL, func(v markets.Live) error {
			return r.commissionSkill(ctx, v.Client, request)
		}); err != nil {
			r.note("The bounty did not serve: %v.", err)
		}
	}
	return ctx.Err()
}

func (r *attempt) commissionSkill(ctx context.Context, market api.Client, request api.BountyRequest) error {
	if err := r.Requester.CheckPublic(ctx, market.URL, request, r.intent.Inputs); err != nil {
		return err
	}
	began := r.Home.Now()
	b, err := commission.Earlier(ctx, market, request, began)
	if err == nil && b.ID == "" {
		if b, err = r.Requester.PostAndAwait(ctx, market, request, r.settings.Bounty.DailyCap); err == nil {
			r.Cost.Bounty = b.Fee
		}
	}
	if r.Bounty = b.ID; err != nil {
		return err
	}
	// The URL decides where the real inputs may go, so the caller's own is used, and not the market's copy.
	b.URL = request.URL
	collected, err := r.Requester.CollectDelivered(ctx, market, b,
		commission.Collect{Call: replay.Call{Inputs: r.intent.Inputs, Pages: r.intent.Pages}}, &r.signed)
	r.Savings.NotePurchase(0, r.Cost.Bounty, collected.Skill != "", r.Home.Now().Sub(began))
	if collected.Code == commission.CodeFitUnconfirmed {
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
	r.Result, r.Skill, r.Path = collected.Result, collected.Skill, PathBounty
	if err != nil {
		r.note("%v", err)
	}
	return nil
}
