package bounty

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/verify"
	"github.com/wayfare-market/wayfare/x402/gate"
)

const (
	hiddenInputs = 2
	// A requester can cancel and get its fee back, so only this limit keeps a wallet from filling the board.
	maxOpenPerWallet = 100
	day              = 24 * 60 * 60
)

// Vet makes the checks on a request that need no call to the site, so that a bad one is refused before it is paid for.
func (r *Requesters) Vet(ctx context.Context, request api.BountyRequest) error {
	_, _, err := r.vet(ctx, request)
	return err
}

func (r *Requesters) vet(ctx context.Context, request api.BountyRequest) (page *skill.Skill, rules policy.Bounties, err error) {
	current, err := r.store.policy.Current(ctx)
	switch rules = current.Bounties; {
	case err != nil:
		return page, rules, err
	case request.Fee < rules.LowestFee || request.Fee > rules.HighestFee:
		return page, rules, fault.Invalid.Errorf("a bounty's fee is from %s to %s, not %s",
			rules.LowestFee, rules.HighestFee, request.Fee)
	case request.OpenSeconds < 0 || request.OpenSeconds > 30*day:
		return page, rules, fault.Invalid.Errorf("a bounty is open for up to 30 days")
	}
	if page, err = firstPage(request); err != nil {
		return page, rules, err
	}
	return page, rules, sites.RequireListed(ctx, r.store.db, page.Origins()...)
}

// Post returns the sale that puts the fee in escrow and opens the bounty. It first fetches the bounty's page as a
// guest, to see that the site admits agents.
func (r *Requesters) Post(
	ctx context.Context, purchase gate.Purchase, request api.BountyRequest,
) (api.Bounty, sales.Sale, error) {
	page, rules, err := r.vet(ctx, request)
	if err == nil {
		err = r.requireUnderOpenLimit(ctx, purchase)
	}
	if err == nil {
		err = requireOpenSite(r.prober.Probe(ctx, page, nil))
	}
	if err != nil {
		return api.Bounty{}, sales.Sale{}, err
	}
	dummies, expected := shuffled(request)
	hiddenExpected := expected[:min(len(expected), hiddenInputs)]
	now := r.store.now()
	deadline := now.Add(time.Duration(cmp.Or(request.OpenSeconds, day)) * time.Second)
	format := max(request.Reads, 1)
	b := api.Bounty{
		ID: purchase.ID, Site: page.Site, URL: request.URL, Intent: page.Description, Format: skill.FormatName(format),
		Examples: dummies[hiddenInputs:], Expected: expected[len(hiddenExpected):],
		Fee: purchase.Amount, RejectionFee: max(purchase.Amount.Portion(rules.RejectionBPS, 10_000), 1),
		State: api.BountyOpen, PostedAt: now, Deadline: deadline, DueAt: &deadline,
	}
	return b, sales.Sale{
		Kind: Posts, Shares: []sales.Share{{To: accounts.Escrow.Of(purchase.Payer), Amount: b.Fee}},
		Record: func(ctx context.Context, tx pgx.Tx) error {
			_, err := tx.Exec(ctx, `
				WITH posted AS (
					INSERT INTO bounties (id, requester, site, url, intent, examples, hidden, fee, rejection_fee, posted_at,
						state, deadline, due_at, expected, hidden_expected, format)
					VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 'open', $11, $11, $12, $13, $14))
				INSERT INTO bounty_events (bounty, at, state, worker, note)
				VALUES ($1, $10, 'open', '', 'The fee is in escrow.')`,
				b.ID, purchase.Payer.String(), b.Site, b.URL, b.Intent, b.Examples, dummies[:hiddenInputs],
				b.Fee, b.RejectionFee, now, deadline, b.Expected, hiddenExpected, format)
			return err
		},
	}, nil
}

// shuffled returns the dummies in a random order, and any expected texts in the same one.
func shuffled(request api.BountyRequest) (dummies []map[string]string, expected []string) {
	expected = []string{}
	for _, i := range rand.Perm(len(request.Dummies)) {
		if dummies = append(dummies, request.Dummies[i]); len(request.Expected) > 0 {
			expected = append(expected, request.Expected[i])
		}
	}
	return dummies, expected
}

func (r *Requesters) requireUnderOpenLimit(ctx context.Context, purchase gate.Purchase) error {
	var open int
	if err := r.store.db.QueryRow(ctx, `SELECT count(*) FROM bounties WHERE requester = $1 AND state = 'open'`,
		purchase.Payer.String()).Scan(&open); err != nil {
		return fmt.Errorf("count a wallet's bounties: %w", err)
	}
	if open >= maxOpenPerWallet {
		return fault.RateLimited.Errorf("this wallet has %d open bounties; cancel one, or wait for a worker", open)
	}
	return nil
}

// requireOpenSite refuses a site that does not want agents, needs a login or does not answer. It lets any other failure
// through, since the page may just need a browser to draw it.
func requireOpenSite(v verify.Verdict) error {
	switch v.Code {
	case replay.CodeLoginRequired, replay.CodeUnauthorized:
		return fault.Forbidden.Errorf("the page asks for a login, and no stranger learns a site behind one")
	case verify.CodeRobots:
		return fault.Forbidden.Errorf("the site's robots.txt forbids this page to agents")
	case verify.CodeDelisted, verify.CodePrivateAddress, replay.CodeChallenge, replay.CodeForbidden, replay.CodePaymentRequired:
		return fault.Forbidden.Errorf("a bounty is no way around a site that turns agents away: %s", v.Reason)
	case verify.CodeBusy, replay.CodeRateLimited:
		return fault.RateLimited.Errorf("the site cannot be asked just now; try again later")
	case replay.CodeUnreachable, replay.CodeTimeout, replay.CodeServerError, replay.CodeCancelled:
		return fault.Conflict.Errorf("the site did not answer: %s", v.Reason)
	default:
		return nil
	}
}
