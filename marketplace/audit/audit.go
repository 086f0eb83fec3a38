// Package audit recomputes the market's invariants from the postings and the
// chain. It changes nothing, and is exact while payments are under way.
package audit

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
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
	// Owners says whose the treasury is, by kind of account.
	Owners []ledger.AccountBalance `json:"owners"`
	// NetworkFeeLamports is what payments and payouts have cost in SOL, outside the book.
	NetworkFeeLamports int64    `json:"network_fee_lamports"`
	Findings           []string `json:"findings"`
	// Warnings are of what is not wrong yet.
	Warnings []string `json:"warnings"`
}

func (r *Report) find(format string, args ...any) {
	r.Findings = append(r.Findings, fmt.Sprintf(format, args...))
}

// Run audits the book in db against the chain at rpcURL.
func Run(ctx context.Context, db *pgxpool.Pool, rpcURL string) (Report, error) {
	t, err := openTreasury(ctx, db, rpcURL)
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
func FeePayerWarning(ctx context.Context, chain *solana.Chain, feePayer chain.Address) (string, error) {
	lamports, err := chain.Lamports(ctx, feePayer)
	if err != nil || lamports >= LowLamports {
		return "", err
	}
	return fmt.Sprintf("the fee payer has only %d lamports, and without them no money moves: send SOL to %s", lamports, feePayer), nil
}

type treasury struct {
	feePayer   chain.Address
	chain      *solana.Chain
	owner      chain.Address
	openedSlot int64
}

// ChainOf returns the chain at rpcURL, if it is the one that the book in db is kept for.
func ChainOf(ctx context.Context, db *pgxpool.Pool, rpcURL string) (*solana.Chain, error) {
	t, err := openTreasury(ctx, db, rpcURL)
	return t.chain, err
}

func openTreasury(ctx context.Context, db *pgxpool.Pool, rpcURL string) (t treasury, err error) {
	var networkID string
	if err := db.QueryRow(ctx, `SELECT network, address, fee_payer, opened_slot FROM treasury`).Scan(&networkID, &t.owner, &t.feePayer, &t.openedSlot); err != nil {
		return t, fmt.Errorf("read which treasury the book is for: %w", err)
	}
	network, err := solana.NetworkNamed(networkID)
	if err != nil {
		return t, err
	}
	if t.chain, err = solana.NewChain(rpcURL, network); err != nil {
		return t, err
	}
	return t, t.chain.CheckNetwork(ctx)
}
