// Package sites keeps what the owners of sites ask of agents (§5.3). A wallet has
// a say, and is paid, only while its proof stands, and it displaces another only after a wait.
package sites

import (
	"context"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/verify"
)

// A Service takes claims, and answers for their terms.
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

// Both are SQL for a row of skills. They are read from the claims each time, so no listing can miss a change.
const (
	// SkillFee is the fee for one run.
	SkillFee = `coalesce((SELECT coalesce((skill_fees ->> skills.id)::bigint, fee) FROM ruling_claim(skills.site, skills.origin) claim WHERE claim.state = 'proven'), 0)`
	// SkillDelisted spares nearly every row the look at its claim.
	SkillDelisted = `(skills.site IN (SELECT site FROM site_claims WHERE delisted) AND EXISTS (SELECT FROM ruling_claim(skills.site, skills.origin) WHERE delisted))`
)
