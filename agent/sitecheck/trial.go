package sitecheck

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/buy"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/verify/readback"
)

// A trial is the state of one check.
type trial struct {
	*Checker
	Request
	market api.Client
	chosen selection
	report Report
}

// A skip is why a skill was not tried.
type skip struct {
	code   replay.Code
	reason string
}

func (s skip) Error() string { return s.reason }

func (t *trial) check(ctx context.Context, listing api.Listing) Finding {
	f := Finding{Skill: listing.ID, Name: listing.Name, Description: listing.Description, Verdict: Skipped}
	if err := t.try(ctx, listing, &f); err != nil {
		skipped, _ := errors.AsType[skip](err)
		f.Verdict, f.Code, f.Reason = Skipped, skipped.code, err.Error()
	}
	return f
}

func (t *trial) try(ctx context.Context, listing api.Listing, f *Finding) error {
	if listing.Writes && !t.Confirm {
		return skip{CodeWriteNotSent, "it writes, and writes were not confirmed"}
	}
	if !t.mayRun(listing) {
		return skip{CodeNotVouched, notVouched}
	}
	found, err := buy.LookUp(ctx, t.market, listing.ID)
	if err != nil {
		return skip{CodeNotBought, err.Error()}
	}
	inputs, plan := t.inputsFor(found.Listing)
	if missing := library.MissingInputs(listing.Inputs, inputs); len(missing) > 0 {
		var names []string
		for _, in := range missing {
			names = append(names, in.Name)
		}
		return skip{replay.CodeMissingInput, "no value is known for its input " + strings.Join(names, ", ")}
	}
	if listing.Writes && plan != nil {
		return t.prove(ctx, found, *plan, f)
	}
	entry, err := t.obtain(ctx, found, f)
	if err != nil {
		return err
	}
	err = t.judge(ctx, entry, readback.NewValues(t.runner.Username(entry)), inputs, f)
	if f.Verdict == Passed && (listing.Writes || len(f.Effects) > 0) {
		f.leaveUnconfirmed("it has no read-back for these inputs")
	}
	return err
}

// judge runs the skill that is being checked, and gives the finding its verdict.
func (t *trial) judge(ctx context.Context, entry library.Entry, values *readback.Values, inputs map[string]string, f *Finding) error {
	result, err := t.run(ctx, entry, values, inputs, f)
	if err != nil {
		return err
	}
	if result.Status == replay.Succeeded && result.Empty && len(result.Effects) == 0 {
		return skip{CodeFoundNothing, "it found nothing, so either the copy has other data or the skill is broken"}
	}
	if f.Verdict = verdictOf(entry.Skill, result); f.Verdict != Passed {
		f.Code, f.Reason, f.FailedStep = result.Code, result.Reason, result.FailedStep
	}
	return nil
}

// mayRun keeps a stranger's skill from the copy. Anybody can show a product's marks on a host of their own, or list an
// unverified skill for any site. That the wallet owns a skill says nothing of it.
func (t *trial) mayRun(l api.Listing) bool {
	isVerifiedOnOwnSite := t.chosen.isOwn(l) && l.Health.State != api.SkillUnverified
	return isVerifiedOnOwnSite || buy.IsVouched(l) || slices.Contains(t.TrustedSkills, l.ID)
}

const notVouched = "the market has verified it neither on your site nor on a ground that an admin has vouched for"

// inputsFor returns the owner's inputs for a skill, or else its probe's. The plan is nil if nothing can read them back.
func (t *trial) inputsFor(listing api.Listing) (map[string]string, *readback.Adapted) {
	probe, plan := readback.Split(listing.Probe)
	inputs := probe
	for _, name := range []string{listing.Name, listing.ID} {
		if given, isGiven := t.Inputs[name]; isGiven {
			inputs = given
		}
	}
	if plan != nil {
		if adapted, ok := plan.Adapt(probe, inputs); ok {
			return adapted.WriteInputs, &adapted
		}
	}
	return inputs, nil
}

func (t *trial) run(
	ctx context.Context, entry library.Entry, values *readback.Values, inputs map[string]string, f *Finding,
) (replay.Result, error) {
	values.Declare(entry.Skill, inputs)
	inputs, err := values.Fill(inputs)
	if err != nil {
		return replay.Result{}, skip{replay.CodeMissingInput, err.Error()}
	}
	if err := t.runner.AwaitTurn(ctx, entry); err != nil {
		return replay.Result{}, err
	}
	result, err := t.runner.RunInTurn(ctx, entry, replay.Call{Inputs: inputs, Confirm: t.Confirm})
	f.Paid, f.Effects = f.Paid+result.SiteFee.Total(), append(f.Effects, result.Effects...)
	return result, err
}

// obtain returns the listed version of a skill as it runs on the copy. That is what buyers have, whatever the owner has
// installed or corrected under the same id.
func (t *trial) obtain(ctx context.Context, found api.Result, f *Finding) (library.Entry, error) {
	isNamed := slices.Contains(t.TrustedSkills, found.ID)
	trusted := t.Trust || t.Confirm || isNamed
	if !found.Owned {
		if found.NeedsLogin && !trusted {
			return library.Entry{}, skip{CodeNotTrusted, "it would use the copy's login"}
		}
		bought, err := t.buyer.Install(ctx, t.market, buy.Purchase{Skill: found.ID, Confirm: isNamed})
		if f.Paid += bought.Paid; errors.Is(err, buy.ErrUnverified) {
			return library.Entry{}, skip{CodeNotTrusted, err.Error()}
		} else if err != nil {
			return library.Entry{}, skip{CodeNotBought, err.Error()}
		}
	}
	entry, err := t.listedVersion(ctx, found.Listing)
	if err != nil {
		return library.Entry{}, skip{CodeNotBought, err.Error()}
	}
	t.runner.LookAhead(ctx, entry, t.Staging)
	if entry, err = t.library.At(entry, t.Staging); err != nil {
		return library.Entry{}, skip{CodeCannotTravel, err.Error()}
	}
	// The leave is for this check alone, so it is not saved.
	if entry.Approved = entry.Approved || trusted; entry.NeedsApproval() {
		return library.Entry{}, skip{CodeNotTrusted, "it would use the copy's login"}
	}
	return entry, nil
}

func (t *trial) listedVersion(ctx context.Context, listing api.Listing) (library.Entry, error) {
	if installed, err := t.library.Get(listing.ID); err == nil && installed.Digest() == listing.Digest {
		return installed, nil
	}
	source, err := t.market.Source(ctx, listing.ID)
	if err != nil {
		return library.Entry{}, fmt.Errorf("fetch the listed version: %w", err)
	}
	return library.ParseDelivered(t.market, source, listing.ID, listing.Site)
}
