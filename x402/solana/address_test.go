package solana_test

import (
	"strings"
	"testing"

	sol "github.com/gagliardetto/solana-go"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// Package chain reads addresses without solana-go, and stored addresses were written by solana-go.
func FuzzAddressesAndSignaturesAreReadAsSolanaGoReadsThem(f *testing.F) {
	key := solana.NewKey()
	address, signature := key.Address().String(), chain.Solana.Encode(key)
	for _, text := range []string{
		address, address[1:], "1" + address, address + " ", "0" + address[1:], "é" + address[2:], signature, "1" + signature,
		solana.Devnet.TokenAccount(key.Address()).String(), "0x036CbD53842c5426634e7929541eC2318f3dCF7e", "",
		strings.Repeat("1", 31), strings.Repeat("1", 32), strings.Repeat("1", 33), strings.Repeat("1", 64),
		strings.Repeat("z", 43), strings.Repeat("z", 44), strings.Repeat("z", 88), strings.Repeat("z", 5000),
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		theirs, theirErr := sol.PublicKeyFromBase58(text)
		ours, err := chain.ParseAddress(text)
		require.Equal(t, theirErr == nil, err == nil, "%v, %v", theirErr, err)
		if err == nil {
			require.Equal(t, text, ours.String())
			require.Equal(t, theirs, solana.PublicKey(ours))
			require.Equal(t, theirs.IsOnCurve(), ours.CanSign())
			require.Equal(t, theirs.IsZero(), ours.IsZero())
		}
		_, theirErr = sol.SignatureFromBase58(text)
		id, err := chain.ParseTxID(text)
		require.Equal(t, theirErr == nil, err == nil, "%v, %v", theirErr, err)
		if err == nil {
			require.Equal(t, text, id.String())
		}
	})
}
