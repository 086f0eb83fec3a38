package catalog

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Withdraw takes a submission back. If it is its skill's current version, the newest
// one that still stands takes its place; with none, the skill leaves the catalogue.
func (c *Catalog) Withdraw(ctx context.Context, wallet chain.Address, id string) (api.Submission, error) {
	var site string
	var isVersion bool
	err := c.DB.QueryRow(ctx, `
		UPDATE submissions SET state = CASE WHEN version IS NULL AND state <> 'rejected' THEN 'withdrawn' ELSE state END
		WHERE id = $1 AND wallet = $2 RETURNING site, version IS NOT NULL`, id, wallet.String()).Scan(&site, &isVersion)
	if errors.Is(err, pgx.ErrNoRows) {
		return api.Submission{}, errNoSubmission
	}
	// Only a version changes the site, and so has the site's review start again.
	if err == nil && isVersion {
		err = c.changeSite(ctx, site, func(ctx context.Context) (commit, error) { return c.planWithdrawal(ctx, id) })
	}
	if err != nil {
		return api.Submission{}, fmt.Errorf("withdraw submission %s: %w", id, err)
	}
	return c.Submission(ctx, wallet, id)
}

// standing is SQL for whether a row of versions has not been withdrawn.
const standing = `EXISTS (SELECT FROM submissions WHERE id = versions.submission AND version = versions.number AND state = 'listed')`

// Stands reports whether a skill's current version has not been withdrawn or purged. The state of one that was taken down does not say.
func Stands(ctx context.Context, tx pgx.Tx, id string) (stands bool, _ error) {
	// An imported version has no submission to withdraw.
	if err := tx.QueryRow(ctx, `
		SELECT purged_at IS NULL AND (submission = '' OR `+standing+`) FROM skills JOIN versions ON (skill, number) = (skills.id, skills.version)
		WHERE skills.id = $1`, id).Scan(&stands); err != nil {
		return false, notFound(err, "listed skill with this id")
	}
	return stands, nil
}

func (c *Catalog) planWithdrawal(ctx context.Context, id string) (commit, error) {
	withdraw := func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE submissions SET state = 'withdrawn', reason = '', version = NULL WHERE id = $1 AND state = 'listed'`, id)
		return err
	}
	var of string
	var number int
	err := c.DB.QueryRow(ctx, `
		SELECT skills.id, skills.version FROM submissions s JOIN skills ON (skills.id, skills.version) = (s.skill, s.version)
		WHERE s.id = $1`, id).Scan(&of, &number)
	if errors.Is(err, pgx.ErrNoRows) {
		return withdraw, nil
	}
	if err != nil {
		return nil, err
	}
	replace, err := c.planFallback(ctx, of, number)
	return inTurn(withdraw, replace), err
}

// planFallback finds what stands of a skill without some of its versions.
func (c *Catalog) planFallback(ctx context.Context, id string, without ...int) (commit, error) {
	var v version
	var source []byte
	err := c.DB.QueryRow(ctx, `
		SELECT number, wallet, source, probes, caveats, runnable FROM versions
		WHERE skill = $1 AND number <> ALL($2) AND purged_at IS NULL AND `+standing+` ORDER BY number DESC LIMIT 1`, id, without).
		Scan(&v.number, &v.wallet, &source, &v.probes, &v.caveats, &v.runnable)
	// A purged version earns only while a later one is sold.
	endPurged := func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE submissions SET state = 'withdrawn', version = NULL WHERE skill = $1 AND purged AND version > $2`, id, v.number)
		return err
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return inTurn(endPurged, func(ctx context.Context, tx pgx.Tx) error {
			_, err := tx.Exec(ctx, `UPDATE skills SET state = 'withdrawn', due_at = NULL WHERE id = $1 AND state <> 'taken_down'`, id)
			return err
		}), nil
	}
	if err == nil {
		v.Skill, err = skill.Parse(source)
	}
	if err != nil {
		return nil, err
	}
	current, err := c.Policy.Current(ctx)
	if err != nil {
		return nil, err
	}
	index, err := c.Index.Prepare(ctx, v.Skill)
	return inTurn(endPurged, func(ctx context.Context, tx pgx.Tx) error { return v.restore(ctx, tx, current, c.Now()) }, index), err
}
