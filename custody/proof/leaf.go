// Package proof is the format of the book's Merkle log, and the checks that a wallet makes of it. It does no I/O.
//
// The log is an RFC 6962 tree. Each entry of the book adds one leaf for the whole entry, which only the audit reads,
// and then one leaf for each wallet that the entry touches. A wallet's leaf says nothing of any other wallet. Every
// leaf has a random salt, so the hashes in a proof cannot be used to test guesses about the leaves beside it.
//
// A leaf's bytes are signed for good. A change to how an existing entry is written would fail every audit.
package proof

import (
	"encoding/json"
	"maps"
	"time"

	"github.com/wayfare-market/wayfare/ledger/usdc"
)

// Amounts has an amount for each of a wallet's accounts, by a name such as "balance". It holds no zeros.
type Amounts map[string]usdc.Amount

// The accounts that a wallet can spend or withdraw from.
const (
	Balance  = "balance"
	Earnings = "earnings"
)

// Plus returns the sum of a and b, and changes neither.
func (a Amounts) Plus(b Amounts) Amounts {
	sum := Amounts{}
	maps.Copy(sum, a)
	for name, amount := range b {
		sum[name] += amount
	}
	maps.DeleteFunc(sum, func(_ string, amount usdc.Amount) bool { return amount == 0 })
	return sum
}

// A Side is what one entry did to one wallet. It leaves out the entry's key, which can be the memo of another
// wallet's transaction on the chain.
type Side struct {
	Kind     string    `json:"kind"`
	BookedAt time.Time `json:"booked_at"`
	Changes  Amounts   `json:"changes"`
	// Spent is the price, if the wallet bought something with its funds at the market.
	Spent usdc.Amount `json:"spent,omitempty"`
	// Transaction is the wallet's own payment on the chain, if the entry books one, and Paid is its amount.
	Transaction string      `json:"transaction,omitempty"`
	Paid        usdc.Amount `json:"paid,omitempty"`
}

// A WalletLeaf is the leaf for one wallet's side of an entry.
type WalletLeaf struct {
	Salt   string `json:"salt"`
	Wallet string `json:"wallet"`
	// Sequence counts the wallet's leaves from 1, so that none can be left out between two others.
	Sequence int64 `json:"sequence"`
	Side
	// Balances are the wallet's accounts after the entry.
	Balances Amounts `json:"balances"`
}

// Next returns the leaf that follows l. A wallet's first leaf follows one that has only Wallet set.
func (l WalletLeaf) Next(side Side, salt string) WalletLeaf {
	return WalletLeaf{Salt: salt, Wallet: l.Wallet, Sequence: l.Sequence + 1, Side: side, Balances: l.Balances.Plus(side.Changes)}
}

// Text returns the bytes that are hashed.
func (l WalletLeaf) Text() string { return text(l) }

// An EntryLeaf is the leaf for a whole entry. It has no wallet, so it cannot pass for a WalletLeaf.
type EntryLeaf struct {
	Salt     string    `json:"salt"`
	Key      string    `json:"key"`
	Kind     string    `json:"kind"`
	BookedAt time.Time `json:"booked_at"`
	// Postings each read "FROM TO MICRO-USDC".
	Postings []string `json:"postings"`
}

// Text returns the bytes that are hashed.
func (l EntryLeaf) Text() string { return text(l) }

func text[T WalletLeaf | EntryLeaf | Side](value T) string {
	// Only a year outside 0 to 9999 can fail. The text is then empty, and no check accepts that.
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
