package bounty

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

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

// Validators stake money, and judge the disputes that they are drawn for.
type Validators struct {
	store      store
	signatures chain.Verifier
}

const (
	// maxStake catches micro-USDC typed as dollars.
	maxStake = 1000 * usdc.Dollar
	maxCases = 20
)

// VetStake refuses an amount that cannot be staked.
func (s *Validators) VetStake(ctx context.Context, amount usdc.Amount) error {
	current, err := s.store.policy.Current(ctx)
	if lowest := current.Bounties.LowestStake; err == nil && (amount < lowest || amount > maxStake) {
		return fault.Invalid.Errorf("stake from %s to %s at a time, not %s", lowest, maxStake, amount)
	}
	return err
}

// Stake returns the sale that adds a whole payment to its payer's stake. It also cancels any request to unstake.
// reads is the N of the newest wayfare/vN that the validator reads.
func Stake(purchase gate.Purchase, reads int) sales.Sale {
	return sales.Sale{
		Kind: Stakes, Shares: []sales.Share{{To: accounts.Stake.Of(purchase.Payer), Amount: purchase.Amount}},
		Record: func(ctx context.Context, tx pgx.Tx) error {
			_, err := tx.Exec(ctx, `
				INSERT INTO validators (wallet, stake, format) VALUES ($1, $2, $3)
				ON CONFLICT (wallet) DO UPDATE
				SET stake = validators.stake + excluded.stake, leaving_at = NULL, format = excluded.format`,
				purchase.Payer.String(), purchase.Amount, max(reads, 1))
			return err
		},
	}
}

// Unstake stops a validator from being drawn, and starts the delay before its stake returns.
func (s *Validators) Unstake(ctx context.Context, wallet chain.Address) (api.Validator, error) {
	tag, err := s.store.db.Exec(ctx, `
		UPDATE validators SET leaving_at = coalesce(leaving_at, $2) WHERE wallet = $1 AND stake > 0`,
		wallet.String(), s.store.now())
	if err != nil {
		return api.Validator{}, fmt.Errorf("unstake %s: %w", wallet, err)
	}
	if tag.RowsAffected() == 0 {
		return api.Validator{}, fault.Conflict.Errorf("this wallet has no stake")
	}
	return s.Validator(ctx, wallet)
}

// delayStart is SQL for when a leaving validator's delay begins: when it asked to unstake, or when its last dispute
// closed, whichever is later. $1 is the time now, and stands in for a dispute that is still open.
const delayStart = `CASE WHEN leaving_at IS NOT NULL THEN greatest(leaving_at, (
	SELECT max(coalesce(closed_at, $1)) FROM verdicts JOIN bounties ON id = bounty WHERE validator = wallet)) END`

// Poll is Validator for the agent that judges, which reads formats up to the one numbered reads. It leaves out the cases
// that the agent cannot read, and later draws go by that format, so an upgrade needs no new stake.
func (s *Validators) Poll(ctx context.Context, wallet chain.Address, reads int) (api.Validator, error) {
	if _, err := s.store.db.Exec(ctx, `UPDATE validators SET format = $2 WHERE wallet = $1 AND format <> $2`,
		wallet.String(), reads); err != nil {
		return api.Validator{}, fmt.Errorf("note the format that %s reads: %w", wallet, err)
	}
	v, err := s.Validator(ctx, wallet)
	v.Cases = slices.DeleteFunc(v.Cases, func(c api.Case) bool {
		return bounty{source: []byte(c.Source.YAML)}.deliveredFormat() > reads
	})
	return v, err
}

// Validator returns a wallet's stake and its open cases.
func (s *Validators) Validator(ctx context.Context, wallet chain.Address) (api.Validator, error) {
	v, now := api.Validator{Wallet: wallet.String()}, s.store.now()
	current, err := s.store.policy.Current(ctx)
	if err != nil {
		return v, err
	}
	err = s.store.db.QueryRow(ctx, `SELECT stake, `+delayStart+` + $3::interval FROM validators WHERE wallet = $2 AND stake > 0`,
		now, v.Wallet, current.Bounties.UnstakeDelay()).Scan(&v.Stake, &v.ReturnsAt)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return v, fmt.Errorf("read the stake of %s: %w", wallet, err)
	}
	rows, _ := s.store.db.Query(ctx, `
		SELECT id, source, hidden -> 1, due_at, intent, coalesce(hidden_expected ->> 1, ''), `+fitColumn+`, trials
		FROM verdicts JOIN bounties ON id = bounty
		WHERE validator = $1 AND works IS NULL AND state = 'disputed' AND due_at > $2 AND fee <= $3
		ORDER BY due_at LIMIT $4`, v.Wallet, now, v.Stake, maxCases)
	v.Cases, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (c api.Case, err error) {
		var b bounty
		if err := row.Scan(&b.ID, &b.source, &c.Inputs, &c.DueAt, &c.Intent, &c.Expected, &c.Fit, &c.Trials); err != nil {
			return c, err
		}
		c.Bounty = b.ID
		c.Source, err = b.deliveredSource()
		return c, err
	})
	if err != nil {
		return v, fmt.Errorf("read the cases of %s: %w", wallet, err)
	}
	return v, nil
}

// returnStakes moves each stake whose delay is over to its wallet's balance.
func (s *Scheduler) returnStakes(ctx context.Context) error {
	current, err := s.store.policy.Current(ctx)
	if err != nil {
		return err
	}
	now := s.store.now()
	return pgx.BeginFunc(ctx, s.store.db, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `
			WITH leaving AS (
				SELECT wallet, stake, leaving_at FROM validators WHERE stake > 0 AND `+delayStart+` <= $2
				LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED)
			UPDATE validators SET stake = 0, leaving_at = NULL FROM leaving WHERE validators.wallet = leaving.wallet
			RETURNING leaving.wallet, leaving.stake, leaving.leaving_at`, now, now.Add(-current.Bounties.UnstakeDelay()))
		entries, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (ledger.Entry, error) {
			var address string
			var stake usdc.Amount
			var asked time.Time
			if err := row.Scan(&address, &stake, &asked); err != nil {
				return ledger.Entry{}, err
			}
			wallet, err := chain.ParseAddress(address)
			return ledger.Entry{
				Key: accounts.Unstake.Key(fmt.Sprintf("%s:%d", address, asked.UnixMicro())), Kind: Unstakes,
				Postings: []ledger.Posting{{From: accounts.Stake.Of(wallet), To: accounts.Balance.Of(wallet), Amount: stake}},
			}, err
		})
		if err != nil {
			return fmt.Errorf("return stakes: %w", err)
		}
		if len(entries) == 0 {
			return nil
		}
		return ledger.Post(ctx, tx, entries...)
	})
}
