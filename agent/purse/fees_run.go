package purse

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/markets"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
)

// The codes of a run that the site's terms stop before anything is sent.
const (
	// CodeDelisted means that the skill was bought, and its site's owner has withdrawn from the market.
	CodeDelisted replay.Code = "delisted"
	// CodeFeeUnpaid means that the site has a fee that the wallet cannot pay.
	CodeFeeUnpaid replay.Code = "fee_unpaid"
)

// RunOnTerms runs a skill on the terms of its site's owner (§5.3). It pays the
// site's own 402s or, if there are none, the listed fee after a success.
func (f *Fees) RunOnTerms(
	ctx context.Context, runner replay.Runner, entry library.Entry, prepared *replay.Prepared, call replay.Call, signed *Bills,
) replay.Result {
	market, origin := cmp.Or(entry.Source.Market, f.markets.URL), api.TermsOrigin(entry.Skill)
	terms := f.markets.Terms(ctx, market, origin, markets.TermsLifetime)
	if terms.Delisted && entry.Source.Bought() {
		return replay.Result{
			Status: replay.Failed, Via: replay.ViaHTTP, Code: CodeDelisted,
			Reason: "the owner of " + origin + " has withdrawn it from the market, so nothing was sent",
			Next:   advice.Plain("Use the site as its owner offers it, or ask them. The market is asked again within 12 hours."),
		}
	}
	fee := terms.FeeOf(entry.Skill.ID)
	if fee > 0 {
		// Runs that are under way side by side will each owe their fee, so each must leave room for the earlier ones.
		earlier := usdc.Amount(f.underWay.Add(int64(fee))) - fee
		defer f.underWay.Add(-int64(fee))
		if err := f.affordFee(ctx, market, fee, earlier); err != nil && ctx.Err() == nil {
			return replay.Result{
				Status: replay.Failed, Via: replay.ViaHTTP, Code: CodeFeeUnpaid,
				Reason: fmt.Sprintf("%s charges %s a run, so nothing was sent: %v", origin, fee, err), Next: feeAdvice(err),
			}
		}
	}

	payer := &sitePayer{fees: f, market: market, skill: entry.Skill, pages: call.Pages, signed: signed}
	if !slices.Contains(signed.settled, origin) {
		payer.listedFee = fee
	}
	runner.Payer = payer
	result := runner.RunPrepared(ctx, prepared, call)
	switch {
	case payer.listedFee > 0 && result.Status == replay.Succeeded:
		owed := OwedFee{
			SiteFeeRequest: api.SiteFeeRequest{Skill: entry.Skill.ID, Origin: origin, Payee: terms.Wallet, Fee: fee},
			Market:         market,
		}
		if !entry.Source.Bought() {
			owed.Alias = aliasFor(terms.SiteTerms, entry.Skill.ID)
		}
		var err error
		if result.SiteFee, err = f.owe(ctx, owed); err != nil {
			result.SiteFee.Note = fmt.Sprintf("The site's fee of %s is not paid yet: %v.", fee, err)
		}
	case fee == 0 && terms.Fetched && !f.background.running.Load():
		// Fees that are still owed are paid now, since the skill that owes them may never run again. What fails here
		// stays owed.
		_, _ = f.payOwed(ctx, f.markets.IsDown, f.Timeout)
	}
	result.SiteFee.Paid += payer.paid
	if terms.Delisted {
		result.SiteFee.Note = strings.TrimSpace(result.SiteFee.Note + " The site's owner has withdrawn it from the market.")
	}
	return result
}

// affordFee returns an error if a run that would owe this fee must not start. It first tries to pay what is already
// owed.
func (f *Fees) affordFee(ctx context.Context, market string, fee, underWay usdc.Amount) error {
	client, err := f.purse.Client(ctx, market)
	if err != nil {
		return err
	}
	defer func() { _ = client.Wallet.Close() }()
	owed, err := f.Owed()
	if err != nil {
		return err
	}
	paidInBackground := f.background.running.Load() && f.background.stuck.Load() == nil
	leftToBackground := paidInBackground && owed.Total()+fee <= maxOwed
	if len(owed) > 0 && !leftToBackground {
		if _, err := f.payOwed(ctx, f.markets.IsDown, f.Timeout); cannotAfford(err) {
			return err
		}
		if owed, err = f.Owed(); err != nil {
			return err
		}
		// The background payer may have held the fee's lock just now, so that payOwed skipped it, and then failed to
		// pay it.
		if stuck := f.background.stuck.Load(); stuck != nil && len(owed) > 0 {
			return *stuck
		}
	}
	if owed.Total()+underWay+fee > maxOwed {
		return fmt.Errorf("%w: %s", errTooMuchOwed, owed.Total())
	}
	return client.Wallet.Allows(ctx, fee, owed.Total()+underWay)
}

// owe records the fee of a run that has succeeded, and has it paid if that can be done.
func (f *Fees) owe(ctx context.Context, fee OwedFee) (cost replay.SiteFee, err error) {
	fee.Run, fee.At = rand.Text(), f.home.Now()
	data, err := json.Marshal(fee)
	if err != nil {
		return cost, err
	}
	defer f.background.nudge()
	err = f.holdingFee(fee.Run, func() error {
		if err := home.WritePrivate(f.feePath(fee.Run+".json"), data); err != nil {
			return err
		}
		cost.Owed = fee.Fee
		if f.markets.IsDown(fee.Market) {
			return errors.New("the market did not answer lately")
		}
		if f.background.running.Load() {
			return nil
		}
		paid, err := f.payFee(ctx, fee, f.Timeout)
		if err == nil {
			cost = replay.SiteFee{Paid: paid}
		}
		return err
	})
	return cost, err
}
