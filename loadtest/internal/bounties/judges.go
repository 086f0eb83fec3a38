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

// The places, among the validators, of the two that are not honest.
const liar, absentee = 0, 1

// validate needs no replay to be honest: every delivery that reaches a requester here works.
func (w *world) validate(ctx context.Context, validator actor, place int) {
	for place != absentee && pause.For(ctx, poll) == nil {
		own, _ := validator.Validator(ctx)
		for _, c := range own.Cases {
			works := place != liar
			signature, _ := chain.SignText(ctx, validator.key, []byte(api.VerdictMessage(c.Bounty, c.Source.Digest, works))) // The key is well formed.
			_, _ = persist(ctx, func() (api.Bounty, error) {
				return validator.Attest(ctx, c.Bounty, api.Attestation{Works: works, Looked: true, Signature: signature})
			})
		}
	}
}

func (w *world) roles() bounty.Roles {
	return bounty.New(bounty.Config{DB: w.db, Policy: w.policy, Now: time.Now})
}

// administer pays the workers whom validators could not judge. What fails is still there at the next look.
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
	for _, s := range w.stories {
		if slices.ContainsFunc(s.last.Verdicts, func(v api.Verdict) bool { return v.Validator == validator.address() && v.Works != nil }) {
			w.count(slashes)
			_, err := w.roles().Admins.Slash(ctx, s.last.ID, validator.key.Address(), adminlog.By{Actor: "loadtest", Reason: "The skill works."})
			return err
		}
	}
	return nil
}
