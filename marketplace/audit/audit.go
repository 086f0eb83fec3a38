// Package audit recomputes the market's invariants from the postings and the
// chain. It changes nothing, and is exact while payments are under way.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/costs"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/statement"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Report is the state of the book beside the chain.
type Report struct {
	// OK is set when there are no findings.
	OK bool `json:"ok"`
	// LedgerTreasury and ChainTreasury are the whole treasury, hot and cold.
	LedgerTreasury usdc.Amount `json:"ledger_treasury"`
	ChainTreasury  usdc.Amount `json:"chain_treasury"`
	// LedgerCold and ChainCold are the part of each that cold addresses hold.
	LedgerCold usdc.Amount `json:"ledger_cold"`
	ChainCold  usdc.Amount `json:"chain_cold"`
	// Addresses are the treasury's addresses, oldest first.
	Addresses []Address `json:"addresses"`
	treasury.Shortage
	// InFlight is the part of the whole treasury's difference that known payments and payouts explain.
	InFlight usdc.Amount `json:"in_flight"`
	// Gap is the rest: what the chain holds beyond the book.
	Gap usdc.Amount `json:"gap"`
	// LogSize is the number of leaves that are signed, and LogRestarts how often the admins started the log anew.
	LogSize     int64 `json:"log_size"`
	LogRestarts int   `json:"log_restarts"`
	// Owners divides the treasury's money among its owners, by kind of account.
	Owners []ledger.AccountBalance `json:"owners"`
	// NetworkFeeLamports is what the market's transactions have cost in SOL, rent included. It is outside the book.
	NetworkFeeLamports int64 `json:"network_fee_lamports"`
	// Margins sets each flow's network cost against its charges, since the book began.
	Margins  costs.Margins `json:"margins"`
	Findings []string      `json:"findings"`
	// Warnings name what is not wrong yet, but soon may be.
	Warnings []string `json:"warnings"`
}

func (r *Report) find(format string, args ...any) {
	r.Findings = append(r.Findings, fmt.Sprintf(format, args...))
}

// A Network is what the audit reads of the treasury's chain.
type Network interface {
	treasury.Network
	// FirstSlot is where the node's history begins.
	FirstSlot(ctx context.Context) (int64, error)
	Transaction(ctx context.Context, id chain.TxID, commitment chain.Commitment) (chain.Transaction, error)
	// Lamports is what an address has for network fees.
	Lamports(ctx context.Context, address chain.Address) (int64, error)
}

// Run audits the book in db against network, which must be the one that the book is kept for. pinned is the
// signer's identity. If it is zero, the audit takes the database's word for that, and a superuser could change it.
// signer is asked for the last head of the log. If it is nil, a superuser could put back an earlier one.
func Run(ctx context.Context, db *pgxpool.Pool, network Network, pinned custody.Identity, signer *client.Client) (Report, error) {
	report, err := run(ctx, db, network, pinned, signer)
	if errors.Is(err, errNewAddress) {
		return run(ctx, db, network, pinned, signer)
	}
	return report, err
}

var errNewAddress = errors.New("the treasury got another address meanwhile")

func run(ctx context.Context, db *pgxpool.Pool, network Network, pinned custody.Identity, signer *client.Client) (Report, error) {
	t, err := readTreasury(ctx, db, network, pinned)
	if err != nil {
		return Report{}, err
	}
	// The chain is read first. Every transfer that it shows was claimed or saved
	// before it was sent, so the later snapshot of the book knows of it.
	holdings, err := t.set.Holdings(ctx)
	if err != nil {
		return Report{}, err
	}
	r := Report{ChainTreasury: holdings.Total(), ChainCold: holdings.Cold, Findings: []string{}, Warnings: []string{}}
	r.checkAddresses(t, holdings)
	// Likewise, leaves are committed before they are signed, so the later snapshot has all those of this head.
	lastHead := r.askSigner(ctx, signer)
	err = pgx.BeginTxFunc(ctx, db, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if now, err := treasury.Read(ctx, tx, network); err != nil || len(now.Addresses) != len(t.set.Addresses) {
			return cmp.Or(err, errNewAddress)
		}
		if err := r.checkBook(ctx, tx); err != nil {
			return err
		}
		if err := r.checkLog(ctx, tx, t.signer, lastHead); err != nil {
			return err
		}
		if err := r.checkOrders(ctx, tx, network.ID(), t.signer); err != nil {
			return err
		}
		if err := r.checkShortage(ctx, tx, t); err != nil {
			return err
		}
		return r.checkChain(ctx, tx, t, holdings.Slot)
	})
	if err != nil {
		return Report{}, fmt.Errorf("audit: %w", err)
	}
	if r.Margins, err = (costs.Report{DB: db}).Margins(ctx, time.Time{}); err != nil {
		return Report{}, err
	}
	r.NetworkFeeLamports = r.Margins.NativeUnits(network.ID())
	warning, err := FeePayerWarning(ctx, t.chain, t.feePayer)
	if err != nil {
		return Report{}, err
	}
	if warning != "" {
		r.Warnings = append(r.Warnings, warning)
	}
	if warning, err = gas.Warning(ctx, db, network.ID(), time.Now()); err != nil {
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

// A subject is the treasury that is audited.
type subject struct {
	feePayer   chain.Address
	chain      Network
	set        treasury.Set
	stated     custody.Treasury
	openedSlot int64
	// signer is the pinned identity, or else the one that the database names.
	signer custody.Identity
	pinned bool
	// unstated is why the database has no statement of that signer's, if it has none.
	unstated error
}

func readTreasury(ctx context.Context, db *pgxpool.Pool, network Network, pinned custody.Identity) (t subject, err error) {
	t = subject{chain: network}
	var networkID string
	row := db.QueryRow(ctx, `SELECT network, fee_payer, opened_slot FROM treasury`)
	if err := row.Scan(&networkID, &t.feePayer, &t.openedSlot); err != nil {
		return t, fmt.Errorf("read which treasury the book is for: %w", err)
	}
	if networkID != network.ID() {
		return t, fmt.Errorf("the book is kept for %s, not for %s", networkID, network.ID())
	}
	if t.set, err = treasury.Read(ctx, db, network); err != nil {
		return t, err
	}
	stated, signer, err := statement.Read(ctx, db, pinned)
	t.signer, t.pinned = signer, !pinned.IsZero()
	if errors.Is(err, statement.ErrNone) || errors.Is(err, custody.ErrNotSigned) {
		// The rest of the audit still runs, on the addresses that the database names.
		t.unstated, t.stated.Address = err, t.set.Addresses[0].Wallet
		return t, nil
	}
	if err != nil {
		return t, err
	}
	onNetwork, err := stated.On(networkID)
	if err != nil {
		return t, err
	}
	t.stated = *onNetwork
	return t, nil
}
