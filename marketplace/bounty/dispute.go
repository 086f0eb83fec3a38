package bounty

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/gate"
)

const (
	// seats is how many validators judge a dispute.
	seats    = 3
	majority = seats/2 + 1
)

// RejectionFee is what it costs to reject a bounty's delivery now.
func (r *Requesters) RejectionFee(ctx context.Context, id string) (usdc.Amount, error) {
	b, err := r.rejectable(ctx, id)
	return b.RejectionFee, err
}

func (r *Requesters) rejectable(ctx context.Context, id string) (bounty, error) {
	b, err := read(ctx, r.store.db, id, "")
	switch {
	case err != nil:
		return b, err
	case b.State != api.BountyDelivered:
		return b, b.wrongState("only a delivery that waits for its requester can be rejected")
	case !r.store.now().Before(*b.DueAt):
		return b, fault.Conflict.Errorf("the time to reject this delivery is over")
	}
	return b, nil
}

// Reject returns the sale in which a requester pays the rejection fee, and so opens a dispute.
func (r *Requesters) Reject(ctx context.Context, purchase gate.Purchase, id string) (sales.Sale, error) {
	b, err := r.rejectable(ctx, id)
	if err == nil {
		err = b.requireRequester(purchase.Payer)
	}
	if err != nil {
		return sales.Sale{}, err
	}
	current, err := r.store.policy.Current(ctx)
	return sales.Sale{
		Kind: Rejections, Shares: []sales.Share{{To: accounts.Escrow.Of(b.requester), Amount: b.RejectionFee}},
		Record: func(ctx context.Context, tx pgx.Tx) error {
			c, err := r.store.lock(ctx, tx, id, current.Bounties)
			if err != nil {
				return err
			}
			if c.State != api.BountyDelivered {
				return sales.ErrAlreadyOwned
			}
			c.rejected = true
			return c.dispute(ctx, "The requester rejected the delivery.")
		},
	}, err
}

// dispute draws validators at random, from those that are neither requester nor worker, have staked at least the
// bounty's fee and can read the delivery. If there are too few, it refers the bounty to an admin.
func (c *change) dispute(ctx context.Context, why string) error {
	drawn, err := c.tx.Exec(ctx, `
		WITH drawn AS MATERIALIZED (
			SELECT wallet FROM validators WHERE leaving_at IS NULL AND stake >= $2 AND wallet NOT IN ($3, $4) AND format >= $6
			ORDER BY gen_random_uuid() LIMIT $5)
		INSERT INTO verdicts (bounty, validator) SELECT $1, wallet FROM drawn WHERE (SELECT count(*) FROM drawn) = $5`,
		c.ID, max(c.Fee, c.rules.LowestStake), c.requester.String(), c.Worker, seats, c.deliveredFormat())
	if err != nil {
		return fmt.Errorf("draw validators for bounty %s: %w", c.ID, err)
	}
	if drawn.RowsAffected() == 0 {
		return c.moveTo(ctx, api.BountyReferred, nil, why+" There are too few validators, so an admin decides.")
	}
	return c.moveTo(ctx, api.BountyDisputed, c.after(c.rules.VerdictTime()), why+" Three validators were drawn.")
}

// ErrNotLookedAt refuses a verdict of "works" that rests on a replay alone, where the validator must read the answers.
var ErrNotLookedAt = fault.Invalid.Errorf(
	"no expected answer shows that this delivery does the task, so a replay alone cannot pass it")

// Attest records a validator's verdict. The last of the three ends the dispute.
func (s *Validators) Attest(ctx context.Context, wallet chain.Address, id string, a api.Attestation) (api.Bounty, error) {
	return s.store.change(ctx, id, func(c *change) error {
		verdicts, err := verdictsOn(ctx, c.tx, id)
		if err != nil {
			return err
		}
		own, silent := (*api.Verdict)(nil), 0
		for _, v := range verdicts {
			if v.Validator == wallet.String() {
				own = &v
			} else if v.Works == nil {
				silent++
			}
		}
		switch {
		case own == nil:
			return fault.Forbidden.Errorf("this wallet was not drawn to judge this bounty")
		case own.Works != nil && *own.Works == a.Works:
			return nil
		case own.Works != nil:
			return fault.Conflict.Errorf("this wallet has signed the other verdict")
		case c.State != api.BountyDisputed:
			return c.wrongState("the time for verdicts is over")
		case !c.hasEvidence(a.Works, a.Looked):
			return ErrNotLookedAt
		}
		if err := c.record(ctx, s.signatures, wallet, a); err != nil || silent > 0 {
			return err
		}
		return c.countVerdicts(ctx)
	})
}

// hasEvidence reports whether a verdict may count. "Fails" always does. "Works" needs more than a replay, since getting
// an answer does not show that it is the right one: either the validator has read the answer, or the delivery met the
// requester's expected texts.
func (b bounty) hasEvidence(works, looked bool) bool { return !works || looked || b.Fit == api.FitMet }

func (c *change) record(ctx context.Context, signatures chain.Verifier, wallet chain.Address, a api.Attestation) error {
	source, err := c.deliveredSource()
	if err != nil {
		return err
	}
	message := api.VerdictMessage(c.ID, source.Digest, a.Works)
	valid, err := chain.VerifyText(ctx, signatures, wallet, []byte(message), a.Signature)
	if err != nil {
		return err
	}
	if !valid {
		return fault.Invalid.Errorf("the signature must be this wallet's, of the text %q", message)
	}
	tag, err := c.tx.Exec(ctx, `
		UPDATE verdicts SET works = $3, signature = $4, looked = $6
		WHERE bounty = $1 AND validator = $2 AND (SELECT stake FROM validators WHERE wallet = $2) >= $5`,
		c.ID, wallet.String(), a.Works, a.Signature, c.Fee, a.Looked)
	if err == nil && tag.RowsAffected() == 0 {
		return fault.Forbidden.Errorf("this wallet's stake is now below the bounty's fee")
	}
	return err
}

// countVerdicts closes the bounty as the majority of validators decided. With no majority, it refers the bounty to an
// admin.
func (c *change) countVerdicts(ctx context.Context) error {
	verdicts, err := verdictsOn(ctx, c.tx, c.ID)
	votes := map[bool]int{}
	for _, v := range verdicts {
		if v.Works != nil && c.hasEvidence(*v.Works, v.Looked) {
			votes[*v.Works]++
		}
	}
	switch {
	case err != nil:
		return err
	case votes[true] >= majority:
		return c.close(ctx, api.BountyPaid,
			fmt.Sprintf("%d of %d validators found that the skill works.", votes[true], seats))
	case votes[false] >= majority:
		return c.close(ctx, api.BountyRefunded,
			fmt.Sprintf("%d of %d validators found that the skill fails.", votes[false], seats))
	default:
		return c.moveTo(ctx, api.BountyReferred, nil, "The validators gave no majority in time, so an admin decides.")
	}
}

func verdictsOn(ctx context.Context, db ledger.Querier, id string) ([]api.Verdict, error) {
	rows, _ := db.Query(ctx, `
		SELECT validator, works, looked, '', coalesce(signature, ''), slashed FROM verdicts
		WHERE bounty = $1 ORDER BY validator`, id)
	verdicts, err := pgx.CollectRows(rows, pgx.RowToStructByPos[api.Verdict])
	if err != nil {
		return nil, fmt.Errorf("read the verdicts on bounty %s: %w", id, err)
	}
	return verdicts, nil
}
