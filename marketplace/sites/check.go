package sites

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/pace"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	checkEvery = 24 * time.Hour
	// retryAfter is the time to the next check, after one that could not reach the proof or that a crash cut short.
	retryAfter = time.Hour
	// walletWait is how long a new wallet waits before it replaces the current one. It gives the owner time to notice a
	// proof that somebody else has planted, and to remove it.
	walletWait = 48 * time.Hour
	// outageGrace is how long a claim survives while its proof is unreachable, counted from when the proof was last
	// found.
	outageGrace = 72 * time.Hour
	// forgetAfter is how long a lapsed claim is still checked before it is deleted. One that delists its site is kept.
	forgetAfter  = 90 * 24 * time.Hour
	checksAtOnce = 16
	// maxClaims is how many claims one wallet may have.
	maxClaims = 500
)

// A check is one attempt to find one wallet's proof.
type check struct {
	scope
	wallet string
	at     time.Time
	// problem is nil if the proof was there.
	problem *api.ProofProblem
}

// Verify looks for wallet's proof now. A missing or wrong proof is not an error: the Claim's Problem describes it.
func (s *Service) Verify(ctx context.Context, wallet chain.Address, name string) (api.Claim, error) {
	of, err := parseScope(name)
	if err != nil {
		return api.Claim{}, err
	}
	// Any wallet may ask to verify any site. These requests therefore have pacing queues of their own, so that they
	// cannot crowd out rechecks and probes. Only a proof in a file costs the site a request, so a DNS proof skips the
	// site's queue.
	queues := []string{"verify by " + wallet.String()}
	if of.name != of.site {
		queues = append(queues, "verify "+of.site)
	}
	problem, err := s.check(ctx, check{scope: of, wallet: wallet.String()}, queues...)
	if errors.Is(err, pace.ErrBusy) {
		err = fault.RateLimited.Errorf("too many of the market's requests are waiting for %s; verify again in a minute",
			of.site)
	}
	if err != nil {
		return api.Claim{}, err
	}
	claim, err := s.Claim(ctx, wallet, of.name)
	claim.Problem = problem
	return claim, err
}

// Recheck looks again for the proofs that are due, until none is left or the deadline of ctx is near.
func (s *Service) Recheck(ctx context.Context) error {
	for {
		if deadline, limited := ctx.Deadline(); limited && time.Until(deadline) < 3*proofTimeout {
			return nil
		}
		now := s.Now()
		rows, _ := s.DB.Query(ctx, `
			UPDATE site_claims SET due_at = $2 WHERE (scope, wallet) IN (
				SELECT scope, wallet FROM site_claims WHERE due_at <= $1 ORDER BY due_at LIMIT $3 FOR UPDATE SKIP LOCKED)
			RETURNING scope, site, wallet`, now, now.Add(retryAfter), checksAtOnce)
		due, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (c check, err error) {
			err = row.Scan(&c.name, &c.site, &c.wallet)
			return c, err
		})
		failures := make([]error, len(due))
		var checking sync.WaitGroup
		for i, c := range due {
			checking.Go(func() {
				if _, err := s.check(ctx, c, "recheck "+c.name); !errors.Is(err, pace.ErrBusy) {
					failures[i] = err
				}
			})
		}
		checking.Wait()
		if err := errors.Join(err, errors.Join(failures...)); err != nil {
			return fmt.Errorf("check proofs again: %w", err)
		}
		if len(due) == 0 {
			return nil
		}
	}
}

func (s *Service) check(ctx context.Context, c check, queues ...string) (*api.ProofProblem, error) {
	for _, queue := range queues {
		if err := s.Pacer.Wait(ctx, queue); err != nil {
			return nil, err
		}
	}
	c.at = s.Now()
	c.problem = s.findProof(ctx, c.scope, c.wallet)
	if err := s.withSiteLock(ctx, c.scope, func(tx pgx.Tx) error { return c.record(ctx, tx) }); err != nil {
		return nil, fmt.Errorf("record the check of %s: %w", c.name, err)
	}
	return c.problem, nil
}

// withSiteLock runs change in a transaction, while no other claim on the same site can change. Whether a claim is in
// force depends on the site's other claims.
func (s *Service) withSiteLock(ctx context.Context, of scope, change func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('claims ' || $1, 0))`, of.site); err != nil {
			return err
		}
		return change(tx)
	})
}
