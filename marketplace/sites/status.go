package sites

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
)

// A claimStatus is the part of a claim that its checks decide.
type claimStatus struct {
	state api.ClaimState
	// takesOverAt is when the wait ends. It is nil unless the claim is waiting.
	takesOverAt               *time.Time
	foundAt, checkedAt, dueAt time.Time
}

// after returns the status that a check leads to. A waiting claim whose proof is gone becomes unproven, so its wait
// starts from the beginning if the proof comes back.
func (s claimStatus) after(c check) claimStatus {
	s.checkedAt, s.dueAt = c.at, c.at.Add(checkEvery)
	found := c.problem == nil
	mustStillWait := s.state == api.ClaimWaiting && c.at.Before(*s.takesOverAt)
	inGrace := s.state != api.ClaimLapsed && c.at.Sub(s.foundAt) < outageGrace
	switch {
	case found && mustStillWait:
		s.foundAt = c.at
		if s.takesOverAt.Before(s.dueAt) {
			s.dueAt = *s.takesOverAt
		}
	case found:
		s.state, s.takesOverAt, s.foundAt = api.ClaimProven, nil, c.at
	case c.problem.Code == api.Unreachable && inGrace:
		s.dueAt = c.at.Add(retryAfter)
	case s.state == api.ClaimWaiting:
		s.state = api.ClaimUnproven
	default:
		s.state = api.ClaimLapsed
	}
	return s
}

func (c check) record(ctx context.Context, tx pgx.Tx) error {
	var was claimStatus
	var delisted, displaced bool
	err := tx.QueryRow(ctx, `
		SELECT state, takes_over_at, found_at, checked_at, delisted,
			EXISTS (SELECT FROM site_claims WHERE `+rivals+` AND state = 'proven')
		FROM site_claims WHERE scope = $1 AND wallet = $3`, c.name, c.site, c.wallet).
		Scan(&was.state, &was.takesOverAt, &was.foundAt, &was.checkedAt, &delisted, &displaced)
	if errors.Is(err, pgx.ErrNoRows) {
		if c.problem != nil {
			return nil
		}
		was, err = c.open(ctx, tx)
	}
	// A slow check must not undo what a later one found.
	if err != nil || c.at.Before(was.checkedAt) {
		return err
	}
	// Another wallet has proven the scope since this claim lapsed. Coming back would replace that wallet, so this claim
	// waits as a new one would.
	if was.state == api.ClaimLapsed && c.problem == nil && displaced {
		was.state, was.takesOverAt = api.ClaimWaiting, new(c.at.Add(walletWait))
	}
	now := was.after(c)
	batch := &pgx.Batch{}
	longLapsed := now.state == api.ClaimLapsed && c.at.Sub(now.foundAt) > forgetAfter
	if now.state == api.ClaimUnproven || longLapsed && !delisted {
		batch.Queue(`DELETE FROM site_claims WHERE scope = $1 AND wallet = $2`, c.name, c.wallet)
		return tx.SendBatch(ctx, batch).Close()
	}
	if was.state == api.ClaimWaiting && now.state == api.ClaimProven {
		// The terms belong to the site and not to a wallet, so the new wallet inherits them.
		batch.Queue(`
			WITH old AS (DELETE FROM site_claims WHERE scope = $1 AND state <> 'waiting' RETURNING fee, skill_fees, delisted)
			UPDATE site_claims SET (fee, skill_fees, delisted) = (old.fee, old.skill_fees, old.delisted) FROM old
			WHERE scope = $1 AND wallet = $2`, c.name, c.wallet)
	}
	batch.Queue(`
		UPDATE site_claims SET (state, takes_over_at, found_at, checked_at, due_at, problem) = ($3, $4, $5, $6, $7, $8)
		WHERE scope = $1 AND wallet = $2`,
		c.name, c.wallet, now.state, now.takesOverAt, now.foundAt, now.checkedAt, now.dueAt, c.problem)
	return tx.SendBatch(ctx, batch).Close()
}

// rivals is SQL for the claims of wallets other than $3 that overlap the scope $1: claims to that scope, to its whole
// site $2 or, if $1 is the whole site, to any origin in it.
const rivals = `site = $2 AND wallet <> $3 AND (scope IN ($1, $2) OR $1 = $2)`

// open stores a new claim as waiting. The wait is already over, unless another wallet has an overlapping claim.
func (c check) open(ctx context.Context, tx pgx.Tx) (claimStatus, error) {
	var contested bool
	var held int
	if err := tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM site_claims WHERE `+rivals+` AND state <> 'waiting'),
			(SELECT count(*) FROM site_claims WHERE wallet = $3)`, c.name, c.site, c.wallet).Scan(&contested, &held); err != nil {
		return claimStatus{}, err
	}
	if held >= maxClaims {
		return claimStatus{}, fault.Conflict.Errorf("a wallet may have %d claims; one by DNS covers all of a site's origins",
			maxClaims)
	}
	until := c.at
	if contested {
		until = until.Add(walletWait)
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO site_claims (scope, site, wallet, state, takes_over_at, found_at, checked_at, due_at)
		VALUES ($1, $2, $3, 'waiting', $4, $5, $5, $5)`,
		c.name, c.site, c.wallet, until, c.at)
	return claimStatus{state: api.ClaimWaiting, takesOverAt: &until}, err
}
