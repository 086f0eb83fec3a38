package catalog

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/skill"
)

// An Index makes skills findable.
type Index interface {
	// Prepare does the slow part of indexing, and returns the part that commits
	// with the skills' rows. A model that is down is no error.
	Prepare(ctx context.Context, skills ...*skill.Skill) (write func(context.Context, pgx.Tx) error, err error)
}

// An Embedder turns texts into unit vectors.
type Embedder interface {
	Embed(ctx context.Context, texts ...string) ([][]float32, error)
}

// An Editor changes which version of a skill is sold. Its Plan methods are for use inside ChangeSite.
type Editor struct {
	DB     *pgxpool.Pool
	Policy policy.Source
	Index  Index
	// Embedder measures how much a version adds to a route. It is nil when there is no model.
	Embedder Embedder
	Now      func() time.Time
}

// A NewVersion is a skill that a review has accepted.
type NewVersion struct {
	*skill.Skill
	// Submission is empty for an imported version.
	Submission string
	Author     string
	Caveats    []string
	// Pass is nil if the market cannot run the version.
	Pass *listing.Pass
	// Repair is set if the version replaces one that the site broke.
	Repair bool
	// Founding is set if the author is the first to publish a working version under this id.
	Founding  bool
	Additions []Addition
}

// PlanVersion returns a function that stores v under a version number, lists it, credits its author and indexes it.
// The error is ErrModelDown if the credit cannot be worked out now.
func (e *Editor) PlanVersion(ctx context.Context, v NewVersion) (func(number int) Commit, error) {
	current, err := e.Policy.Current(ctx)
	if err != nil {
		return nil, err
	}
	credits, err := e.planCredits(ctx, v.Additions, current.Attribution)
	if err != nil {
		return nil, err
	}
	index, err := e.Index.Prepare(ctx, v.Skill)
	if err != nil {
		return nil, err
	}
	return func(number int) Commit {
		return InOrder(
			func(ctx context.Context, tx pgx.Tx) error { return v.add(ctx, tx, number, current, e.Now()) },
			func(ctx context.Context, tx pgx.Tx) error {
				return v.credit(ctx, tx, number, credits, current.Attribution)
			},
			index,
		)
	}, nil
}

// add stores v, and makes it its skill's current version.
func (v NewVersion) add(ctx context.Context, tx pgx.Tx, number int, current policy.Policy, now time.Time) error {
	source, err := v.Marshal()
	if err != nil {
		return err
	}
	listed := listing.Version{
		Skill: v.Skill, Number: number, Author: v.Author,
		Probes: []map[string]string{}, Caveats: append([]string{}, v.Caveats...), Runnable: v.Pass != nil,
	}
	if listed.Runnable {
		listed.Probes = append(listed.Probes, v.Pass.Probe)
	}
	if err := AddSite(ctx, tx, v.Site); err != nil {
		return err
	}
	if err := listing.AddContributor(ctx, tx, v.Author); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `
		INSERT INTO versions (skill, number, digest, source, submission, wallet, repair, probes, caveats, runnable, created_at,
			format)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`,
		v.ID, number, v.Digest(), source, v.Submission, v.Author, v.Repair,
		listed.Probes, listed.Caveats, listed.Runnable, now, skill.FormatNumber(v.WithoutProduct().Format)); err != nil {
		return fmt.Errorf("save version %d of %s: %w", number, v.ID, err)
	}
	if err := listing.Add(ctx, tx, listed, v.Pass, v.Repair, current, now); err != nil {
		return err
	}
	if err := setRoutes(ctx, tx, v.Skill); err != nil {
		return err
	}
	return listing.Reprice(ctx, tx, v.ID, current, now)
}

// PlanProbe returns a Commit that keeps a skill's version, and replaces its probe with one that has just passed.
func (e *Editor) PlanProbe(ctx context.Context, id string, pass listing.Pass) (Commit, error) {
	current, err := e.Policy.Current(ctx)
	return func(ctx context.Context, tx pgx.Tx) error {
		now := e.Now()
		if err := listing.RenewProbe(ctx, tx, id, pass, current.Trust, now); err != nil {
			return err
		}
		return listing.Reprice(ctx, tx, id, current, now)
	}, err
}

// PlanFallback finds the newest version of a skill that is not withdrawn, purged or among without. It returns that
// version's number, and a Commit that makes it current. If there is none, the number is 0, and the Commit takes the
// skill out of the catalogue.
func (e *Editor) PlanFallback(ctx context.Context, id string, without ...int) (number int, _ Commit, _ error) {
	var v listing.Version
	var source []byte
	var wasRepaired bool
	err := e.DB.QueryRow(ctx, `
		SELECT number, wallet, source, probes, caveats, runnable,
			EXISTS (SELECT FROM versions later WHERE later.skill = $1 AND later.number > versions.number AND later.repair)
		FROM versions WHERE skill = $1 AND number <> ALL($2) AND purged_at IS NULL AND `+NotWithdrawn+`
		ORDER BY number DESC LIMIT 1`, id, without).
		Scan(&v.Number, &v.Author, &source, &v.Probes, &v.Caveats, &v.Runnable, &wasRepaired)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, func(ctx context.Context, tx pgx.Tx) error { return listing.Withdraw(ctx, tx, id) }, nil
	}
	if err == nil {
		v.Skill, err = skill.Parse(source)
	}
	if err != nil {
		return 0, nil, err
	}
	current, err := e.Policy.Current(ctx)
	if err != nil {
		return 0, nil, err
	}
	index, err := e.Index.Prepare(ctx, v.Skill)
	return v.Number, InOrder(func(ctx context.Context, tx pgx.Tx) error {
		now := e.Now()
		if err := listing.RollBack(ctx, tx, v, wasRepaired, current, now); err != nil {
			return err
		}
		if err := setRoutes(ctx, tx, v.Skill); err != nil {
			return err
		}
		return listing.Reprice(ctx, tx, v.ID, current, now)
	}, index), err
}
