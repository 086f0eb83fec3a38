// Package chain is what the rest of Wayfare knows about a payment network: addresses, blocks, transactions, and
// the interfaces that a network's own package, such as x402/solana, implements.
//
// It imports no network's SDK and makes no request. An address has exactly one spelling, so two addresses are the
// same wallet if and only if their texts are equal. The database and the ledger's account names rely on that.
package chain

import (
	"fmt"

	"github.com/oasisprotocol/curve25519-voi/curve"
)

// An Address names a wallet, or another account, on the networks of one Family. It is comparable.
// The zero Address stands for "nobody". It is Solana's all-zero key, which no wallet has.
type Address struct {
	family Family
	bytes  [32]byte
}

// SolanaAddress returns the address of a Solana public key.
func SolanaAddress(key [32]byte) Address { return Address{Solana, key} }

// ParseAddress reads an address, and tells its family from its spelling.
func ParseAddress(text string) (Address, error) {
	key, err := decodeBase58(text, len(Address{}.bytes))
	if err != nil {
		return Address{}, fmt.Errorf("%.100q is not an address: %w", text, err)
	}
	return SolanaAddress([32]byte(key)), nil
}

// Family says which networks the address is valid on.
func (a Address) Family() Family { return a.family }

// Bytes is the address as its network encodes it.
func (a Address) Bytes() []byte { return a.bytes[:] }

// String is the address's one spelling.
func (a Address) String() string { return a.family.Encode(a.Bytes()) }

// IsZero reports whether a is the zero Address.
func (a Address) IsZero() bool { return a == Address{} }

// CanSign reports whether any private key can have this address. A Solana token account, for example, has an
// address that is deliberately off the Ed25519 curve, so money that is sent to it as if to a wallet is lost.
func (a Address) CanSign() bool {
	compressed := curve.CompressedEdwardsY(a.bytes)
	_, err := new(curve.EdwardsPoint).SetCompressedY(&compressed)
	return err == nil
}

// MarshalText implements encoding.TextMarshaler.
func (a Address) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Address) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAddress(string(text))
	return err
}

// Scan implements sql.Scanner, for a text column that is not null.
func (a *Address) Scan(column any) (err error) {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("an address cannot be read from %T", column)
	}
	*a, err = ParseAddress(text)
	return err
}
