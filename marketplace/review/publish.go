package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/scan"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/verify/readback"
	"github.com/wayfare-market/wayfare/x402/chain"
)

const (
	maxProbeBytes  = 500
	maxErrorProbes = 3
	// Anybody can make more wallets, so a limit for each wallet is not enough: each site's queue has one too.
	maxPendingPerWallet = 20
	maxPendingPerSite   = 200
)

// Publish accepts a skill for review. The same request again gives the same
// submission, and retries one that was rejected, withdrawn or left waiting for an hour.
func (svc *Service) Publish(ctx context.Context, wallet chain.Address, request api.PublishRequest) (api.Submission, error) {
	s, err := svc.readSubmission(ctx, wallet, request)
	if err != nil {
		return api.Submission{}, err
	}
	current, err := svc.Policy.Current(ctx)
	if err != nil {
		return api.Submission{}, err
	}
	err = pgx.BeginFunc(ctx, svc.DB, func(tx pgx.Tx) error { return svc.enqueue(ctx, tx, s, current.SubmissionsPerHour) })
	if err != nil {
		return api.Submission{}, fmt.Errorf("save submission %s: %w", s.id, err)
	}
	return svc.Submission(ctx, wallet, s.id)
}

// Vet makes the same checks as Publish, and stores nothing.
func (svc *Service) Vet(ctx context.Context, wallet chain.Address, request api.PublishRequest) error {
	_, err := svc.readSubmission(ctx, wallet, request)
	return err
}

// readSubmission parses a request, and makes every check that needs no call to the site. It runs before anything is
// stored, so a skill that is refused for holding a secret leaves no copy.
func (svc *Service) readSubmission(
	ctx context.Context, wallet chain.Address, request api.PublishRequest,
) (s submission, err error) {
	s.Wallet, s.Probe, s.Unverified = wallet.String(), map[string]string{}, request.Unverified
	if s.Skill, err = skill.Parse([]byte(request.YAML)); err != nil {
		return s, fault.Invalid.Errorf("%v", err)
	}
	if err := sites.RequireListed(ctx, svc.DB, s.Skill.Origins()...); err != nil {
		return s, err
	}
	if err := svc.readProbe(ctx, &s, request); err != nil {
		return s, err
	}
	var errs []string
	errs, s.caveats = scan.Skill(s.Skill, s.Probe)
	for _, probe := range s.ErrorProbes {
		if len(errs) == 0 {
			errs, _ = scan.Skill(s.Skill, probe)
		}
	}
	if len(errs) > 0 {
		return s, fault.Invalid.Errorf("%s", strings.Join(errs, "; "))
	}
	if request.ReadBack != nil {
		plan := readback.Plan(*request.ReadBack)
		if err := svc.checkReadBack(ctx, s.Skill, s.Probe, plan); err != nil {
			return s, err
		}
		s.Probe = plan.Join(s.Probe)
	}
	if s.target, err = svc.targetOf(ctx, s.Skill, request.Replaces); err != nil {
		return s, err
	}
	probe, err := json.Marshal(append([]map[string]string{s.Probe}, s.ErrorProbes...))
	hash := sha256.Sum256(fmt.Appendf(nil, "%s %s %s %t %s", wallet, s.Skill.Digest(), s.target, s.Unverified, probe))
	s.id = hex.EncodeToString(hash[:16])
	return s, err
}

// readProbe keeps the request's probes if the market can run the skill with them.
func (svc *Service) readProbe(ctx context.Context, s *submission, request api.PublishRequest) error {
	// A POST may turn out to be a search, which only the review can tell from the site's page. So it needs a probe as a
	// read does, unless the wallet asks for an unverified listing and gives none.
	wantsRun := !request.Unverified || len(request.Probe) > 0 || request.ReadBack != nil
	reads := !effects.MayWrite(s.Skill) || verify.MayBeSearch(s.Skill) && wantsRun
	if needsGround := !reads || s.Skill.NeedsLogin() || request.ReadBack != nil; needsGround {
		obstacle, err := svc.whyNotOnGround(ctx, s.Skill, request)
		switch {
		case err != nil:
			return err
		case !wantsRun || obstacle != "" && request.Unverified && request.ReadBack == nil:
			return nil
		case obstacle != "":
			return fault.Invalid.Errorf("the market runs a skill that writes or needs a login only on a proving ground, "+
				"and otherwise lists one only if you ask for an unverified listing: %s", obstacle)
		}
	}
	maps.Copy(s.Probe, request.Probe)
	s.ErrorProbes = request.ErrorProbes
	return checkProbes(s.Skill, s.Probe, s.ErrorProbes)
}

func checkProbes(s *skill.Skill, probe map[string]string, errorProbes []map[string]string) error {
	if len(errorProbes) > maxErrorProbes {
		return fault.Invalid.Errorf("give at most %d error probes", maxErrorProbes)
	}
	err := checkProbe(s, probe)
	for _, changes := range errorProbes {
		changed := maps.Clone(probe)
		maps.Copy(changed, changes)
		err = cmp.Or(err, checkProbe(s, changed))
	}
	return err
}

func checkProbe(s *skill.Skill, probe map[string]string) error {
	known := 0
	for _, input := range s.Inputs {
		value, given := probe[input.Name]
		if !given {
			if input.Required {
				return fault.Invalid.Errorf("the probe needs a public example of the input %q", input.Name)
			}
			continue
		}
		known++
		if len(value) > maxProbeBytes || strings.ContainsRune(value, 0) {
			return fault.Invalid.Errorf("the probe's %s must be text of up to %d bytes", input.Name, maxProbeBytes)
		}
		if err := input.Check(readback.Example(value)); err != nil {
			return fault.Invalid.Errorf("the probe's %v", err)
		}
	}
	if known < len(probe) {
		return fault.Invalid.Errorf("the probe names %.200q, and not all of them are inputs of the skill",
			slices.Sorted(maps.Keys(probe)))
	}
	return nil
}

// targetOf returns the id that s asks for. A new skill always gets the id that its requests derive. Only a later
// version of a listed skill may have another.
func (svc *Service) targetOf(ctx context.Context, s *skill.Skill, replaces string) (string, error) {
	if replaces == "" {
		if replaces = s.ID; replaces == identity.Derive(s) {
			return replaces, nil
		}
	}
	var listed bool
	if skill.ValidID(replaces) {
		if err := svc.DB.QueryRow(ctx, `SELECT EXISTS (SELECT FROM skills WHERE id = $1 AND site = $2)`,
			replaces, s.Site).Scan(&listed); err != nil {
			return "", fmt.Errorf("look for %s: %w", replaces, err)
		}
	}
	if !listed && replaces == s.ID {
		// No listed skill has this id, and it is not the derived one. That is no error: the skill's author need not
		// know how ids are derived, and an earlier release derived them in another way.
		s.ID = identity.Derive(s)
		return s.ID, nil
	}
	if !listed {
		return "", fault.Invalid.Errorf("%s has no skill %.120q to replace", s.Site, replaces)
	}
	return replaces, nil
}

func (svc *Service) enqueue(ctx context.Context, tx pgx.Tx, s submission, perHour int) error {
	// A wallet's submissions are stored one at a time, so that concurrent requests cannot slip past the limits below.
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('publish ' || $1, 0))`, s.Wallet); err != nil {
		return err
	}
	var purged bool
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM submissions WHERE id = $1 AND purged)`,
		s.id).Scan(&purged); err != nil {
		return err
	}
	if purged {
		return fault.Conflict.Errorf("this very submission was purged; take out what should not be public, and publish again")
	}
	source, err := s.Skill.Marshal()
	if err != nil {
		return err
	}
	if err := catalog.AddSite(ctx, tx, s.Skill.Site); err != nil {
		return err
	}
	now := svc.Now()
	hourAgo := now.Add(-time.Hour)
	tag, err := tx.Exec(ctx, `
		INSERT INTO submissions (id, wallet, site, target, skill, source, probe, unverified, caveats, submitted_at, error_probes)
		VALUES ($1, $2, $3, $4, $4, $5, $6, $7, coalesce($8::text[], '{}'), $9, $11)
		ON CONFLICT (id) DO UPDATE SET state = 'pending', reason = '', caveats = excluded.caveats, submitted_at = $9,
			attempts = CASE WHEN submissions.submitted_at > $10 THEN submissions.attempts + 1 ELSE 1 END
		WHERE submissions.state IN ('rejected', 'withdrawn')
			OR submissions.state = 'pending' AND submissions.submitted_at <= $10`,
		s.id, s.Wallet, s.Skill.Site, s.target, source, s.Probe, s.Unverified, s.caveats, now, hourAgo,
		append([]map[string]string{}, s.ErrorProbes...))
	if err != nil || tag.RowsAffected() == 0 {
		return err
	}
	var recent, own, onSite int
	if err := tx.QueryRow(ctx, `
		SELECT (SELECT sum(attempts) FROM submissions WHERE wallet = $1 AND submitted_at > $3),
			(SELECT count(*) FROM submissions WHERE wallet = $1 AND state = 'pending'),
			(SELECT count(*) FROM submissions WHERE site = $2 AND state = 'pending')`,
		s.Wallet, s.Skill.Site, hourAgo).Scan(&recent, &own, &onSite); err != nil {
		return err
	}
	switch {
	case recent > perHour:
		return fault.RateLimited.Errorf("a wallet may publish %d times an hour", perHour)
	case own > maxPendingPerWallet:
		return fault.RateLimited.Errorf(
			"%d of this wallet's submissions are waiting for review; publish again when they are done", maxPendingPerWallet)
	case onSite > maxPendingPerSite:
		return fault.RateLimited.Errorf("%d submissions for %s are waiting for review; publish again later",
			maxPendingPerSite, s.Skill.Site)
	}
	_, err = svc.Jobs.InsertTx(ctx, tx, Args{Submission: s.id}, nil)
	return err
}
