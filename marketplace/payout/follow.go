package payout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Follower keeps the book's addresses in step with the signer's statement, and tells the gate which one to quote.
// An address is quoted, or sent money, only once the book follows it. It implements gate.Payees.
type Follower struct {
	DB     *pgxpool.Pool
	Chain  Network
	Stated treasury.Source
	Now    func() time.Time

	quoted     atomic.Pointer[quotedAddress]
	refreshing sync.Mutex
}

type quotedAddress struct {
	wallet    chain.Address
	checkedAt time.Time
}

// A Treasury is the signer's statement, and the same addresses as the book follows them.
type Treasury struct {
	custody.Treasury
	Set treasury.Set
}

// followAttempts bounds how often adding an address starts again because reconciliation has moved on meanwhile.
const followAttempts = 5

// Follow adds to the book each address that the signer has named since the last call.
func (f *Follower) Follow(ctx context.Context) (t Treasury, err error) {
	for range followAttempts {
		if t.Set, err = treasury.Read(ctx, f.DB, f.Chain); err != nil {
			return t, err
		}
		if t.Treasury, err = f.Stated(ctx); err != nil {
			return t, err
		}
		missing, err := t.Set.Missing(t.Treasury)
		if err != nil || len(missing) == 0 {
			return t, err
		}
		for _, address := range missing {
			if err := f.add(ctx, address); err != nil {
				return t, fmt.Errorf("add %s to the treasury: %w", address.Wallet, err)
			}
		}
	}
	return t, errors.New("add the treasury's new addresses: reconciliation kept moving on, so try again")
}

// add follows address from where reconciliation stands, and not from now. A book that was restored from before a
// change of key then sees everything that the new key has paid. What the address held by then goes to suspense.
//
// It does nothing if reconciliation has moved meanwhile, or another replica has added the address.
func (f *Follower) add(ctx context.Context, address treasury.Address) error {
	reconciled, err := reconciledSlot(ctx, f.DB)
	if err != nil {
		return err
	}
	held, err := f.heldAt(ctx, address.Wallet, reconciled)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, f.DB, func(tx pgx.Tx) error {
		// The row lock orders this with reconciliation's steps.
		tag, err := tx.Exec(ctx, `
			INSERT INTO treasury_addresses (network, address, cold, from_slot)
			SELECT network, $1, $2, reconciled_slot + 1 FROM treasury WHERE reconciled_slot = $3 FOR UPDATE
			ON CONFLICT DO NOTHING`, address.Wallet.String(), address.Cold, reconciled)
		if err != nil || tag.RowsAffected() == 0 || held == 0 {
			return err
		}
		opening := Stray{Transaction: treasury.OpeningBalance + "-" + address.Wallet.String(), Slot: reconciled, Amount: held}
		if address.Cold {
			opening.Cold = held
		}
		return bookStray(ctx, tx, opening, accounts.Suspense, f.Now())
	})
}

// heldAt works out what wallet held at the end of an earlier slot, from what it holds now and its transfers since.
func (f *Follower) heldAt(ctx context.Context, wallet chain.Address, slot int64) (usdc.Amount, error) {
	holding, err := f.Chain.Holding(ctx, wallet)
	if err != nil {
		return 0, err
	}
	if holding.Slot < slot {
		return 0, fmt.Errorf("the node is at slot %d, behind the book's %d", holding.Slot, slot)
	}
	held, account := holding.Amount, f.Chain.TokenAccount(wallet)
	for mention, err := range f.Chain.History(ctx, account, slot+1, holding.Slot) {
		if err != nil {
			return 0, err
		}
		landed, err := f.Chain.Transaction(ctx, mention.Signature, chain.Confirmed)
		if err != nil {
			return 0, err
		}
		held -= landed.Changes[account]
	}
	if held < 0 {
		return 0, errors.New("the node's history of it does not add up to its balance")
	}
	return held, nil
}

const (
	// quotedFor is how long a replica may go on quoting an address without looking at the statement again.
	quotedFor = time.Second
	// refreshTimeout bounds how long that look holds up the one request that takes it.
	refreshTimeout = 2 * time.Second
)

// PayTo is the newest hot address that the book follows and that has a USDC account. While the database or the node
// does not answer, it is the address that was last found, which is still the treasury's.
func (f *Follower) PayTo(ctx context.Context) (chain.Address, error) {
	last := f.quoted.Load()
	if last == nil {
		return f.refresh(ctx)
	}
	if f.Now().Sub(last.checkedAt).Abs() < quotedFor || !f.refreshing.TryLock() {
		return last.wallet, nil
	}
	defer f.refreshing.Unlock()
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	if wallet, err := f.refresh(ctx); err == nil {
		return wallet, nil
	}
	// Reconciliation meets the same failure, and reports it.
	f.quoted.Store(&quotedAddress{last.wallet, f.Now()})
	return last.wallet, nil
}

func (f *Follower) refresh(ctx context.Context) (chain.Address, error) {
	t, err := f.Follow(ctx)
	if err != nil {
		return chain.Address{}, err
	}
	wallet := t.Address
	if last := f.quoted.Load(); last == nil || last.wallet != wallet {
		if wallet, _, err = f.newestWithAccount(ctx, t.Treasury); err != nil {
			return chain.Address{}, err
		}
	}
	f.quoted.Store(&quotedAddress{wallet, f.Now()})
	return wallet, nil
}

func (f *Follower) newestWithAccount(ctx context.Context, stated custody.Treasury) (chain.Address, chain.Holding, error) {
	hot := stated.HotAddresses()
	holdings, err := f.Chain.Holdings(ctx, hot...)
	if err != nil {
		return chain.Address{}, chain.Holding{}, err
	}
	i := slices.IndexFunc(holdings, func(h chain.Holding) bool { return h.Exists })
	if i < 0 {
		return chain.Address{}, chain.Holding{}, ErrNoTreasuryAccount
	}
	return hot[i], holdings[i], nil
}

// Accepted lists the hot addresses. A quote that names a retired one is honoured, and its money is moved on.
func (f *Follower) Accepted(ctx context.Context) ([]chain.Address, error) {
	stated, err := f.Stated(ctx)
	if err != nil {
		return nil, err
	}
	return stated.HotAddresses(), nil
}
