package solana

import (
	"bytes"
	"errors"
	"fmt"

	sol "github.com/gagliardetto/solana-go"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ParseKey reads a private key as the Solana CLI saves it, a JSON list of 64
// numbers, or as wallets export it, in base58. Its errors never quote the text.
func ParseKey(text []byte) (sol.PrivateKey, error) {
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
		return nil, errors.New("this is no Solana private key: give a keypair file (a list of 64 numbers) or the 64-byte key in base58, not an address or a seed phrase")
	}
	return key, nil
}

// FormatKey writes a private key as the Solana CLI does.
func FormatKey(key sol.PrivateKey) []byte {
	return bytes.ReplaceAll(fmt.Append(nil, []byte(key)), []byte(" "), []byte(","))
}
