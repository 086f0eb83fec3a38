package trust

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// maxReportsCounted is how many of the latest reports count towards reliability. It bounds the cost of taking a new
// one.
const maxReportsCounted = 500

// Feedback takes a buyer's report. It moves the reliability, and may bring the next check forward. It never changes a
// state. A report from another installation does neither, and is kept under the product's version there.
func (s *Service) Feedback(
	ctx context.Context, wallet chain.Address, id string, report api.Feedback,
) (api.FeedbackReceipt, error) {
	var receipt api.FeedbackReceipt
	if report.Worked == nil {
		return receipt, fault.Invalid.Errorf(`say whether the skill worked, as {"worked": true} or {"worked": false}`)
	}
	if report.ProductVersion != "" && (!report.Elsewhere || !skill.IsProductVersion(report.ProductVersion)) {
		return receipt, fault.Invalid.Errorf(`product_version is a version such as 1.22.0, and goes with "elsewhere": true`)
	}
	used, err := s.bought(ctx, wallet, id)
	if err != nil {
		return receipt, err
	}
	if report.Digest != "" && report.Digest != used.digest && report.Digest != used.plainDigest {
		receipt.Reason = "it is about another version than the current one, which this wallet can fetch for nothing"
	} else if receipt.Counted, err = s.count(ctx, wallet, id, used, report); err != nil {
		return receipt, err
	} else if !receipt.Counted {
		receipt.Reason = "this wallet has already reported on the skill's route today (UTC)"
	}
	if err := s.DB.QueryRow(ctx, `SELECT reliability, due_at FROM skills WHERE id = $1`, id).
		Scan(&receipt.Reliability, &receipt.NextCheckAt); err != nil {
		return receipt, fmt.Errorf("read the health of %s: %w", id, err)
	}
	return receipt, nil
}

// A purchase is the current version of a skill that a wallet bought.
type purchase struct {
	version int
	digest  string
	// plainDigest is that of the version without its fingerprint, as catalog.SourceFor may have delivered it.
	plainDigest string
	// route is the hash of the route that gives the skill's outcome.
	route []byte
}

func (s *Service) bought(ctx context.Context, wallet chain.Address, id string) (p purchase, err error) {
	var source []byte
	var state api.SkillState
	var bought bool
	err = s.DB.QueryRow(ctx, `
		SELECT version, skills.digest, source, skills.state,
			EXISTS (SELECT FROM sales WHERE sales.skill = $1 AND buyer = $2 AND NOT repaid)
		FROM skills JOIN versions ON (skill, number) = (id, version) WHERE id = $1`, id, wallet.String()).
		Scan(&p.version, &p.digest, &source, &state, &bought)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return p, listing.NotFound(id)
	case err != nil:
		return p, fmt.Errorf("read %s: %w", id, err)
	case !bought:
		return p, fault.Forbidden.Errorf("only a wallet that bought %s can give feedback on it", id)
	case state.Removed():
		return p, fault.Conflict.Errorf("%s takes no feedback: its state is %s", id, state)
	}
	parsed, err := skill.Parse(source)
	if err != nil {
		return p, fmt.Errorf("read %s: %w", id, err)
	}
	p.route, p.plainDigest = catalog.OutcomeRouteHash(parsed), parsed.WithoutProduct().Digest()
	return p, nil
}

var errRepeated = errors.New("the feedback is a repeat")

// count stores a report, unless the wallet has already reported on the route today. It reports whether it did.
func (s *Service) count(ctx context.Context, wallet chain.Address, id string, used purchase, report api.Feedback) (bool, error) {
	var productVersion *string
	if report.Elsewhere {
		productVersion = &report.ProductVersion
	}
	err := s.edit(ctx, id, func(e *edit) error {
		tag, err := e.tx.Exec(ctx, `
			INSERT INTO feedback (wallet, route, day, skill, version, worked, given_at, product_version)
			VALUES ($1, (SELECT id FROM routes WHERE hash = $2), ($6::timestamptz AT TIME ZONE 'UTC')::date, $3, $4, $5, $6, $7)
			ON CONFLICT DO NOTHING`, wallet.String(), used.route, id, used.version, report.Worked, e.now, productVersion)
		switch {
		case err != nil:
			return fmt.Errorf("save feedback on %s: %w", id, err)
		case tag.RowsAffected() == 0:
			return errRepeated
		case *report.Worked, report.Elsewhere:
			return nil
		}
		return e.bringCheckForward(ctx)
	})
	if errors.Is(err, errRepeated) {
		return false, nil
	}
	return err == nil, err
}

// bringCheckForward moves the next check to the earliest time that the policy allows. A skill that is already failing
// keeps its schedule. Otherwise buyers could crowd five checks into one afternoon's outage, and so disable it.
func (e *edit) bringCheckForward(ctx context.Context) error {
	if e.DueAt == nil || e.Failing > 0 {
		return nil
	}
	var soonest time.Time
	if err := e.tx.QueryRow(ctx, `SELECT greatest(greatest(max(checked_at), $2) + $3, $4) FROM checks WHERE skill = $1`,
		e.ID, e.VerifiedAt, e.policy.Trust.RecheckAfter(), e.now).Scan(&soonest); err != nil {
		return fmt.Errorf("read the last check of %s: %w", e.ID, err)
	}
	if soonest.Before(*e.DueAt) {
		e.DueAt = &soonest
	}
	return nil
}

// opinion sums up the latest reports on the current version. Each wallet has the same weight, however many reports it
// made.
func (e *edit) opinion(ctx context.Context) (o opinion, err error) {
	if err := e.tx.QueryRow(ctx, `
		WITH latest AS (
			SELECT wallet, worked FROM feedback WHERE skill = $1 AND version = $2 AND product_version IS NULL
			ORDER BY given_at DESC LIMIT $3)
		SELECT count(*), coalesce(avg(share), 0)
		FROM (SELECT avg(worked::integer::float8) AS share FROM latest GROUP BY wallet) voices`,
		e.ID, e.Version, maxReportsCounted).Scan(&o.wallets, &o.worked); err != nil {
		return o, fmt.Errorf("read the feedback on %s: %w", e.ID, err)
	}
	return o, nil
}

// An opinion is what buyers have lately said of a version.
type opinion struct {
	wallets int
	// worked is the mean, over wallets, of the share of their reports that were good.
	worked float64
}

// halfWeightWallets is the number of reporting wallets at which feedback has half of its greatest weight.
const halfWeightWallets = 5

// blend returns a skill's reliability: the market's own measure, moved towards the buyers' opinion (§6).
func (o opinion) blend(measured float64, rules policy.Trust) float64 {
	weight := rules.FeedbackWeight * float64(o.wallets) / float64(o.wallets+halfWeightWallets)
	return measured + weight*(o.worked-measured)
}
