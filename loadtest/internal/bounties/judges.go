package bounties

import (
	"context"
	"slices"
	"time"

	"github.com/wayfare-market/wayfare/internal/pause"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// The indexes of the two dishonest validators: one votes falsely, and one never votes.
const liar, absentee = 0, 1

// validate votes on each case that the validator is given. An honest one can vote that the skill works without running
// it, because in this scenario every delivery that reaches a requester does work.
func (w *world) validate(ctx context.Context, validator actor, index int) {
	for index != absentee && pause.For(ctx, poll) == nil {
		own, _ := validator.AsValidator().Validator(ctx)
		for _, c := range own.Cases {
			works := index != liar
			message := api.VerdictMessage(c.Bounty, c.Source.Digest, works)
			signature, _ := chain.SignText(ctx, validator.key, []byte(message)) // The key is well formed.
			_, _ = persist(ctx, func() (api.Bounty, error) {
				return validator.AsValidator().Attest(ctx, c.Bounty, api.Attestation{Works: works, Looked: true, Signature: signature})
			})
		}
	}
}

func (w *world) roles() bounty.Roles {
	return bounty.New(bounty.Config{DB: w.db, Policy: w.policy, Now: time.Now})
}

// administer acts as the admin, and pays the workers whose cases the validators could not decide. Errors are ignored,
// since a case that was not decided is listed again at the next poll.
func (w *world) administer(ctx context.Context) {
	for pause.For(ctx, poll) == nil {
		referred, _ := w.roles().Board.Disputes(ctx, api.BountyQuery{State: api.BountyReferred})
		for _, b := range referred.Bounties {
			_, _ = w.roles().Admins.Decide(ctx, b.ID, api.BountyPaid, adminlog.By{Actor: "loadtest", Reason: "The skill works."})
		}
	}
}

func (w *world) slashLiar(ctx context.Context) error {
	validator := w.validators[liar]
	for _, s := range w.postings {
		if slices.ContainsFunc(s.last.Verdicts, func(v api.Verdict) bool {
			return v.Validator == validator.address() && v.Works != nil
		}) {
			w.count(slashes)
			_, err := w.roles().Admins.Slash(ctx, s.last.ID, validator.key.Address(),
				adminlog.By{Actor: "loadtest", Reason: "The skill works."})
			return err
		}
	}
	return nil
}
