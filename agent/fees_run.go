package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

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

// runOnTerms runs a skill on the terms of its site's owner (§5.3). It pays the
// site's own 402s or, if there are none, the listed fee after a success.
func (a *Agent) runOnTerms(ctx context.Context, runner replay.Runner, entry installed, prepared *replay.Prepared, call replay.Call, signed *siteBills) replay.Result {
	market, origin := cmp.Or(entry.Source.Market, a.market), api.TermsOrigin(entry.Skill)
	terms := a.terms(ctx, market, origin, termsLifetime)
	if terms.Delisted && entry.Source.bought() {
		return replay.Result{
			Status: replay.Failed, Via: replay.ViaHTTP, Code: CodeDelisted,
			Reason: "the owner of " + origin + " has withdrawn it from the market, so nothing was sent",
			Next:   advice.Plain("Use the site as its owner offers it, or ask them. The market is asked again within 12 hours."),
		}
	}
	fee := terms.FeeOf(entry.Skill.ID)
	if fee > 0 {
		if err := a.affordFee(ctx, market, fee); err != nil && ctx.Err() == nil {
			return replay.Result{
				Status: replay.Failed, Via: replay.ViaHTTP, Code: CodeFeeUnpaid,
				Reason: fmt.Sprintf("%s charges %s a run, so nothing was sent: %v", origin, fee, err), Next: feeAdvice(err),
			}
		}
	}

	payer := &sitePayer{agent: a, market: market, skill: entry.Skill, pages: call.Pages, signed: signed}
	if !slices.Contains(signed.settled, origin) {
		payer.listedFee = fee
	}
	runner.Payer = payer
	result := runner.RunPrepared(ctx, prepared, call)
	switch {
	case payer.listedFee > 0 && result.Status == replay.Succeeded:
		owed := OwedFee{SiteFeeRequest: api.SiteFeeRequest{Skill: entry.Skill.ID, Origin: origin, Payee: terms.Wallet, Fee: fee}, Market: market}
		if !entry.Source.bought() {
			owed.Alias = aliasFor(terms.SiteTerms, entry.Skill.ID)
		}
		var err error
		if result.SiteFee, err = a.oweFee(ctx, owed); err != nil {
			result.SiteFee.Note = fmt.Sprintf("The site's fee of %s is not paid yet: %v.", fee, err)
		}
	case fee == 0 && terms.fetched && !a.collector.running.Load():
		// A debt must not wait for a run of the skill that made it. What fails here stays owed.
		_, _ = a.payOwed(ctx, a.resting, a.feeTimeout)
	}
	result.SiteFee.Paid += payer.paid
	if terms.Delisted {
		result.SiteFee.Note = strings.TrimSpace(result.SiteFee.Note + " The site's owner has withdrawn it from the market.")
	}
	return result
}

// affordFee says why a run that would owe fee must not start.
func (a *Agent) affordFee(ctx context.Context, market string, fee usdc.Amount) error {
	client, err := a.Market(ctx, market)
	if err != nil {
		return err
	}
	defer func() { _ = client.Wallet.Close() }()
	owed, err := a.OwedFees()
	if err != nil {
		return err
	}
	leftToCollector := a.collector.running.Load() && a.collector.stuck.Load() == nil && owed.Total()+fee <= maxOwed
	if len(owed) > 0 && !leftToCollector {
		if _, err := a.payOwed(ctx, a.resting, a.feeTimeout); cannotAfford(err) {
			return err
		}
		if owed, err = a.OwedFees(); err != nil {
			return err
		}
		// The collector may have held the fee just now, only to fail at it again.
		if stuck := a.collector.stuck.Load(); stuck != nil && len(owed) > 0 {
			return *stuck
		}
	}
	if owed.Total()+fee > maxOwed {
		return fmt.Errorf("%w: %s", errTooMuchOwed, owed.Total())
	}
	return client.Wallet.Allows(ctx, fee, owed.Total())
}

// oweFee records the fee of a run that has succeeded, and has it paid if that can be done.
func (a *Agent) oweFee(ctx context.Context, fee OwedFee) (cost replay.SiteFee, err error) {
	fee.Run, fee.At = rand.Text(), a.now()
	data, err := json.Marshal(fee)
	if err != nil {
		return cost, err
	}
	defer a.collector.nudge()
	err = a.holdingFee(fee.Run, func() error {
		if err := writePrivate(a.feePath(fee.Run+".json"), data); err != nil {
			return err
		}
		cost.Owed = fee.Fee
		if a.resting(fee.Market) {
			return errors.New("the market did not answer lately")
		}
		if a.collector.running.Load() {
			return nil
		}
		paid, err := a.payFee(ctx, fee, a.feeTimeout)
		if err == nil {
			cost = replay.SiteFee{Paid: paid}
		}
		return err
	})
	return cost, err
}
