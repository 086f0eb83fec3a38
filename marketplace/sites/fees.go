package sites

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// formerFeeLasts is how long after a fee was raised an agent can still pay the old fee, for a run that it made before.
const formerFeeLasts = 30 * 24 * time.Hour

var runName = regexp.MustCompile(`^[A-Za-z0-9_-]{16,64}$`)

// A Debt is the fee that an agent owes a site's owner for one run.
type Debt struct {
	Payer, Payee      chain.Address
	Run, Skill, Scope string
	Amount            usdc.Amount
}

// Debt returns what is due for a run: the fee at the time of the run or today's, whichever is lower. Nothing is due to
// a wallet whose proof has lapsed. A delisting changes nothing, since the run has already been made.
func (s *Service) Debt(ctx context.Context, request api.SiteFeeRequest) (Debt, error) {
	payer, badPayer := chain.ParseAddress(request.Payer)
	payee, badPayee := chain.ParseAddress(request.Payee)
	d := Debt{Payer: payer, Payee: payee, Run: request.Run, Skill: request.Skill}
	switch {
	case badPayer != nil || badPayee != nil:
		return d, fault.Invalid.Errorf("payer and payee must be the addresses of wallets")
	case !runName.MatchString(request.Run):
		return d, fault.Invalid.Errorf("run must be 16 to 64 letters, digits, hyphens or underscores")
	case !skill.ValidID(request.Skill):
		return d, fault.Invalid.Errorf("%.120q is not a skill's id", request.Skill)
	case request.Fee <= 0:
		return d, fault.Invalid.Errorf("fee must be above 0, in micro-USDC")
	}
	terms, err := s.Terms(ctx, request.Origin)
	if err != nil {
		return d, err
	}
	// A former fee is one that the owner has replaced lately. An origin's own fee counts as one too, once the same
	// wallet has proven the whole domain and that claim's fee has taken over.
	var paid, former bool
	if err := s.DB.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM site_fees WHERE payer = $1 AND run = $2),
			EXISTS (SELECT FROM former_fees WHERE scope = $3 AND skill IN ('', $4) AND fee = $5 AND ended_at > $6)
			OR EXISTS (SELECT FROM site_claims WHERE scope = $7 AND scope <> $3 AND wallet = $8
				AND coalesce((skill_fees ->> $4)::bigint, fee) = $5)`,
		d.Payer.String(), d.Run, terms.Scope, d.Skill, request.Fee, s.Now().Add(-formerFeeLasts),
		terms.Origin, d.Payee.String()).Scan(&paid, &former); err != nil {
		return d, fmt.Errorf("look for the fee of run %s: %w", d.Run, err)
	}
	listed := terms.FeeOf(d.Skill)
	switch {
	case paid:
		return d, fault.AlreadyPaid.Errorf("this wallet has paid for run %s", d.Run)
	case terms.Wallet != d.Payee.String():
		return d, fault.NotOwed.Errorf("%s is not the proven wallet of %s", d.Payee, terms.Origin)
	case listed == 0:
		return d, fault.NotOwed.Errorf("%s asks no fee for %s", terms.Origin, d.Skill)
	case request.Fee < listed && !former:
		return d, fault.NotOwed.Errorf("the fee of %s is %s, and has not lately been %s", terms.Origin, listed, request.Fee)
	}
	d.Scope, d.Amount = terms.Scope, min(request.Fee, listed)
	return d, nil
}

// retireFee notes a fee that is being replaced, and deletes the former fees that are too old to be paid.
func (s *Service) retireFee(ctx context.Context, tx pgx.Tx, of scope, skillID string, fee usdc.Amount) error {
	now := s.Now()
	batch := &pgx.Batch{}
	batch.Queue(`DELETE FROM former_fees WHERE scope = $1 AND ended_at <= $2`, of.name, now.Add(-formerFeeLasts))
	batch.Queue(`INSERT INTO former_fees VALUES ($1, $2, $3, $4) ON CONFLICT (scope, skill, fee) DO UPDATE SET ended_at = $4`,
		of.name, skillID, fee, now)
	return tx.SendBatch(ctx, batch).Close()
}

// PaidFee returns what payer paid for a run.
func (s *Service) PaidFee(ctx context.Context, payer chain.Address, run string) (api.PaidSiteFee, error) {
	rows, _ := s.DB.Query(ctx, `SELECT run, skill, payee, amount, paid_at FROM site_fees WHERE payer = $1 AND run = $2`,
		payer.String(), run)
	paid, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[api.PaidSiteFee])
	if errors.Is(err, pgx.ErrNoRows) {
		return paid, fault.NotFound.Errorf("this wallet has not paid for a run %.64q", run)
	}
	if err != nil {
		return paid, fmt.Errorf("read the fee of run %s: %w", run, err)
	}
	return paid, nil
}
