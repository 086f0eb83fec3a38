// Package sites keeps the terms that site owners set for agents: fees and delisting (§5.3). An owner claims a site by
// publishing a proof that names a wallet. That wallet can set terms, and is paid, only while the proof can be found. A
// wallet replaces another only after a waiting period.
package sites

import (
	"context"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/verify"
)

// A Service verifies owners' claims, and serves their terms.
type Service struct {
	DB     *pgxpool.Pool
	Policy policy.Source
	// MarketURL is what a proof must name, so that one made for another market is no good here.
	MarketURL string
	// ProbeKey is the public key by which the market signs its requests to sites.
	ProbeKey  string
	LookupTXT func(ctx context.Context, name string) ([]string, error)
	// Transport must refuse private addresses.
	Transport http.RoundTripper
	Pacer     verify.Pacer
	Now       func() time.Time
}

// These are SQL expressions on a row of skills. They read the claims at each query, and nothing is copied into
// listings, so no listing can miss a change of terms.
const (
	// SkillFee is the fee for one run.
	SkillFee = `coalesce((SELECT coalesce((skill_fees ->> skills.id)::bigint, fee)
		FROM ruling_claim(skills.site, skills.origin) claim WHERE claim.state = 'proven'), 0)`
	// HomeDelisted is whether the owner of the skill's own site has delisted it. Its first half is a cheap test that spares
	// nearly every row the call of ruling_claim.
	HomeDelisted = `(skills.site IN (SELECT site FROM site_claims WHERE delisted)
		AND EXISTS (SELECT FROM ruling_claim(skills.site, skills.origin) WHERE delisted))`
	// SkillDelisted is whether that takes the skill out of the market. An owner speaks for one installation, so a skill
	// that passes on another vouched ground of its product stays on sale for the other hosts.
	SkillDelisted = `(` + HomeDelisted + ` AND NOT ` + PassesElsewhere + `)`
	// PassesElsewhere is whether the skill passed its latest check on another ground, which is still vouched for.
	PassesElsewhere = `EXISTS (SELECT FROM installation_checks other JOIN grounds ground USING (origin)
		WHERE (other.skill, other.version) = (skills.id, skills.version) AND other.origin <> skills.origin
			AND other.passed AND ground.vouched
			AND NOT EXISTS (SELECT FROM ruling_claim(ground.site, ground.origin) WHERE delisted))`
)
