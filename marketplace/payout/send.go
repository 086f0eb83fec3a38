package payout

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	sol "github.com/gagliardetto/solana-go"
	associated "github.com/gagliardetto/solana-go/programs/associated-token-account"
	computebudget "github.com/gagliardetto/solana-go/programs/compute-budget"
	"github.com/gagliardetto/solana-go/programs/token"
	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

const (
	maxPayoutsPerRun = 1000
	// batchRoom is what fits in 1,232 bytes, counted in plain transfers.
	// Opening an account takes the room of one more.
	batchRoom = 14
	// priorityMicroLamports helps a batch into a busy block, for at most 14,000 lamports.
	priorityMicroLamports = 10_000
)

// A duePayout is a payout as it was read. It is signed for only if it is still so.
type duePayout struct {
	ID            string
	Wallet        string
	Amount        usdc.Amount
	SmallCharge   usdc.Amount
	Attempts      int
	payee         chain.Address
	opensAccount  bool
	openingCharge usdc.Amount
}

func (p duePayout) received() usdc.Amount { return p.Amount - p.SmallCharge - p.openingCharge }

// errOvertaken means that another replica took a payout, or that payouts were frozen.
var errOvertaken = errors.New("the batch was overtaken")

func (s *Service) sendDue(ctx context.Context, final chain.Position) error {
	// A wallet whose account is still being opened waits, or it would be charged for that again.
	rows, _ := s.DB.Query(ctx, `
		SELECT id, wallet, amount, small_charge, attempts FROM payouts
		WHERE state = 'due' AND due_at <= $1 AND after_slot <= $2 AND (SELECT frozen_because = '' FROM treasury)
			AND wallet NOT IN (SELECT wallet FROM payouts WHERE state = 'sending' AND opening_charge > 0)
		ORDER BY due_at, id LIMIT $3`, s.Now(), final.Slot, maxPayoutsPerRun)
	due, err := pgx.CollectRows(rows, pgx.RowToStructByPos[duePayout])
	if err != nil {
		return fmt.Errorf("list due payouts: %w", err)
	}
	if len(due) == 0 {
		return nil
	}
	// A book restored from a backup may list as due what the chain has paid since.
	if err := s.requireNoUnknownLoss(ctx, final); err != nil {
		return err
	}
	payable, err := s.checkPayees(ctx, due)
	for _, batch := range batches(payable) {
		if failure := s.sendBatch(ctx, batch, final); !errors.Is(failure, errOvertaken) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// checkPayees returns to their owners the payouts that cannot be received, so that they hold up no batch.
func (s *Service) checkPayees(ctx context.Context, due []duePayout) (payable []duePayout, err error) {
	current, err := s.Policy.Current(ctx)
	if err != nil {
		return nil, err
	}
	payees := make([]chain.Address, len(due))
	for i, p := range due {
		if payees[i], err = chain.ParseAddress(p.Wallet); err != nil {
			return nil, fmt.Errorf("read payout %s: %w", p.ID, err)
		}
	}
	holdings, err := s.Chain.Holdings(ctx, payees...)
	if err != nil {
		return nil, err
	}
	opening := map[chain.Address]bool{}
	for i, p := range due {
		p.payee, p.opensAccount = payees[i], !holdings[i].Exists
		if p.opensAccount {
			p.openingCharge = current.Payouts.OpeningCharge
		}
		switch {
		case opening[p.payee]:
			// It waits for the account that another payout is opening, and so is not charged for it.
		case holdings[i].Blocked:
			err = errors.Join(err, s.giveBack(ctx, p.ID, "the wallet's USDC account is frozen, or has another owner"))
		case p.received() <= 0:
			err = errors.Join(err, s.giveBack(ctx, p.ID, "the wallet has no USDC account, and opening one costs "+p.openingCharge.String()))
		default:
			opening[p.payee] = p.opensAccount
			payable = append(payable, p)
		}
	}
	return payable, err
}

// batches groups payouts. One that was in a batch that did not pay goes alone,
// so that a payee who spoils transactions spoils only its own.
func batches(payouts []duePayout) (all [][]duePayout) {
	var batch []duePayout
	used := 0
	for _, p := range payouts {
		if p.Attempts > 0 {
			all = append(all, []duePayout{p})
			continue
		}
		room := 1
		if p.opensAccount {
			room = 2
		}
		if used+room > batchRoom {
			all, batch, used = append(all, batch), nil, 0
		}
		batch, used = append(batch, p), used+room
	}
	if batch != nil {
		all = append(all, batch)
	}
	return all
}

func (s *Service) sendBatch(ctx context.Context, payouts []duePayout, final chain.Position) error {
	blockhash, lastValidHeight, err := s.Chain.Blockhash(ctx)
	if err != nil {
		return err
	}
	signed, err := s.sign(payouts, blockhash)
	if err != nil {
		return fmt.Errorf("sign a batch: %w", err)
	}
	raw, err := signed.MarshalBinary()
	if err != nil {
		return fmt.Errorf("sign a batch: %w", err)
	}
	// Saved first: after a crash we send these bytes again, and they can land only once.
	b := batch{Signature: signed.Signatures[0].String(), Transaction: raw, SignedSlot: final.Slot, LastValidHeight: lastValidHeight}
	if err := s.save(ctx, b, payouts); err != nil {
		return fmt.Errorf("save batch %s: %w", b.Signature, err)
	}
	return s.Chain.Send(ctx, raw)
}

func (s *Service) sign(payouts []duePayout, blockhash sol.Hash) (*sol.Transaction, error) {
	network, treasury, feePayer := s.Chain.Network(), solana.PublicKey(s.Treasury), solana.PublicKey(s.FeePayer.Address())
	instructions := []sol.Instruction{
		computebudget.NewSetComputeUnitPriceInstruction(priorityMicroLamports).Build(),
		// Two batches with the same transfers and blockhash would otherwise be one transaction.
		sol.NewInstruction(sol.MemoProgramID, nil, []byte(rand.Text())),
	}
	for _, p := range payouts {
		if p.opensAccount {
			instructions = append(instructions, associated.NewCreateIdempotentInstruction(feePayer, solana.PublicKey(p.payee), network.USDC).Build())
		}
		instructions = append(instructions, token.NewTransferCheckedInstruction(
			uint64(max(p.received(), 0)), usdc.Decimals, solana.PublicKey(network.TokenAccount(s.Treasury)), network.USDC, solana.PublicKey(network.TokenAccount(p.payee)), treasury, nil).Build())
	}
	tx, err := sol.NewTransaction(instructions, blockhash, sol.TransactionPayer(feePayer))
	if err != nil {
		return nil, err
	}
	keys := map[sol.PublicKey]*sol.PrivateKey{treasury: (*sol.PrivateKey)(&s.TreasuryKey), feePayer: (*sol.PrivateKey)(&s.FeePayer)}
	_, err = tx.Sign(func(address sol.PublicKey) *sol.PrivateKey { return keys[address] })
	return tx, err
}

func (s *Service) save(ctx context.Context, b batch, payouts []duePayout) error {
	var total usdc.Amount
	for _, p := range payouts {
		total += p.received()
	}
	return pgx.BeginFunc(ctx, s.DB, func(tx pgx.Tx) error {
		// The lock puts batches in a line with each other and with a freeze.
		var frozenBecause string
		if err := tx.QueryRow(ctx, `SELECT frozen_because FROM treasury FOR UPDATE`).Scan(&frozenBecause); err != nil {
			return err
		}
		if frozenBecause != "" {
			return errOvertaken
		}
		if _, err := tx.Exec(ctx, `
			INSERT INTO payout_batches (signature, transaction, amount, signed_at, signed_slot, last_valid_height)
			VALUES ($1, $2, $3, $4, $5, $6)`, b.Signature, b.Transaction, total, s.Now(), b.SignedSlot, b.LastValidHeight); err != nil {
			return err
		}
		for _, p := range payouts {
			tag, err := tx.Exec(ctx, `
				UPDATE payouts SET state = 'sending', batch = $2, opening_charge = $3, attempts = attempts + 1
				WHERE id = $1 AND state = 'due' AND attempts = $4`, p.ID, b.Signature, p.openingCharge, p.Attempts)
			if err != nil {
				return err
			}
			if tag.RowsAffected() == 0 {
				return errOvertaken
			}
		}
		return nil
	})
}
