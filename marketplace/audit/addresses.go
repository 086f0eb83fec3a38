package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/statement"
	"github.com/wayfare-market/wayfare/marketplace/treasury"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// An Address is one of the treasury's addresses, and what the chain shows in it.
type Address struct {
	Address chain.Address `json:"address"`
	// Role is "active", "retired", "cold" or "former cold".
	Role   string      `json:"role"`
	Amount usdc.Amount `json:"amount"`
}

func roleOf(a treasury.Address, t subject) string {
	switch {
	case a.Wallet == t.stated.Address:
		return "active"
	case a.Wallet == t.stated.Cold:
		return "cold"
	case a.Cold:
		return "former cold"
	}
	return "retired"
}

// checkAddresses compares the addresses that the book follows with those that the signer states.
func (r *Report) checkAddresses(t subject, holdings treasury.Holdings) {
	warn := func(format string, args ...any) { r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...)) }
	missing, err := t.set.Missing(t.stated)
	switch neverStated := errors.Is(t.unstated, statement.ErrNone) && !t.pinned && len(t.set.Addresses) == 1; {
	case neverStated:
		// So it is with a book that has just been upgraded.
		warn("%v", t.unstated)
	case t.unstated != nil || err != nil:
		r.find("%v", cmp.Or(t.unstated, err))
	case !t.pinned:
		warn("no signer's identity was given, so the audit believes the database that it is %s", t.signer)
	}
	for _, a := range missing {
		warn("the signer names %s, which the book does not follow yet", a.Wallet)
	}
	for _, a := range t.set.Addresses {
		holding, isActive := holdings.Of[a.Wallet], a.Wallet == t.stated.Address
		r.Addresses = append(r.Addresses, Address{a.Wallet, roleOf(a, t), holding.Amount})
		switch {
		case holding.Blocked && (isActive || holding.Amount > 0), isActive && !holding.Exists && len(t.stated.Retired) == 0:
			r.find("the treasury's USDC account is missing, frozen or has another owner, at %s", a.Wallet)
		case isActive && !holding.Exists:
			warn("the new address %s takes payments once a worker has opened its USDC account", a.Wallet)
		case a.Wallet == t.stated.Cold && (!holding.Exists || holding.Blocked):
			warn("nothing is swept until the cold address %s has a USDC account that can receive: send it some USDC", a.Wallet)
		}
	}
	if holdings.Hot > t.stated.HotLimit && t.stated.HotLimit > 0 {
		warn("the hot addresses hold %s, above their limit of %s", holdings.Hot, t.stated.HotLimit)
	}
}

func (r *Report) checkShortage(ctx context.Context, tx pgx.Tx, t subject) (err error) {
	if r.Shortage, err = treasury.ReadShortage(ctx, tx); err != nil {
		return err
	}
	if r.ShortBy > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("payouts wait for funds: move %s to %s", r.ShortBy, t.stated.Address))
	}
	if r.OverLimit > 0 {
		r.Warnings = append(r.Warnings, r.OverLimit.String()+" of payouts waits for room in the signer's daily limit")
	}
	return nil
}
