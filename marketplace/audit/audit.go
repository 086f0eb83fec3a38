// Package audit recomputes the market's invariants from the postings and the
// chain. It changes nothing, and is exact while payments are under way.
package audit

import (
	"context"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Report is the state of the book beside the chain.
type Report struct {
	// OK is set when there are no findings.
	OK             bool        `json:"ok"`
	LedgerTreasury usdc.Amount `json:"ledger_treasury"`
	ChainTreasury  usdc.Amount `json:"chain_treasury"`
	// InFlight is the part of their difference that known payments and payouts explain.
	InFlight usdc.Amount `json:"in_flight"`
	// Gap is the rest: what the chain holds beyond the book.
	Gap usdc.Amount `json:"gap"`
	// Owners divides the treasury's money among its owners, by kind of account.
	Owners []ledger.AccountBalance `json:"owners"`
	// NetworkFeeLamports is what payments and payouts have cost in SOL, outside the book.
	NetworkFeeLamports int64    `json:"network_fee_lamports"`
	Findings           []string `json:"findings"`
	// Warnings name what is not wrong yet, but soon may be.
	Warnings []string `json:"warnings"`
}

func (r *Report) find(format string, args ...any) {
	r.Findings = append(r.Findings, fmt.Sprintf(format, args...))
}

// A Network is what the audit reads of the treasury's chain.
type Network interface {
	// ID is the network's CAIP-2 identifier.
	ID() string
	Holding(ctx context.Context, wallet chain.Address) (chain.Holding, error)
	// TokenAccount is the account that holds a wallet's USDC.
	TokenAccount(wallet chain.Address) chain.Address
	// FirstSlot is where the node's history begins.
	FirstSlot(ctx context.Context) (int64, error)
	// History yields an account's transactions in those slots, newest first, or an error if the node lacks any slot.
	History(ctx context.Context, account chain.Address, first, last int64) iter.Seq2[chain.Mention, error]
	Transaction(ctx context.Context, id chain.TxID, commitment chain.Commitment) (chain.Transaction, error)
	// Lamports is what an address has for network fees.
	Lamports(ctx context.Context, address chain.Address) (int64, error)
}

// Run audits the book in db against network, which must be the one that the book is kept for.
func Run(ctx context.Context, db *pgxpool.Pool, network Network) (Report, error) {
	t, err := readTreasury(ctx, db, network)
	if err != nil {
		return Report{}, err
	}
	// The chain is read first. Every transfer that it shows was claimed or saved
	// before it was sent, so the later snapshot of the book knows of it.
	holding, err := t.chain.Holding(ctx, t.owner)
	if err != nil {
		return Report{}, err
	}
	r := Report{ChainTreasury: holding.Amount, Findings: []string{}, Warnings: []string{}}
	if !holding.Exists || holding.Blocked {
		r.find("the treasury's USDC account is missing, frozen or has another owner")
	}
	err = pgx.BeginTxFunc(ctx, db, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if err := r.checkBook(ctx, tx); err != nil {
			return err
		}
		return r.checkChain(ctx, tx, t, holding.Slot)
	})
	if err != nil {
		return Report{}, fmt.Errorf("audit: %w", err)
	}
	warning, err := FeePayerWarning(ctx, t.chain, t.feePayer)
	if err != nil {
		return Report{}, err
	}
	if warning != "" {
		r.Warnings = append(r.Warnings, warning)
	}
	r.OK = len(r.Findings) == 0
	return r, nil
}

// LowLamports pays for about 10,000 payments, or for opening 50 token accounts.
const LowLamports = 100_000_000

// FeePayerWarning is empty while the fee payer has SOL to spare.
func FeePayerWarning(ctx context.Context, network Network, feePayer chain.Address) (string, error) {
	lamports, err := network.Lamports(ctx, feePayer)
	if err != nil || lamports >= LowLamports {
		return "", err
	}
	return fmt.Sprintf("the fee payer has only %d lamports, and without them no money moves: send SOL to %s",
		lamports, feePayer), nil
}

type treasury struct {
	feePayer   chain.Address
	chain      Network
	owner      chain.Address
	openedSlot int64
}

func readTreasury(ctx context.Context, db *pgxpool.Pool, network Network) (treasury, error) {
	t := treasury{chain: network}
	var networkID string
	row := db.QueryRow(ctx, `SELECT network, address, fee_payer, opened_slot FROM treasury`)
	if err := row.Scan(&networkID, &t.owner, &t.feePayer, &t.openedSlot); err != nil {
		return t, fmt.Errorf("read which treasury the book is for: %w", err)
	}
	if networkID != network.ID() {
		return t, fmt.Errorf("the book is kept for %s, not for %s", networkID, network.ID())
	}
	return t, nil
}
