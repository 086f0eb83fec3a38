package bounty

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Admins decide the disputes that validators could not, and slash false verdicts.
type Admins struct {
	store  store
	prober *verify.Prober
}

// A Dispute is all that an admin needs to judge a delivery.
type Dispute struct {
	api.BountyHistory
	Requester string     `json:"requester"`
	Delivery  api.Source `json:"delivery"`
	// Inputs are the hidden ones that validators replay.
	Inputs map[string]string `json:"inputs"`
	Trials []api.Trial       `json:"trials"`
}

// Dispute returns the evidence on a bounty whose delivery is, or was, disputed.
func (a *Admins) Dispute(ctx context.Context, id string) (Dispute, error) {
	b, err := read(ctx, a.store.db, id, "")
	if err != nil {
		return Dispute{}, err
	}
	if !b.wasDisputed() {
		return Dispute{}, fault.NotFound.Errorf("this bounty has had no dispute")
	}
	history, noHistory := readHistory(ctx, a.store.db, b)
	delivery, noDelivery := b.deliveredSource()
	return Dispute{history, b.requester.String(), delivery, b.hidden[1], b.trials}, errors.Join(noHistory, noDelivery)
}

// Replay runs a disputed delivery as a validator would.
func (a *Admins) Replay(ctx context.Context, d Dispute) (verify.Verdict, error) {
	offered, err := skill.Parse([]byte(d.Delivery.YAML))
	if err != nil {
		return verify.Verdict{}, err
	}
	return a.prober.Probe(ctx, offered, d.Inputs), nil
}

// judge logs an admin's action on a bounty, and runs it in the same transaction. The admin's reason becomes public.
func (a *Admins) judge(
	ctx context.Context, id, action string, by adminlog.By, act func(*change) error,
) (api.Bounty, error) {
	return a.store.change(ctx, id, func(c *change) error {
		if by.Actor == c.requester.String() || by.Actor == c.Worker {
			return fault.Forbidden.Errorf("a party cannot judge its own bounty")
		}
		entry := adminlog.Entry{Actor: by.Actor, Action: action, Subject: id, Reason: by.Reason, At: c.now}
		if err := adminlog.Append(ctx, c.tx, entry); err != nil {
			return err
		}
		return act(c)
	})
}

// Decide ends a dispute that the validators could not decide. outcome is BountyPaid or BountyRefunded.
func (a *Admins) Decide(ctx context.Context, id string, outcome api.BountyState, by adminlog.By) (api.Bounty, error) {
	action, known := map[api.BountyState]string{api.BountyPaid: "pay bounty", api.BountyRefunded: "refund bounty"}[outcome]
	if !known {
		return api.Bounty{}, fault.Invalid.Errorf("a dispute ends as paid or refunded")
	}
	return a.judge(ctx, id, action, by, func(c *change) error {
		if c.State != api.BountyReferred {
			return c.wrongState("an admin decides only a dispute that was referred")
		}
		return c.close(ctx, outcome, "An admin decided: "+by.Reason)
	})
}

// Slash moves a validator's whole stake into the reserve, as the penalty for a false verdict. It does not change who
// got the bounty's fee.
func (a *Admins) Slash(ctx context.Context, id string, validator chain.Address, by adminlog.By) (api.Bounty, error) {
	return a.judge(ctx, id, "slash "+validator.String(), by, func(c *change) error {
		if c.State == api.BountyDisputed {
			return c.wrongState("nobody is slashed before the validators' turn is over")
		}
		var stake usdc.Amount
		err := c.tx.QueryRow(ctx, `
			SELECT stake FROM validators JOIN verdicts ON validator = wallet
			WHERE wallet = $1 AND bounty = $2 AND works IS NOT NULL AND slashed = 0 AND stake > 0 FOR NO KEY UPDATE`,
			validator.String(), id).Scan(&stake)
		if errors.Is(err, pgx.ErrNoRows) {
			return fault.Conflict.Errorf(
				"this wallet gave no verdict on this bounty, was slashed for it already, or has no stake left")
		}
		if err == nil {
			_, err = c.tx.Exec(ctx, `
				WITH emptied AS (UPDATE validators SET stake = 0, leaving_at = NULL WHERE wallet = $1)
				UPDATE verdicts SET slashed = $3 WHERE validator = $1 AND bounty = $2`, validator.String(), id, stake)
		}
		if err != nil {
			return fmt.Errorf("slash %s: %w", validator, err)
		}
		note := fmt.Sprintf("An admin slashed the %s stake of %s: %s", stake, validator, by.Reason)
		if err := c.moveTo(ctx, c.State, c.DueAt, note); err != nil {
			return err
		}
		return ledger.Post(ctx, c.tx, ledger.Entry{
			Key: accounts.Slash.Key(id + ":" + validator.String()), Kind: Slashes,
			Postings: []ledger.Posting{{From: accounts.Stake.Of(validator), To: accounts.Reserve, Amount: stake}},
		})
	})
}
