package solana_test

import (
	"slices"
	"strings"
	"testing"

	sol "github.com/gagliardetto/solana-go"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/wayfare-market/wayfare/x402/solana"
)

func TestAKeyIsReadHoweverItWasSaved(t *testing.T) {
	key := sol.NewWallet().PrivateKey
	file := string(solana.FormatKey(solana.Key(key)))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
	require.NoError(t, err)
	for _, text := range []string{file, "\ufeff" + strings.ReplaceAll(file, ",", ",\r\n  ") + "\r\n", utf16, key.String() + "\n"} {
		read, err := solana.ParseKey([]byte(text))
		require.NoError(t, err)
		require.Equal(t, solana.Key(key), read)
	}
}

func TestABadKeyIsRefusedWithoutBeingQuoted(t *testing.T) {
	key := sol.NewWallet().PrivateKey
	mismatched := slices.Concat(key[:32], sol.NewWallet().PublicKey().Bytes())
	for _, text := range []string{"[]", key.PublicKey().String(), key.String()[5:],
		string(solana.FormatKey(solana.Key(mismatched))), "plum otter quay"} {
		_, err := solana.ParseKey([]byte(text))
		require.ErrorContains(t, err, "no Solana private key")
		require.NotContains(t, err.Error(), text)
	}
}
