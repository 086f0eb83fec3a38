package chain

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mr-tron/base58"
)

// A Family is a group of networks that share their keys and their way of spelling bytes, such as Solana's mainnet
// and devnet.
type Family uint8

// The families that Wayfare supports.
const (
	Solana Family = iota
)

var families = [...]struct {
	name string
	// namespace is the part of a CAIP-2 network identifier before the colon.
	namespace string
	// signatureType is what x402's sign-in-with-x extension calls the family's signatures.
	signatureType             string
	signatureBytes, txIDBytes int
	encode                    func([]byte) string
	decode                    func(text string, size int) ([]byte, error)
}{
	Solana: {
		name: "Solana", namespace: "solana", signatureType: "ed25519", signatureBytes: 64, txIDBytes: 64,
		encode: base58.Encode, decode: decodeBase58,
	},
}

// FamilyOf returns the family of the network with a CAIP-2 identifier, such as "solana:5eykt4Us...".
func FamilyOf(networkID string) (Family, error) {
	namespace, _, _ := strings.Cut(networkID, ":")
	for family, about := range families {
		if about.namespace == namespace {
			return Family(family), nil
		}
	}
	return 0, fmt.Errorf("unknown network %q", networkID)
}

// String is the family's name as people and sign-in messages write it.
func (f Family) String() string { return families[f].name }

// SignatureType is the "type" of the family's signatures in sign-in-with-x.
func (f Family) SignatureType() string { return families[f].signatureType }

// Encode spells a signature or an address as the family's wallets do.
func (f Family) Encode(raw []byte) string { return families[f].encode(raw) }

// ParseSignature reads a signature that Encode, or one of the family's wallets, has spelt.
func (f Family) ParseSignature(text string) ([]byte, error) {
	return families[f].decode(text, families[f].signatureBytes)
}

// A TxID names a transaction on its network. On Solana it is the transaction's first signature, in base58.
type TxID string

func (id TxID) String() string { return string(id) }

// ParseTxID checks a transaction's id that comes from outside, such as from an operator or a facilitator.
func ParseTxID(text string) (TxID, error) {
	for _, family := range families {
		if raw, err := family.decode(text, family.txIDBytes); err == nil {
			return TxID(family.encode(raw)), nil
		}
	}
	return "", fmt.Errorf("%.100q is not a transaction's signature", text)
}

func decodeBase58(text string, size int) ([]byte, error) {
	// Decoding takes quadratic time, so text that is far too long is refused first.
	if len(text) > 2*size {
		return nil, fmt.Errorf("it is longer than %d bytes", size)
	}
	raw, err := base58.Decode(text)
	if err != nil {
		return nil, errors.New("it is not base58")
	}
	if len(raw) != size {
		return nil, fmt.Errorf("it has %d bytes, not %d", len(raw), size)
	}
	return raw, nil
}
