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
	// retryAfter follows a check that showed nothing, or that a crash cut short.
	retryAfter = time.Hour
	// walletWait gives a holder the time to notice a stranger's proof, and to remove it.
	walletWait = 48 * time.Hour
	// outageGrace is how long after it was last found a proof may be out of reach.
	outageGrace = 72 * time.Hour
	// forgetAfter ends the checks of a lapsed claim, unless it holds a delisting.
	forgetAfter  = 90 * 24 * time.Hour
	checksAtOnce = 16
	// maxClaims bounds one wallet's.
	maxClaims = 500
)

// A check is one look for one wallet's proof.
type check struct {
	scope
	wallet string
	at     time.Time
	// problem is nil if the proof was there.
	problem *api.ProofProblem
}

// Verify looks for wallet's proof now. One that fails is a Claim with a Problem, and no error.
func (s *Service) Verify(ctx context.Context, wallet chain.Address, name string) (api.Claim, error) {
	of, err := parseScope(name)
	if err != nil {
		return api.Claim{}, err
	}
	// Anybody may verify, so these queues are apart from those of rechecks and probes. Only a file costs the site a request.
	queues := []string{"verify by " + wallet.String()}
	if of.name != of.site {
		queues = append(queues, "verify "+of.site)
	}
	problem, err := s.check(ctx, check{scope: of, wallet: wallet.String()}, queues...)
	if errors.Is(err, pace.ErrBusy) {
		err = fault.RateLimited.Errorf("too many of the market's requests are waiting for %s; verify again in a minute", of.site)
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
	c.problem = s.look(ctx, c.scope, c.wallet)
	if err := s.changing(ctx, c.scope, func(tx pgx.Tx) error { return c.record(ctx, tx) }); err != nil {
		return nil, fmt.Errorf("record the check of %s: %w", c.name, err)
	}
	return c.problem, nil
}

// changing lets a site's claims change one at a time, since each bears on the others.
func (s *Service) changing(ctx context.Context, of scope, change func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('claims ' || $1, 0))`, of.site); err != nil {
			return err
		}
		return change(tx)
	})
}
