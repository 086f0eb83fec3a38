package payout

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Stray is a transfer that was neither a payment nor a payout. A loss is negative.
type Stray struct {
	Transaction string      `json:"transaction"`
	Slot        int64       `json:"slot"`
	Amount      usdc.Amount `json:"amount"`
	// Cold is the part of Amount that cold addresses gained or lost.
	Cold usdc.Amount `json:"cold,omitzero"`
}

func describeLoss(signature string, change usdc.Amount) string {
	return fmt.Sprintf("transaction %s took %s from the treasury, and is no batch of this book", signature, -change)
}

// bookStray gives a deposit to owner, and freezes payouts on a loss.
func bookStray(ctx context.Context, tx pgx.Tx, stray Stray, owner ledger.Account, now time.Time) error {
	tag, err := tx.Exec(ctx, `
		INSERT INTO stray_transfers (signature, slot, amount, found_at, resolved, cold_amount) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT DO NOTHING`,
		stray.Transaction, stray.Slot, stray.Amount, now, stray.Amount > 0 && owner != accounts.Suspense, stray.Cold)
	if err != nil || tag.RowsAffected() == 0 {
		return err
	}
	if stray.Amount < 0 {
		_, err := tx.Exec(ctx, `UPDATE treasury SET frozen_because = $1`, describeLoss(stray.Transaction, stray.Amount))
		return err
	}
	return ledger.Post(ctx, tx, ledger.Entry{
		Key: accounts.Deposit.Key(stray.Transaction), Kind: "deposit",
		Postings: append([]ledger.Posting{{From: accounts.Treasury, To: owner, Amount: stray.Amount}}, accounts.ToCold(stray.Cold)...),
	})
}

// MaxStrays bounds a list of strays, since anybody can send the treasury dust.
const MaxStrays = 200

// Strays lists the losses that are not booked and then the deposits in suspense, each oldest first.
func (s *Service) Strays(ctx context.Context) ([]Stray, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT signature, slot, amount, cold_amount FROM stray_transfers WHERE NOT resolved
		ORDER BY amount > 0, slot, signature LIMIT $1`, MaxStrays)
	strays, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Stray])
	if err != nil {
		return nil, fmt.Errorf("list stray transfers: %w", err)
	}
	return strays, nil
}

// DepositAccount is where a deposit goes for an owner that an operator typed: a wallet's address, or "revenue".
func DepositAccount(owner string) (ledger.Account, error) {
	if strings.EqualFold(owner, string(accounts.Revenue)) {
		return accounts.Drawings, nil
	}
	wallet, err := accounts.ParseWallet(owner)
	return accounts.Balance.Of(wallet), err
}

var quoteID = regexp.MustCompile(`^[0-9a-f]{32}$`)

// SenderAccount is the balance of the wallet that sent a deposit, if the deposit was the payment of a quote that the
// book has forgotten. Any other deposit is refused: it may come from an exchange's wallet, and not from its owner's.
func SenderAccount(deposit chain.Transaction) (ledger.Account, error) {
	var senders []chain.Address
	for account, change := range deposit.Changes {
		if change < 0 {
			senders = append(senders, deposit.Owners[account])
		}
	}
	hasOneSender := len(senders) == 1 && !senders[0].IsZero()
	if !hasOneSender || !quoteID.MatchString(deposit.Memo) {
		return "", fault.Conflict.Errorf("transaction %s is no payment of a quote: name the wallet to credit", deposit.Signature)
	}
	return accounts.Balance.Of(senders[0]), nil
}

// AssignDeposit moves a deposit out of suspense.
func (s *Service) AssignDeposit(ctx context.Context, signature string, to ledger.Account, by adminlog.By) error {
	return s.resolve(ctx, by, signature, 1, func(_ pgx.Tx, amount usdc.Amount) ([]ledger.Posting, error) {
		return []ledger.Posting{{From: accounts.Suspense, To: to, Amount: amount}}, nil
	})
}

// BookLoss treats a loss as a payout that the book has forgotten, as after restoring a backup. Each wallet that
// received some of the money has its due payouts returned to its funds, and is then charged as far as those go.
// It refuses a loss that they do not cover, since revenue bears nothing without an order.
func (s *Service) BookLoss(ctx context.Context, signature chain.TxID, by adminlog.By) error {
	landed, err := s.Chain.Transaction(ctx, signature, chain.Finalized)
	if err != nil {
		return err
	}
	return s.resolve(ctx, by, signature.String(), -1, func(tx pgx.Tx, lost usdc.Amount) ([]ledger.Posting, error) {
		postings, left, err := s.chargeRecipients(ctx, tx, landed, lost)
		if err == nil && left > 0 {
			err = fault.Conflict.Errorf("its recipients' funds do not cover this loss: propose an order to write off the other %s", left)
		}
		return postings, err
	})
}

// chargeRecipients draws a loss from those who received it, and returns what their funds leave uncovered.
func (s *Service) chargeRecipients(
	ctx context.Context, tx pgx.Tx, loss chain.Transaction, lost usdc.Amount,
) (postings []ledger.Posting, left usdc.Amount, _ error) {
	received, wallets := recipientsOf(loss)
	if err := s.returnDuePayouts(ctx, tx, loss, wallets); err != nil {
		return nil, 0, err
	}
	left = lost
	for wallet, owed := range received {
		funds, err := accounts.FundsOf(ctx, tx, wallet)
		if err != nil {
			return nil, 0, err
		}
		charged := min(owed, left, funds.Total())
		postings, left = append(postings, funds.Draw(wallet, charged, accounts.Treasury)...), left-charged
	}
	return postings, left, nil
}

// WriteOff has the operator bear amount of a loss. That is either all of it, as for a theft, and no wallet is charged,
// or exactly what is left once its recipients are charged as by BookLoss. So whoever approved it knew what it costs.
func (s *Service) WriteOff(ctx context.Context, signature chain.TxID, amount usdc.Amount, by adminlog.By) error {
	landed, err := s.Chain.Transaction(ctx, signature, chain.Finalized)
	if err != nil {
		return err
	}
	_, wallets := recipientsOf(landed)
	return s.resolve(ctx, by, signature.String(), -1, func(tx pgx.Tx, lost usdc.Amount) ([]ledger.Posting, error) {
		if lost != amount {
			postings, left, err := s.chargeRecipients(ctx, tx, landed, lost)
			if err == nil && left != amount {
				err = fault.Conflict.Errorf("the loss in transaction %s is %s, not %s, and its recipients' funds leave %s of it",
					signature, lost, amount, left)
			}
			fromRevenue := ledger.Posting{From: accounts.Drawings, To: accounts.Treasury, Amount: left}
			return append(postings, accounts.Postings(fromRevenue)...), err
		}
		var owed bool
		if err := tx.QueryRow(ctx, `
			UPDATE stray_transfers SET written_off_because = $2 WHERE signature = $1
			RETURNING EXISTS (SELECT FROM payouts WHERE state IN ('due', 'sending') AND wallet = ANY($3))`,
			signature.String(), by.Reason, wallets).Scan(&owed); err != nil {
			return nil, err
		}
		if owed {
			return nil, fault.Conflict.Errorf(
				"a recipient has an open payout, which this loss may have paid already: book the loss instead")
		}
		return []ledger.Posting{{From: accounts.WrittenOff, To: accounts.Treasury, Amount: lost}}, nil
	})
}

// recipientsOf returns what each wallet received in a transaction, and the same wallets as text.
func recipientsOf(landed chain.Transaction) (received map[chain.Address]usdc.Amount, wallets []string) {
	received = map[chain.Address]usdc.Amount{}
	for account, change := range landed.Changes {
		if change > 0 {
			received[landed.Owners[account]] += change
			wallets = append(wallets, landed.Owners[account].String())
		}
	}
	return received, wallets
}

// returnDuePayouts puts back into the wallets' funds all the money that the loss may have been paid from, so that
// the loss can be charged to it. It refuses while some of that money is out of reach.
func (s *Service) returnDuePayouts(ctx context.Context, tx pgx.Tx, loss chain.Transaction, wallets []string) error {
	var sending, unassigned bool
	if err := tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM payouts WHERE state = 'sending' AND wallet = ANY($1)),
			EXISTS (SELECT FROM stray_transfers WHERE amount > 0 AND NOT resolved AND slot <= $2)`,
		wallets, loss.Slot).Scan(&sending, &unassigned); err != nil {
		return err
	}
	if sending {
		return fault.Conflict.Errorf("a payout to one of its recipients is still being sent: wait until it is paid or has expired")
	}
	if unassigned {
		return fault.Conflict.Errorf("assign the earlier deposits first, since the loss may be a withdrawal of one")
	}
	rows, _ := tx.Query(ctx, `SELECT id FROM payouts WHERE state = 'due' AND wallet = ANY($1)`, wallets)
	due, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, id := range due {
		if err := reverse(ctx, tx, id, "the wallet was paid in transaction "+loss.Signature.String(), s.Now()); err != nil {
			return err
		}
	}
	return err
}

// resolve closes a waiting deposit (sign 1) or loss (sign -1), once. draw gives the postings for its absolute amount.
func (s *Service) resolve(
	ctx context.Context, by adminlog.By, signature string, sign int, draw func(pgx.Tx, usdc.Amount) ([]ledger.Posting, error),
) error {
	kind := map[int]string{1: "deposit", -1: "loss"}[sign]
	return by.Act(ctx, s.DB, s.Now(), "book "+kind, signature, func(tx pgx.Tx) error {
		var amount, lostCold usdc.Amount
		err := tx.QueryRow(ctx, `
			UPDATE stray_transfers SET resolved = true
			WHERE signature = $1 AND sign(amount) = $2 AND NOT resolved RETURNING abs(amount), least(cold_amount, 0)`,
			signature, sign).Scan(&amount, &lostCold)
		if errors.Is(err, pgx.ErrNoRows) {
			return fault.NotFound.Errorf("no %s is waiting under %q", kind, signature)
		}
		if err != nil {
			return err
		}
		postings, err := draw(tx, amount)
		if err != nil {
			return err
		}
		// draw takes a loss from the hot account, and this passes on the part that left a cold address.
		postings = append(postings, accounts.ToCold(lostCold)...)
		return ledger.Post(ctx, tx, ledger.Entry{Key: accounts.Stray.Key(signature), Kind: "stray-" + kind, Postings: postings})
	})
}
