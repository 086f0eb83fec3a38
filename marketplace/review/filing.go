package review

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/review/judge"
)

// A numbered is a Commit that waits for its version's number.
type numbered func(number int) catalog.Commit

// planFiling files an accepted version under its product. The decision then says why not, if its fingerprint is refused.
func (r *Reviewer) planFiling(ctx context.Context, s submission, d judge.Decision) (judge.Decision, numbered, error) {
	if d.Rejected || d.Version == nil {
		return d, nil, nil
	}
	filing, err := r.Products.Plan(ctx, d.Version, s.Wallet)
	if err != nil {
		return d, nil, err
	}
	if filing.Rejection != "" {
		return judge.Decision{Skill: d.Skill, Rejected: true, Reason: filing.Rejection}, nil, nil
	}
	d.Version, d.Reason = filing.Skill, strings.TrimSpace(d.Reason+" "+filing.Refusal)
	return d, func(number int) catalog.Commit {
		return func(ctx context.Context, tx pgx.Tx) error {
			return r.Products.Save(ctx, tx, filing, number, d.Pass != nil)
		}
	}, nil
}
