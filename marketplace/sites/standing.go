package sites

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
)

// A standing is the part of a claim that checks decide.
type standing struct {
	state api.ClaimState
	// takesOverAt is nil unless it is waiting.
	takesOverAt               *time.Time
	foundAt, checkedAt, dueAt time.Time
}

// after returns the standing that c leads to. A wait whose proof is gone starts again from nothing.
func (s standing) after(c check) standing {
	s.checkedAt, s.dueAt = c.at, c.at.Add(checkEvery)
	switch {
	case c.problem == nil && s.state == api.ClaimWaiting && c.at.Before(*s.takesOverAt):
		s.foundAt = c.at
		if s.takesOverAt.Before(s.dueAt) {
			s.dueAt = *s.takesOverAt
		}
	case c.problem == nil:
		s.state, s.takesOverAt, s.foundAt = api.ClaimProven, nil, c.at
	case c.problem.Code == api.Unreachable && s.state != api.ClaimLapsed && c.at.Sub(s.foundAt) < outageGrace:
		s.dueAt = c.at.Add(retryAfter)
	case s.state == api.ClaimWaiting:
		s.state = api.ClaimUnproven
	default:
		s.state = api.ClaimLapsed
	}
	return s
}

func (c check) record(ctx context.Context, tx pgx.Tx) error {
	var was standing
	var delisted, displaced bool
	err := tx.QueryRow(ctx, `
		SELECT state, takes_over_at, found_at, checked_at, delisted, EXISTS (SELECT FROM site_claims WHERE `+rivals+` AND state = 'proven')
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
	// To come back over another wallet is a change of wallet too.
	if was.state == api.ClaimLapsed && c.problem == nil && displaced {
		was.state, was.takesOverAt = api.ClaimWaiting, new(c.at.Add(walletWait))
	}
	now := was.after(c)
	batch := &pgx.Batch{}
	if now.state == api.ClaimUnproven || now.state == api.ClaimLapsed && !delisted && c.at.Sub(now.foundAt) > forgetAfter {
		batch.Queue(`DELETE FROM site_claims WHERE scope = $1 AND wallet = $2`, c.name, c.wallet)
		return tx.SendBatch(ctx, batch).Close()
	}
	if was.state == api.ClaimWaiting && now.state == api.ClaimProven {
		// The terms are the site's, and pass to its new wallet.
		batch.Queue(`
			WITH old AS (DELETE FROM site_claims WHERE scope = $1 AND state <> 'waiting' RETURNING fee, skill_fees, delisted)
			UPDATE site_claims SET (fee, skill_fees, delisted) = (old.fee, old.skill_fees, old.delisted) FROM old WHERE scope = $1 AND wallet = $2`, c.name, c.wallet)
	}
	batch.Queue(`
		UPDATE site_claims SET (state, takes_over_at, found_at, checked_at, due_at, problem) = ($3, $4, $5, $6, $7, $8) WHERE scope = $1 AND wallet = $2`,
		c.name, c.wallet, now.state, now.takesOverAt, now.foundAt, now.checkedAt, now.dueAt, c.problem)
	return tx.SendBatch(ctx, batch).Close()
}

// rivals is SQL for other wallets' claims to the scope $1, the site $2 around it, or an origin in it. The wallet is $3.
const rivals = `site = $2 AND wallet <> $3 AND (scope IN ($1, $2) OR $1 = $2)`

// open starts a claim's wait, which is over at once unless it has a rival.
func (c check) open(ctx context.Context, tx pgx.Tx) (standing, error) {
	var contested bool
	var held int
	if err := tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM site_claims WHERE `+rivals+` AND state <> 'waiting'),
			(SELECT count(*) FROM site_claims WHERE wallet = $3)`, c.name, c.site, c.wallet).Scan(&contested, &held); err != nil {
		return standing{}, err
	}
	if held >= maxClaims {
		return standing{}, fault.Conflict.Errorf("a wallet may have %d claims; one by DNS covers all of a site's origins", maxClaims)
	}
	until := c.at
	if contested {
		until = until.Add(walletWait)
	}
	_, err := tx.Exec(ctx, `
		INSERT INTO site_claims (scope, site, wallet, state, takes_over_at, found_at, checked_at, due_at) VALUES ($1, $2, $3, 'waiting', $4, $5, $5, $5)`,
		c.name, c.site, c.wallet, until, c.at)
	return standing{state: api.ClaimWaiting, takesOverAt: &until}, err
}
