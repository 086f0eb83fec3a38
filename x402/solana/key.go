package solana

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	sol "github.com/gagliardetto/solana-go"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Key is a wallet's private key, in memory. It implements chain.Signer.
type Key []byte

// PrivateKey is a private key of either type: this package's, or solana-go's.
type PrivateKey interface{ Key | sol.PrivateKey }

// NewKey makes a random key.
func NewKey() Key { return Key(sol.NewWallet().PrivateKey) }

// Address is the address of the key's wallet.
func (k Key) Address() chain.Address { return chain.SolanaAddress(sol.PrivateKey(k).PublicKey()) }

// Sign implements chain.Signer.
func (k Key) Sign(_ context.Context, message []byte) ([]byte, error) {
	signature, err := sol.PrivateKey(k).Sign(message)
	return signature[:], err
}

// PublicKey converts a Solana address to solana-go's type.
func PublicKey(address chain.Address) sol.PublicKey { return sol.PublicKeyFromBytes(address.Bytes()) }

// Verify implements chain.Verifier. A Solana signature is checked without asking the network.
func (*Chain) Verify(_ context.Context, wallet chain.Address, message, signature []byte) (bool, error) {
	wellFormed := wallet.Family() == chain.Solana && len(signature) == sol.SignatureLength
	return wellFormed && PublicKey(wallet).Verify(message, sol.SignatureFromBytes(signature)), nil
}

// ParseKey reads a private key as the Solana CLI saves it, a JSON list of 64
// numbers, or as wallets export it, in base58. Its errors never quote the text.
func ParseKey(text []byte) (Key, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("read the key: %w", err)
	}
	text = bytes.TrimSpace(text)
	var key sol.PrivateKey
	if bytes.HasPrefix(text, []byte("[")) {
		key, err = sol.PrivateKeyFromSolanaKeygenFileBytes(text)
	} else {
		key, err = sol.PrivateKeyFromBase58(string(text))
	}
	if err != nil {
		return nil, errors.New("this is no Solana private key: give a keypair file (a list of 64 numbers) " +
			"or the 64-byte key in base58, not an address or a seed phrase")
	}
	return Key(key), nil
}

// FormatKey writes a private key as the Solana CLI does.
func FormatKey(key Key) []byte {
	return bytes.ReplaceAll(fmt.Append(nil, []byte(key)), []byte(" "), []byte(","))
}
