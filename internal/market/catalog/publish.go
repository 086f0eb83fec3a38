package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	sol "github.com/gagliardetto/solana-go"
	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/internal/market/fault"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill"
)

// Publish accepts a skill for verification. Publishing the same skill and probe
// again gives the same submission, and retries one that was rejected.
func (c *Catalog) Publish(ctx context.Context, wallet sol.PublicKey, request api.PublishRequest) (api.Submission, error) {
	s, err := skill.Parse([]byte(request.YAML))
	if err != nil {
		return api.Submission{}, fault.Invalid.Errorf("%v", err)
	}
	if err := checkPublishable(s, request.Probe); err != nil {
		return api.Submission{}, err
	}
	source, err := s.Marshal()
	if err != nil {
		return api.Submission{}, err
	}
	probe, err := json.Marshal(request.Probe)
	if err != nil {
		return api.Submission{}, err
	}
	hash := sha256.Sum256(fmt.Appendf(nil, "%s %s %s", wallet, s.Digest(), probe))
	id := hex.EncodeToString(hash[:16])
	err = pgx.BeginFunc(ctx, c.DB, func(tx pgx.Tx) error {
		tag, err := tx.Exec(ctx, `
			INSERT INTO submissions (id, wallet, skill, source, probe, submitted_at, site, unverified) VALUES ($1, $2, $3, $4, $5, $6, $7, false)
			ON CONFLICT (id) DO UPDATE SET state = 'pending', reason = '' WHERE submissions.state = 'rejected'`,
			id, wallet.String(), s.ID, source, probe, c.Now(), s.Site)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		_, err = c.Jobs.InsertTx(ctx, tx, ReviewArgs{Submission: id}, nil)
		return err
	})
	if err != nil {
		return api.Submission{}, fmt.Errorf("save submission %s: %w", id, err)
	}
	return c.Submission(ctx, wallet, id)
}

func checkPublishable(s *skill.Skill, probe map[string]string) error {
	if s.ID != s.DerivedID() {
		return fault.Invalid.Errorf("the skill's id must be %s, which follows from its requests", s.DerivedID())
	}
	if s.Writes() || s.NeedsLogin() {
		return fault.Invalid.Errorf("the market lists only reads that need no login, since it must run them")
	}
	for _, origin := range s.Origins() {
		if site, err := skill.SiteOf(origin); err != nil || site != s.Site {
			return fault.Invalid.Errorf("the skill is for %s but sends a request to %s", s.Site, origin)
		}
	}
	for _, input := range s.Inputs {
		if _, given := probe[input.Name]; input.Required && !given {
			return fault.Invalid.Errorf("the probe needs a public example of the input %q", input.Name)
		}
	}
	return nil
}

// Submission returns one of a wallet's own submissions.
func (c *Catalog) Submission(ctx context.Context, wallet sol.PublicKey, id string) (api.Submission, error) {
	s := api.Submission{ID: id}
	if err := c.DB.QueryRow(ctx, `SELECT skill, state, reason FROM submissions WHERE id = $1 AND wallet = $2`, id, wallet.String()).
		Scan(&s.Skill, &s.State, &s.Reason); err != nil {
		return s, notFound(err, "such submission of this wallet")
	}
	if s.State != api.SubmissionListed {
		return s, nil
	}
	listing, err := c.Listing(ctx, s.Skill)
	s.Listing = &listing
	return s, err
}
