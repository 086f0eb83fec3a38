// Package ledger is a double-entry book in PostgreSQL.
//
// The book is append-only, every entry balances, a key is posted at most once,
// and no liability goes below zero. The database enforces all four, so they
// hold for any program that writes to it. A mistake is mended by another entry.
package ledger

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

var (
	// ErrInsufficientFunds means that an entry would take a liability below zero.
	ErrInsufficientFunds = errors.New("insufficient funds")
	// ErrKeyReused means that a key was already posted with other contents.
	ErrKeyReused = errors.New("the key belongs to a different entry")
)

// An Account is a name such as "liabilities:balance:ADDRESS". Its first part is
// assets, liabilities, revenue or equity. It exists once something is posted to it.
type Account string

// IsAsset reports whether the account stands for money that is held, such as a treasury. The other accounts say whose
// that money is. An asset grows with postings from it, and any other account with postings to it.
func (a Account) IsAsset() bool { return strings.HasPrefix(string(a), "assets:") }

// A Posting debits From and credits To. A deposit goes from an asset to its owner's account.
type Posting struct {
	From   Account     `json:"from"`
	To     Account     `json:"to"`
	Amount usdc.Amount `json:"amount"`
}

// An Entry is postings that are booked together, in order, or not at all.
type Entry struct {
	// Key makes posting idempotent. It names what caused the entry, such as "payment:ID".
	Key string `json:"key"`
	// Kind groups entries in reports.
	Kind     string    `json:"kind"`
	Postings []Posting `json:"postings"`
}

// Names are limited to characters that have no special meaning in an exported journal or a spreadsheet.
var (
	validName    = regexp.MustCompile(`^[A-Za-z0-9][\w.:-]*$`)
	validAccount = regexp.MustCompile(`^(assets|liabilities|revenue|equity)(:[\w.-]+)+$`)
)

const maxNameBytes = 200

// Validate returns an error unless a is a well-formed name.
func (a Account) Validate() error {
	if len(a) > maxNameBytes || !validAccount.MatchString(string(a)) {
		return fmt.Errorf("%q is not an account name, such as assets:treasury", a)
	}
	return nil
}

// Validate returns an error unless e is well formed. Posting an entry validates it.
func (e Entry) Validate() error {
	for _, name := range []string{e.Key, e.Kind} {
		if len(name) > maxNameBytes || !validName.MatchString(name) {
			return fmt.Errorf("a key or kind is 1 to %d letters, digits and _.:-, not %q", maxNameBytes, name)
		}
	}
	if len(e.Postings) == 0 {
		return errors.New("the entry has no postings")
	}
	for _, p := range e.Postings {
		if err := cmp.Or(p.From.Validate(), p.To.Validate()); err != nil {
			return err
		}
		if p.Amount <= 0 || p.From == p.To {
			return fmt.Errorf("cannot post %s from %s to %s", p.Amount, p.From, p.To)
		}
	}
	return nil
}

// inputHash is stored with each entry. It distinguishes a repeat of the entry from a different entry under the same
// key, and lets an audit notice a posting that was altered.
func (e Entry) inputHash() []byte {
	text := []byte(e.Kind)
	for _, p := range e.Postings {
		text = fmt.Appendf(text, "\n%s %s %d", p.From, p.To, p.Amount)
	}
	hash := sha256.Sum256(text)
	return hash[:]
}
