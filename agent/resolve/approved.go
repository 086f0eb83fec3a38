package resolve

import (
	"context"
	"errors"
	"time"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// A Consent is what the person has agreed to for one call.
type Consent struct {
	// Digest is that of the version that they were shown. It is empty if they agreed to buy the skill.
	Digest string
	// Price is the most that a purchase may cost.
	Price usdc.Amount
	// OnlyLogin says that they let a read use their login, and allowed no write.
	OnlyLogin bool
}

// ResolveApproved makes a call that the person has approved. The intent names its skill. If that skill has
// changed since they were asked, the call stops for a confirmation again.
func (rs *Resolver) ResolveApproved(ctx context.Context, intent Intent, consent Consent) (Resolution, error) {
	began := time.Now()
	r, err := rs.newAttempt(intent)
	if err != nil {
		return Resolution{}, err
	}
	if consent.Digest == "" {
		r.approvedPrice = &consent.Price
		err = r.buyApproved(ctx)
	} else {
		err = r.useApproved(ctx, consent)
	}
	return r.conclude(began), err
}

// useApproved runs the same entry whose digest it has compared, so that another version cannot be installed between the
// check and the run.
func (r *attempt) useApproved(ctx context.Context, consent Consent) error {
	entry, err := r.Library.GetAt(r.intent.Skill, r.intent.Site)
	if err != nil {
		return err
	}
	if r.intent.Confirm = entry.Digest() == consent.Digest; !r.intent.Confirm {
		r.note("The skill has changed since the call was approved.")
	} else if consent.OnlyLogin {
		if err := r.Library.ApproveLoginUse(entry); err != nil {
			return err
		}
		entry.Approved, r.intent.Confirm = true, false
	}
	return r.run(ctx, entry, PathInstalled)
}

// buyApproved confirms only the purchase, since the person has not seen the skill's requests yet.
func (r *attempt) buyApproved(ctx context.Context) error {
	// The confirmation is only for buying. If the skill was installed meanwhile, confirming would allow its write,
	// which the person has not seen.
	_, err := r.Library.Get(r.intent.Skill)
	r.intent.Confirm = errors.Is(err, library.ErrNotInstalled)
	return r.useChosen(ctx, r.intent.Skill)
}
