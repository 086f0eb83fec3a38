package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/learn"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// checkPatience is how long a delivery that came in time is waited for after the deadline.
const checkPatience = 2 * time.Minute

// useBounty has a stranger learn the task, if the user has opted in. Whatever goes wrong is only a note.
func (r *resolver) useBounty(ctx context.Context) error {
	named, _ := addressIn(r.intent.Text)
	request := api.BountyRequest{
		URL: cmp.Or(r.intent.URL, named), Intent: r.intent.Text, Dummies: r.intent.Dummies,
		Fee: r.settings.Bounty.Fee, OpenSeconds: r.settings.Bounty.WaitSeconds,
	}
	switch {
	case request.Fee == 0 && len(request.Dummies) > 0:
		r.note("No bounty was posted: the person has not set bounty.fee with `wayfare settings`.")
	case request.Fee == 0 || r.market == "" || request.URL == "" || len(r.intent.Inputs) == 0 || learn.AsksToWrite(request.Intent):
	case len(request.Dummies) == 0:
		r.note("No bounty was posted, since that needs five dummy inputs.")
	case r.signsInAt(request.URL):
		r.note("No bounty was posted, since you have a login for this site.")
	default:
		if err := r.atMarket(ctx, r.market, func(v marketVisit) error { return r.commission(ctx, v.Client, request) }); err != nil {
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
	pledge := pledge{At: r.now(), Fee: request.Fee}
	if err := r.makePledge(pledge, r.settings.Bounty.DailyCap); err != nil {
		return err
	}
	b, _, err := market.PostBounty(ctx, request)
	if problem, refused := errors.AsType[*api.Problem](err); refused && problem.Status < 500 || errors.Is(err, wallet.ErrOverCap) || errors.Is(err, wallet.ErrNoFunds) {
		return errors.Join(err, r.dropPledge(pledge))
	} else if err != nil {
		return fmt.Errorf("%w; `wayfare bounty list --mine` shows whether it was posted", err)
	}
	r.Bounty = b.ID
	switch b, err = awaitDelivery(ctx, market, b, time.Duration(request.OpenSeconds)*time.Second+checkPatience); {
	case b.State == api.BountyRefunded:
		return errors.Join(errors.New("nobody delivered in time, and its fee is back in your balance"), r.dropPledge(pledge))
	case err != nil:
		return fmt.Errorf("%w; see `wayfare bounty show %s`", err, b.ID)
	}
	r.Cost.Bounty = b.Fee
	// The market's copy of the URL must not choose where the real inputs go.
	b.URL = request.URL
	collected, err := r.collect(ctx, market, b, r.intent.Call, &r.risked)
	r.noteShopping(Cost{Install: b.Fee}, collected.Skill != "", r.now().Sub(pledge.At))
	if collected.Status != replay.Succeeded {
		r.Cost.Site += collected.SiteFee.Total()
		return cmp.Or(err, fmt.Errorf("its skill failed your call (%s). %s", collected.Reason, strings.TrimSuffix(collected.Next, ".")))
	}
	r.Result, r.Resolution.Skill, r.Path = collected.Result, collected.Skill, PathBounty
	if err != nil {
		r.note("%v", err)
	}
	return nil
}

// awaitDelivery cancels the bounty if it stops waiting first.
func awaitDelivery(ctx context.Context, market api.Client, b api.Bounty, patience time.Duration) (api.Bounty, error) {
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	for wait := 100 * time.Millisecond; pause.For(waiting, wait) == nil; wait = min(wait*3/2, 2*time.Second) {
		history, err := market.Bounty(waiting, b.ID)
		if err == nil && (history.State == api.BountyDelivered || history.State == api.BountyPaid || history.State == api.BountyRefunded) {
			return history.Bounty, nil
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

// A pledge is a fee that Resolve has posted, and not got back.
type pledge struct {
	At  time.Time   `json:"at"`
	Fee usdc.Amount `json:"fee"`
}

func (a *Agent) makePledge(p pledge, dailyCap usdc.Amount) error {
	return a.changePledges(func(pledges []pledge) ([]pledge, error) {
		total := p.Fee
		for _, earlier := range pledges {
			total += earlier.Fee
		}
		if total > dailyCap {
			return nil, fmt.Errorf("its fee would make %s in 24 hours, and bounty.daily_cap is %s", total, dailyCap)
		}
		return append(pledges, p), nil
	})
}

func (a *Agent) dropPledge(p pledge) error {
	return a.changePledges(func(pledges []pledge) ([]pledge, error) {
		if at := slices.IndexFunc(pledges, func(other pledge) bool { return other.At.Equal(p.At) }); at >= 0 {
			pledges = slices.Delete(pledges, at, at+1)
		}
		return pledges, nil
	})
}

// changePledges sees those of the last 24 hours.
func (a *Agent) changePledges(change func([]pledge) ([]pledge, error)) error {
	path := filepath.Join(a.home, "pledges.json")
	return a.locked("pledges", func() error {
		var pledges []pledge
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &pledges)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("read %s: %w", path, err)
		}
		if pledges, err = change(slices.DeleteFunc(pledges, func(p pledge) bool { return a.now().Sub(p.At) > 24*time.Hour })); err != nil {
			return err
		}
		if data, err = json.Marshal(pledges); err != nil {
			return err
		}
		return writePrivate(path, data)
	})
}
