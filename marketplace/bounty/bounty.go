// Package bounty pays one wallet, the worker, to learn a skill for another, the requester. Validators decide disputes
// between them, and admins decide what validators cannot. See Roles for what each can do.
//
// A bounty's fee leaves escrow in one ledger entry, when the bounty closes. A site has one lease at a time. Every
// change locks the bounty's row, and first applies any timeout that has passed, so an outcome never depends on how late
// a job runs.
package bounty

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// The kinds of the ledger entries that this package makes.
const (
	Posts      = "bounty"
	Rejections = "rejection"
	Payments   = "bounty-payment"
	Refunds    = "bounty-refund"
	Stakes     = "stake"
	Unstakes   = "unstake"
	Slashes    = "slash"
)

// A bounty is a row of the table bounties. The embedded SiteLeased and Skill are worked out when it is read, and never
// saved.
type bounty struct {
	api.Bounty
	requester      chain.Address
	hidden         []map[string]string
	hiddenExpected []string
	trials         []api.Trial
	lease          int
	source         []byte
	purgedDigest   string
	route          string
	example        int
	deliveredAt    *time.Time
	rejected       bool
	// unanswered is set if the delivery went to the validators because the requester stayed silent.
	unanswered bool
	closedAt   *time.Time
}

// fitColumn is SQL for a delivery's fit. An earlier release stored none, so a delivery that it checked counts as
// unproven.
const fitColumn = `CASE WHEN fit = '' AND state IN ('delivered', 'disputed', 'referred') THEN 'unproven' ELSE fit END`

const publicColumns = `id, site, url, intent, examples, expected, 'wayfare/v' || bounties.format, ` + fitColumn + `,
	fee, rejection_fee, state, posted_at, deadline, due_at, worker,
	EXISTS (SELECT FROM bounties other WHERE other.site = bounties.site AND other.state IN ('leased', 'checking')),
	coalesce((SELECT skill FROM submissions WHERE submissions.id = submission AND submissions.state = 'listed'), '')`

func publicFields(b *api.Bounty) []any {
	return []any{
		&b.ID, &b.Site, &b.URL, &b.Intent, &b.Examples, &b.Expected, &b.Format, &b.Fit,
		&b.Fee, &b.RejectionFee, &b.State, &b.PostedAt, &b.Deadline, &b.DueAt, &b.Worker, &b.SiteLeased, &b.Skill,
	}
}

var errNoBounty = fault.NotFound.Errorf("there is no bounty with this id")

// read returns a bounty. locking is an SQL locking clause, or empty.
func read(ctx context.Context, db ledger.Querier, id, locking string) (b bounty, err error) {
	var requester string
	err = db.QueryRow(ctx, `
		SELECT `+publicColumns+`, requester, hidden, hidden_expected, lease, source, purged_digest, route, example, trials,
			delivered_at, rejected, unanswered, closed_at
		FROM bounties WHERE id = $1 `+locking, id).
		Scan(append(publicFields(&b.Bounty), &requester, &b.hidden, &b.hiddenExpected, &b.lease, &b.source,
			&b.purgedDigest, &b.route, &b.example, &b.trials, &b.deliveredAt, &b.rejected, &b.unanswered, &b.closedAt)...)
	if errors.Is(err, pgx.ErrNoRows) {
		return b, errNoBounty
	}
	if err != nil {
		return b, fmt.Errorf("read bounty %s: %w", id, err)
	}
	b.requester, err = chain.ParseAddress(requester)
	return b, err
}

func (b bounty) requireRequester(wallet chain.Address) error {
	if wallet != b.requester {
		return fault.Forbidden.Errorf("only the wallet that posted the bounty can do this")
	}
	return nil
}

func (b bounty) wasDisputed() bool { return b.rejected || b.unanswered }

// wrongState refuses an action that the bounty's state does not allow. rule says when it is allowed.
func (b bounty) wrongState(rule string) error {
	return fault.Conflict.Errorf("%s, and this bounty is %s", rule, b.State)
}

func (b bounty) delivery() api.PublishRequest {
	return api.PublishRequest{YAML: string(b.source), Probe: b.Examples[b.example]}
}

// deliveredFormat returns the N of the wayfare/vN that the delivery needs.
func (b bounty) deliveredFormat() int {
	s, err := skill.Parse(b.source)
	if err != nil {
		// deliveredSource reports this to whoever asks for the delivery.
		return 1
	}
	return skill.FormatNumber(s.Format)
}

func (b bounty) deliveredSource() (api.Source, error) {
	if b.purgedDigest != "" {
		return api.Source{Digest: b.purgedDigest}, nil
	}
	s, err := skill.Parse(b.source)
	if err != nil {
		return api.Source{}, fmt.Errorf("read the delivery of bounty %s: %w", b.ID, err)
	}
	return api.Source{ID: s.ID, Digest: s.Digest(), YAML: string(b.source)}, nil
}
