package checkout

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/x402/gate"
)

// Quote is an order's price, with the network charge of paying it by transfer.
func (c *Checkout) Quote(ctx context.Context, order Order) (gate.Price, error) {
	price, err := order.Price(ctx)
	if err != nil {
		return price, err
	}
	charges, err := c.Payments.gas.Charges(ctx)
	if err != nil || charges.Payment() == 0 {
		return price, err
	}
	price.Charge = gate.NetworkCharge{Amount: charges.Payment(), MaxFee: charges.Fees.Payment}
	if price.ChargeIncluded && price.Amount <= price.Charge.Amount {
		return price, fault.Invalid.Errorf("the amount must be more than its network charge of %s", price.Charge.Amount)
	}
	return price, nil
}

// TransfersLimited reports whether the daily bound on failed payments turns away the wallets that have no record.
func (c *Checkout) TransfersLimited(ctx context.Context) (bool, error) {
	charges, err := c.Payments.gas.Charges(ctx)
	if err != nil {
		return false, err
	}
	failed, _, err := c.Payments.atRisk(ctx, c.db)
	return !charges.AdmitsAnybody(charges.Payment(), failed), err
}

// unlockedClaims is more than the claims that all replicas can be making at once, as each holds a database connection.
// While the daily bound has room for that many, claims need not take turns.
const unlockedClaims = 256

// admit refuses to risk p's fee if the daily bound on failed payments has no room for it. The claim must be saved in tx.
// A payment's charge stands for its fee, which is a little less.
func (s *Store) admit(ctx context.Context, tx pgx.Tx, charges gas.Charges, p gate.Payment) error {
	failed, undecided, err := s.atRisk(ctx, tx)
	if err != nil || charges.AdmitsAnybody(p.Charge, failed+undecided+unlockedClaims*p.Charge) {
		return err
	}
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('wayfare claims'))`); err != nil {
		return fmt.Errorf("wait for other claims: %w", err)
	}
	if failed, undecided, err = s.atRisk(ctx, tx); err != nil {
		return err
	}
	var decided gas.Record
	var ownUndecided usdc.Amount
	var known bool
	if err := tx.QueryRow(ctx, `
		SELECT coalesce(sum(charge) FILTER (WHERE signature IS NOT NULL), 0),
			coalesce(sum(charge) FILTER (WHERE failure = 'transaction_failed'), 0),
			coalesce(sum(charge) FILTER (WHERE state = 'claimed'), 0),
			EXISTS (SELECT FROM payments WHERE id = $3)
		FROM payments WHERE payer = $1 AND charge > 0 AND claimed_at > $2`,
		p.Payer.String(), s.now().Add(-gas.RecordWindow), p.ID).
		Scan(&decided.Paid, &decided.Unpaid, &ownUndecided, &known); err != nil {
		return fmt.Errorf("read the record of %s: %w", p.Payer, err)
	}
	switch {
	case known:
		// A duplicate of this request has claimed it, so its payer must not be told that nothing was charged.
		return gate.ErrAlreadyClaimed
	case charges.Admits(p.Charge, failed+undecided, gas.Record{Paid: decided.Paid, Unpaid: decided.Unpaid + ownUndecided}):
		return nil
	case charges.Admits(p.Charge, failed, decided):
		// Only payments that are under way are in its way, and they will probably succeed.
		return gate.ErrBusy
	default:
		return gate.ErrTransfersLimited
	}
}

// atRisk adds up the charges of the payments that failed on the chain in the last day, and of those that still may.
func (s *Store) atRisk(ctx context.Context, db ledger.Querier) (failed, undecided usdc.Amount, _ error) {
	if err := db.QueryRow(ctx, `
		SELECT coalesce(sum(charge) FILTER (WHERE state = 'failed'), 0), coalesce(sum(charge) FILTER (WHERE state = 'claimed'), 0)
		FROM payments WHERE (state = 'claimed' OR failure = 'transaction_failed') AND claimed_at > $1`,
		s.now().Add(-gas.LossWindow)).Scan(&failed, &undecided); err != nil {
		return 0, 0, fmt.Errorf("add up failed payments: %w", err)
	}
	return failed, undecided, nil
}
