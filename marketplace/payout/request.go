package payout

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// pauseAfterReturn is how long a wallet gets no automatic payout after it could not receive one.
const pauseAfterReturn = 24 * time.Hour

type request struct {
	id     string
	wallet chain.Address
	amount usdc.Amount
	charge usdc.Amount
	// maxCharge, if set, is the most that the payee pays in all, with the opening of its account.
	maxCharge *usdc.Amount
	// draw returns the postings that move amount from its source into the account of payouts in flight.
	draw func(pgx.Tx) ([]ledger.Posting, error)
}

// Withdraw sends funds to the wallet that signed for them, earnings first. The
// same signature always gives the same payout.
func (s *Service) Withdraw(ctx context.Context, signer auth.Signer, asked api.Withdrawal) (api.Payout, error) {
	charges, err := s.Gas.Charges(ctx)
	if err != nil {
		return api.Payout{}, err
	}
	amount := asked.Amount
	r := request{
		id: signer.RequestID, wallet: signer.Wallet, amount: amount, charge: charges.Payout(amount), maxCharge: asked.MaxCharge,
	}
	r.draw = func(tx pgx.Tx) ([]ledger.Posting, error) {
		if err := signer.CheckExpiry(s.Now()); err != nil {
			return nil, err
		}
		funds, err := accounts.FundsOf(ctx, tx, r.wallet)
		if err == nil && funds.Total() < amount {
			err = fault.InsufficientFunds.Errorf("the wallet has %s to withdraw, not %s", funds.Total(), amount)
		}
		return funds.Draw(r.wallet, amount, accounts.PayoutsInFlight), err
	}
	return s.request(ctx, r)
}

// TakeRevenue pays the operator. The same name always gives the same payout.
func (s *Service) TakeRevenue(
	ctx context.Context, name string, to chain.Address, amount usdc.Amount, by adminlog.By,
) (api.Payout, error) {
	id := "revenue-" + name
	return s.request(ctx, request{id: id, wallet: to, amount: amount, draw: func(tx pgx.Tx) ([]ledger.Posting, error) {
		logged := adminlog.Entry{Actor: by.Actor, Action: "take revenue", Subject: id, Reason: by.Reason, At: s.Now()}
		if err := adminlog.Append(ctx, tx, logged); err != nil {
			return nil, err
		}
		postings := []ledger.Posting{{From: accounts.Drawings, To: accounts.PayoutsInFlight, Amount: amount}}
		return postings, sales.RequireRevenue(ctx, tx, amount)
	}})
}

// RequestEarnings starts a payout for each wallet whose earnings are so large that the charges are a small share of them.
func (s *Service) RequestEarnings(ctx context.Context) error {
	charges, err := s.Gas.Charges(ctx)
	if err != nil {
		return err
	}
	due, err := ledger.Liabilities(ctx, s.DB, ledger.Account(accounts.Earnings), charges.PayoutFrom(0))
	if err != nil || len(due) == 0 {
		return err
	}
	opening, err := s.Gas.OpeningCharge(ctx)
	if err != nil {
		return err
	}
	rows, _ := s.DB.Query(ctx, `SELECT DISTINCT wallet FROM payouts WHERE returned_at > $1`, s.Now().Add(-pauseAfterReturn))
	paused, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return fmt.Errorf("list returned payouts: %w", err)
	}
	largest, err := s.largestPayout(ctx)
	if err != nil {
		return err
	}
	var tooSmallToOpen []chain.Address
	for _, earnings := range due {
		if wallet, ok := accounts.WalletOf(earnings.Account); ok && earnings.Amount < charges.PayoutFrom(opening) {
			tooSmallToOpen = append(tooSmallToOpen, wallet)
		}
	}
	waiting, err := s.withoutAccounts(ctx, tooSmallToOpen)
	for _, earnings := range due {
		// What is above the limit for one payout goes out in later rounds.
		earnings.Amount = min(earnings.Amount, largest)
		wallet, ok := accounts.WalletOf(earnings.Account)
		if !ok {
			err = errors.Join(err, fmt.Errorf("%s is no wallet's account", earnings.Account))
		}
		if !ok || waiting[wallet] || slices.Contains(paused, wallet.String()) {
			continue
		}
		draw := func(pgx.Tx) ([]ledger.Posting, error) {
			return []ledger.Posting{{From: earnings.Account, To: accounts.PayoutsInFlight, Amount: earnings.Amount}}, nil
		}
		_, failure := s.request(ctx, request{
			id: rand.Text(), wallet: wallet, amount: earnings.Amount, draw: draw,
			charge: charges.Payout(earnings.Amount), maxCharge: new(charges.MostForAutomatic(earnings.Amount)),
		})
		// A refusal means that the wallet has spent the earnings meanwhile, or another replica has requested them.
		if _, refused := errors.AsType[*fault.Error](failure); !refused {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// checkCharge refuses a new payout that its charge would swallow, or whose payee has not agreed to that charge.
func (r request) checkCharge() error {
	switch {
	case r.amount <= r.charge:
		return fault.Invalid.Errorf("the amount must be more than its charge of %s", r.charge)
	case r.maxCharge != nil && r.charge > *r.maxCharge:
		return fault.Conflict.Errorf("the charge is now %s, which is more than the %s that was agreed", r.charge, *r.maxCharge)
	}
	return nil
}

func (s *Service) request(ctx context.Context, r request) (api.Payout, error) {
	if refusal := r.checkCharge(); refusal != nil {
		// The charge may have risen since this same request made a payout.
		made, err := s.Payout(ctx, r.id)
		if fault.KindOf(err) == fault.NotFound || err == nil && made.Amount != r.amount {
			return api.Payout{}, refusal
		}
		return made.Payout, err
	}
	largest, err := s.largestPayout(ctx)
	if err != nil {
		return api.Payout{}, err
	}
	err = pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		var refusal string
		if err := tx.QueryRow(ctx, `
			SELECT CASE WHEN $2 IN (SELECT address FROM treasury_addresses) THEN 'the treasury cannot pay itself'
				WHEN EXISTS (SELECT FROM payouts WHERE id = $1 AND (wallet, amount) <> ($2, $3)) THEN 'that name belongs to another payout'
				ELSE '' END
			FROM treasury`, r.id, r.wallet.String(), r.amount).Scan(&refusal); err != nil {
			return err
		}
		if refusal != "" {
			return fault.Invalid.Errorf("%s", refusal)
		}
		// The row is inserted first. A repeat of the request then waits on its key, and draws no funds.
		tag, err := tx.Exec(ctx, `
			INSERT INTO payouts (id, wallet, amount, small_charge, postings, after_slot, created_at, due_at, max_charge)
			VALUES ($1, $2, $3, $4, '[]', 0, $5, $5, $6) ON CONFLICT DO NOTHING`,
			r.id, r.wallet.String(), r.amount, r.charge, s.Now(), r.maxCharge)
		if err != nil || tag.RowsAffected() == 0 {
			return err
		}
		if r.amount > largest {
			return fault.Invalid.Errorf("one payout may be at most %s: take %s in parts", largest, r.amount)
		}
		postings, err := r.draw(tx)
		if err != nil {
			return err
		}
		entry := ledger.Entry{Key: accounts.Payout.Key(r.id), Kind: "payout-request", Postings: postings}
		if err := ledger.Post(ctx, tx, entry); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `
			UPDATE payouts SET postings = $2, after_slot = (SELECT coalesce(max(slot), 0) FROM payments) WHERE id = $1`,
			r.id, postings)
		return err
	})
	if errors.Is(err, ledger.ErrInsufficientFunds) {
		return api.Payout{}, fault.InsufficientFunds.Errorf("the funds were spent meanwhile")
	}
	if err != nil {
		return api.Payout{}, fmt.Errorf("request payout %s: %w", r.id, err)
	}
	made, err := s.Payout(ctx, r.id)
	return made.Payout, err
}

// reverse undoes a payout's request, charges included, if it is still due.
func reverse(ctx context.Context, tx pgx.Tx, id, reason string, now time.Time) error {
	var postings []ledger.Posting
	err := tx.QueryRow(ctx, `
		UPDATE payouts SET state = 'returned', reason = $2, returned_at = $3 WHERE id = $1 AND state = 'due' RETURNING postings`,
		id, reason, now).Scan(&postings)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("return payout %s: %w", id, err)
	}
	for i, p := range postings {
		postings[i].From, postings[i].To = p.To, p.From
	}
	return ledger.Post(ctx, tx, ledger.Entry{Key: accounts.PayoutReturn.Key(id), Kind: "payout-return", Postings: postings})
}
