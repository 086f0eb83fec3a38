// Package treasury reads the treasury as a set of addresses on a network: what they hold, what happened to them, and
// what a transaction did to them as a whole. Money that goes from one of them to another is no deposit and no loss.
//
// It writes nothing. Reconciliation and the audit both read the chain through it.
package treasury

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Network is what is read of the treasury's chain.
type Network interface {
	// ID is the network's CAIP-2 identifier.
	ID() string
	// Holdings returns the USDC account of each wallet, in order.
	Holdings(ctx context.Context, wallets ...chain.Address) ([]chain.Holding, error)
	// TokenAccount is the account that holds a wallet's USDC.
	TokenAccount(wallet chain.Address) chain.Address
	// History yields an account's transactions in those slots, newest first, or an error if the node lacks any slot.
	History(ctx context.Context, account chain.Address, first, last int64) iter.Seq2[chain.Mention, error]
}

// An Address is one of the treasury's wallets. The signer has the key of a hot one, and not of a cold one.
type Address struct {
	Wallet chain.Address
	Cold   bool
	// FromSlot is the first slot whose transfers the book counts. What the wallet held before is its opening balance.
	FromSlot int64
}

// A Set is the addresses that the book follows on one network. Addresses are added to it, and never removed.
type Set struct {
	Chain     Network
	Addresses []Address
}

// Read returns the addresses that the book in db follows on network, oldest first.
func Read(ctx context.Context, db ledger.Querier, network Network) (Set, error) {
	rows, _ := db.Query(ctx, `
		SELECT address, cold, from_slot FROM treasury_addresses WHERE network = $1 ORDER BY from_slot, address`, network.ID())
	addresses, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Address])
	if err == nil && len(addresses) == 0 {
		err = fmt.Errorf("the book has none on %s", network.ID())
	}
	if err != nil {
		return Set{}, fmt.Errorf("read the treasury's addresses: %w", err)
	}
	return Set{network, addresses}, nil
}

// Find returns the address of wallet, if the book follows it.
func (s Set) Find(wallet chain.Address) (_ Address, found bool) {
	if i := slices.IndexFunc(s.Addresses, func(a Address) bool { return a.Wallet == wallet }); i >= 0 {
		return s.Addresses[i], true
	}
	return Address{}, false
}

// Holdings are the USDC accounts of a Set, all at one slot.
type Holdings struct {
	Slot      int64
	Hot, Cold usdc.Amount
	Of        map[chain.Address]chain.Holding
}

// Total is the whole treasury.
func (h Holdings) Total() usdc.Amount { return h.Hot + h.Cold }

// holdingAttempts bounds the readings of a provider that answers for only a few accounts at a time.
const holdingAttempts = 5

// Holdings reads every account at one slot. At two slots, money on its way between them could count twice, or never.
func (s Set) Holdings(ctx context.Context) (Holdings, error) {
	wallets := make([]chain.Address, len(s.Addresses))
	for i, a := range s.Addresses {
		wallets[i] = a.Wallet
	}
	for range holdingAttempts {
		found, err := s.Chain.Holdings(ctx, wallets...)
		if err != nil {
			return Holdings{}, err
		}
		all := Holdings{Of: map[chain.Address]chain.Holding{}}
		for i, holding := range found {
			all.Slot, all.Of[wallets[i]] = max(all.Slot, holding.Slot), holding
			if s.Addresses[i].Cold {
				all.Cold += holding.Amount
			} else {
				all.Hot += holding.Amount
			}
		}
		if current, err := s.holdAt(ctx, all); err != nil || current {
			return all, err
		}
	}
	return Holdings{}, fmt.Errorf("the node did not show the treasury's %d accounts at one slot", len(wallets))
}

// holdAt reports whether every account that was read before all.Slot has had no transaction since.
func (s Set) holdAt(ctx context.Context, all Holdings) (bool, error) {
	for wallet, holding := range all.Of {
		if holding.Slot == all.Slot {
			continue
		}
		for _, err := range s.Chain.History(ctx, s.Chain.TokenAccount(wallet), holding.Slot+1, all.Slot) {
			return false, err
		}
	}
	return true, nil
}

// An Effect is what the hot addresses together, and the cold ones together, gained by a transaction.
type Effect struct{ Hot, Cold usdc.Amount }

// EffectOf leaves out an address that the book did not follow yet when the transaction landed.
func (s Set) EffectOf(landed chain.Transaction) (e Effect) {
	for _, a := range s.Addresses {
		switch change := landed.Changes[s.Chain.TokenAccount(a.Wallet)]; {
		case landed.Slot < a.FromSlot:
		case a.Cold:
			e.Cold += change
		default:
			e.Hot += change
		}
	}
	return e
}

// Pays reports whether some hot address received at least amount in the transaction.
func (s Set) Pays(landed chain.Transaction, amount usdc.Amount) bool {
	return slices.ContainsFunc(s.Addresses, func(a Address) bool {
		return !a.Cold && landed.Changes[s.Chain.TokenAccount(a.Wallet)] >= amount
	})
}

// Total is what the treasury as a whole gained.
func (e Effect) Total() usdc.Amount { return e.Hot + e.Cold }

// Split divides e into what went from hot to cold, which is negative for a refill, and what came from outside the
// treasury or left it. The two parts of outside never have opposite signs.
func (e Effect) Split() (toCold usdc.Amount, outside Effect) {
	switch {
	case e.Hot < 0 && e.Cold > 0:
		toCold = min(-e.Hot, e.Cold)
	case e.Hot > 0 && e.Cold < 0:
		toCold = -min(e.Hot, -e.Cold)
	}
	return toCold, Effect{Hot: e.Hot + toCold, Cold: e.Cold - toCold}
}
