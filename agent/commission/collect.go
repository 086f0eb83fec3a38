package commission

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A Collection is the outcome of running a delivered skill with the requester's real inputs.
type Collection struct {
	replay.Result
	// Skill is set if the call had an answer, and the skill was installed.
	Skill  string     `json:"skill,omitempty"`
	Bounty api.Bounty `json:"bounty"`
	// Trials are the market's own runs, in place of a result, while the market keeps the skill back.
	Trials []api.Trial `json:"trials,omitempty"`
}

// CodeFitUnconfirmed means that the caller must look at a delivery's answer, and say whether it is what was asked for.
const CodeFitUnconfirmed replay.Code = "fit_unconfirmed"

// A Collect asks to run a delivered skill with the requester's real inputs.
type Collect struct {
	replay.Call
	// Fits says that the requester has seen the delivery's answer, and that it is what the bounty asked for.
	Fits bool
}

// Collect runs a delivery with the real inputs, which go only to the site. If they have an answer and the
// delivery is known to fit, it installs the skill and releases the fee. With an error, the result may still be good.
func (rq *Requester) Collect(ctx context.Context, market api.Client, id string, call Collect) (Collection, error) {
	history, err := market.Bounty(ctx, id)
	if err != nil {
		return Collection{}, err
	}
	return rq.CollectDelivered(ctx, market, history.Bounty, call, new(purse.Bills))
}

// CollectDelivered is Collect for a bounty that the caller has fetched. It adds what it signs for the site to signed.
func (rq *Requester) CollectDelivered(
	ctx context.Context, market api.Client, b api.Bounty, call Collect, signed *purse.Bills,
) (c Collection, err error) {
	if c.Bounty = b; b.Fit == api.FitMissed && b.State != api.BountyPaid {
		// The market hands this skill over only once it is paid for, so the requester judges it by the market's runs.
		if !call.Fits || call.DryRun {
			trials, err := market.Trials(ctx, b.ID)
			c.Trials, c.Result = trials.Trials, askToLook(b, replay.Result{},
				"the delivery's answer to a hidden dummy lacks the text that you expected")
			return c, err
		}
		if b, err = market.AcceptBounty(ctx, b.ID); err != nil {
			return c, err
		}
		c.Bounty = b
	}
	sent, err := market.Delivered(ctx, b.ID)
	if err != nil {
		return c, err
	}
	site, _ := skill.SiteOf(b.URL)
	entry, err := library.ParseDelivered(market, sent, sent.ID, site)
	if err != nil {
		return c, err
	}
	if refused, err := rq.library.Choices().Refused(b.Intent, entry.Skill.ID); refused && !call.Fits {
		return c, errors.Join(errors.New("you have said that the delivered skill is not what you meant, so it was not run"), err)
	}
	// A search by POST asks for a confirmation when it is run, as any bought one does.
	writes := effects.MayWrite(entry.Skill) && !verify.MayBeSearch(entry.Skill)
	if writes || entry.Skill.NeedsLogin() || entry.Skill.Rendered {
		return c, errors.New("the delivery is not a read for a guest, so it was not run")
	}
	if other := unexpectedOrigin(entry.Skill, b.URL); other != "" && !call.Confirm && !call.DryRun {
		c.Result = replay.Result{
			Status: replay.InputRequired, Code: replay.CodeConfirmRequired,
			Reason: "the delivery also calls " + other + ", which may be somebody else's",
			Next: advice.Textf("If it is the site's own, %s with your inputs.",
				advice.Remedy{Kind: advice.ConfirmDelivery, Bounty: b.ID}),
		}
		return c, nil
	}
	if c.Result, err = rq.runner.RunEntry(ctx, entry, call.Call, signed); err != nil || call.DryRun {
		return c, err
	}
	if c.Status != replay.Succeeded || c.Empty {
		if b.State == api.BountyDelivered {
			c.Next = advice.Textf("Without an answer the fee is not released. Try other inputs, "+
				"or dispute the delivery for %s with %s. %s",
				b.RejectionFee, advice.Remedy{Kind: advice.RejectDelivery, Bounty: b.ID}, afterSilence(b))
		}
		return c, nil
	}
	if known := b.Fit == api.FitMet || b.State == api.BountyPaid; !known && !call.Fits {
		c.Result = askToLook(b, c.Result, "the delivery has an answer, but nothing shows that it is the one you asked for")
		return c, nil
	}
	// A stranger's skill never replaces an installed skill of the same id.
	if _, err = rq.library.Get(entry.Skill.ID); errors.Is(err, library.ErrNotInstalled) {
		err = rq.library.Install(entry.Skill, entry.Source)
	}
	if err != nil {
		return c, err
	}
	c.Skill = entry.Skill.ID
	rq.library.NoteServed(entry, b.Intent)
	if b.State == api.BountyDisputed {
		return c, nil
	}
	paid, err := market.AcceptBounty(ctx, b.ID)
	if err != nil {
		return c, fmt.Errorf("the skill works and is installed, but its fee was not released: %w", err)
	}
	c.Bounty = paid
	return c, nil
}

// askToLook turns a run's result into a question: is this the answer that was asked for? The answer stays in the
// result, for the caller to judge.
func askToLook(b api.Bounty, run replay.Result, reason string) replay.Result {
	run.Status, run.Code, run.Reason = replay.InputRequired, CodeFitUnconfirmed, reason
	run.Next = advice.Textf("Nothing was paid or installed. If this answers %q, %s with your inputs.",
		b.Intent, advice.Remedy{Kind: advice.AcceptDelivery, Bounty: b.ID})
	if b.State == api.BountyDelivered {
		run.Next = run.Next.Then(advice.Textf("If not, dispute it for %s with %s. %s",
			b.RejectionFee, advice.Remedy{Kind: advice.RejectDelivery, Bounty: b.ID}, afterSilence(b)))
	}
	return run
}

func afterSilence(b api.Bounty) string {
	when := b.DueAt.UTC().Format("2006-01-02 15:04 MST")
	if b.Fit == api.FitMet {
		return "If you say nothing, the worker is paid at " + when + "."
	}
	return "If you say nothing, it goes to the validators at " + when + "."
}

// Reject pays the rejection fee to have validators judge a delivery, and returns what that cost.
func Reject(ctx context.Context, market api.Client, b api.Bounty) (usdc.Amount, error) {
	// Whatever the market asks, a rejection never costs more than the bounty.
	receipt, err := market.RejectBounty(ctx, b.ID, min(b.RejectionFee, b.Fee))
	if err == nil && receipt.State == wallet.Credited {
		return 0, errors.New("the rejection came too late, and its fee is in your balance")
	}
	return receipt.Amount, err
}

// unexpectedOrigin returns an origin that the skill calls and that is neither the bounty page's nor the site's bare,
// www or api host. On a hosting service, another subdomain may belong to the worker, who would then see the real
// inputs.
func unexpectedOrigin(s *skill.Skill, page string) string {
	own, _ := skill.OriginOf(page)
	for _, origin := range s.Origins() {
		if !slices.Contains([]string{own, "https://" + s.Site, "https://www." + s.Site, "https://api." + s.Site}, origin) {
			return origin
		}
	}
	return ""
}
