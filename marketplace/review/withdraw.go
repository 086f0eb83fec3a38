package review

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Withdraw takes a submission back. If it is its skill's current version, the newest version that is neither withdrawn
// nor purged takes its place. If there is none, the skill leaves the catalogue.
func (svc *Service) Withdraw(ctx context.Context, wallet chain.Address, id string) (api.Submission, error) {
	var site string
	var isVersion bool
	err := svc.DB.QueryRow(ctx, `
		UPDATE submissions SET state = CASE WHEN version IS NULL AND state <> 'rejected' THEN 'withdrawn' ELSE state END
		WHERE id = $1 AND wallet = $2 RETURNING site, version IS NOT NULL`, id, wallet.String()).Scan(&site, &isVersion)
	if errors.Is(err, pgx.ErrNoRows) {
		return api.Submission{}, errNoSubmission
	}
	// The statement above has withdrawn a submission that is no version. Only a version goes through ChangeSite, since
	// that makes any review under way for the site start again.
	if err == nil && isVersion {
		err = catalog.ChangeSite(ctx, svc.DB, site, func(ctx context.Context) (catalog.Commit, error) {
			return svc.planWithdrawal(ctx, id)
		})
	}
	if err != nil {
		return api.Submission{}, fmt.Errorf("withdraw submission %s: %w", id, err)
	}
	return svc.Submission(ctx, wallet, id)
}

func (svc *Service) planWithdrawal(ctx context.Context, id string) (catalog.Commit, error) {
	withdraw := func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			UPDATE submissions SET state = 'withdrawn', reason = '', version = NULL WHERE id = $1 AND state = 'listed'`, id)
		return err
	}
	var skillID string
	var number int
	err := svc.DB.QueryRow(ctx, `
		SELECT skills.id, skills.version FROM submissions s JOIN skills ON (skills.id, skills.version) = (s.skill, s.version)
		WHERE s.id = $1`, id).Scan(&skillID, &number)
	if errors.Is(err, pgx.ErrNoRows) {
		return withdraw, nil
	}
	if err != nil {
		return nil, err
	}
	replace, err := svc.PlanFallback(ctx, skillID, number)
	return catalog.InOrder(withdraw, replace), err
}

// PlanFallback replaces a skill's current version, which is among without, as catalog.Editor.PlanFallback does.
//
// A purged version goes on earning while a later version is sold, so that a contributor who purges a leak does not lose
// its earnings to others. Purged versions after the one that takes over have no such successor, and so are withdrawn.
func (svc *Service) PlanFallback(ctx context.Context, id string, without ...int) (catalog.Commit, error) {
	number, fallBack, err := svc.Catalog.PlanFallback(ctx, id, without...)
	withdrawPurged := func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			UPDATE submissions SET state = 'withdrawn', version = NULL WHERE skill = $1 AND purged AND version > $2`, id, number)
		return err
	}
	return catalog.InOrder(withdrawPurged, fallBack), err
}
