package keys_test

import (
	"crypto/ed25519"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/custody/keys"
	"github.com/wayfare-market/wayfare/dev/testvault"
	"github.com/wayfare-market/wayfare/x402/chain"
	"github.com/wayfare-market/wayfare/x402/solana"
)

// sign signs with the ring's key for address, and requires any signature to be that wallet's.
func sign(t *testing.T, ring keys.Ring, address chain.Address) error {
	t.Helper()
	key, err := ring.Open(address)
	if err != nil {
		return err
	}
	require.Equal(t, address, key.Address())
	signature, err := key.Sign(t.Context(), []byte("a message"))
	if err == nil {
		require.True(t, ed25519.Verify(address.Bytes(), []byte("a message"), signature))
	}
	return err
}

func TestAKeyInAFileSignsOnlyForItsOwnAddress(t *testing.T) {
	ring, key, other := keys.Ring{Dir: filepath.Join(t.TempDir(), "keys")}, solana.NewKey(), solana.NewKey().Address()
	require.NoError(t, ring.Add(key))
	require.NoError(t, sign(t, ring, key.Address()))
	require.ErrorIs(t, sign(t, ring, other), keys.ErrNoKey)

	file := filepath.Join(ring.Dir, key.Address().String()+".json")
	found, err := os.Stat(file)
	require.NoError(t, err)
	require.Zero(t, found.Mode().Perm()&0o077)
	misnamed := filepath.Join(ring.Dir, other.String()+".json")
	require.NoError(t, os.Rename(file, misnamed))
	require.ErrorContains(t, sign(t, ring, other), "does not hold the key")
	for _, damaged := range []string{"", "{}", `{"private": "AAAA"}`} {
		require.NoError(t, os.WriteFile(misnamed, []byte(damaged), 0o600))
		require.ErrorContains(t, sign(t, ring, other), "does not hold the key")
	}
}

func TestAKeyInVault(t *testing.T) {
	vault, ring, ctx := testvault.New(t), keys.Ring{Dir: t.TempDir()}, t.Context()
	add := func(t *testing.T, name string) (keys.Transit, chain.Address) {
		t.Helper()
		where := vault.NewKey(name, "ed25519")
		address, err := ring.AddTransit(ctx, where)
		require.NoError(t, err)
		require.NoError(t, sign(t, ring, address))
		return where, address
	}

	t.Run("stays the same wallet when it is rotated, and the new version is another", func(t *testing.T) {
		where, first := add(t, "rotated")
		vault.Call(http.MethodPost, "transit/keys/rotated/rotate", "")
		require.NoError(t, sign(t, ring, first))
		second, err := ring.AddTransit(ctx, where)
		require.NoError(t, err)
		require.NotEqual(t, first, second)
		require.NoError(t, sign(t, ring, second))
		require.NoError(t, sign(t, ring, first))
	})
	t.Run("signs again once a revoked token is replaced", func(t *testing.T) {
		where, address := add(t, "renewed")
		text, err := os.ReadFile(where.TokenFile)
		require.NoError(t, err)
		token := strings.TrimSpace(string(text))
		vault.Call(http.MethodPost, "auth/token/revoke", fmt.Sprintf(`{"token": %q}`, token))
		err = sign(t, ring, address)
		require.ErrorContains(t, err, "permission denied")
		require.NotContains(t, err.Error(), token)
		require.NoError(t, os.WriteFile(where.TokenFile, []byte(vault.NewToken("renewed")), 0o600))
		require.NoError(t, sign(t, ring, address))
	})
	t.Run("is not taken for a new key of the same name", func(t *testing.T) {
		_, address := add(t, "remade")
		vault.Call(http.MethodPost, "transit/keys/remade/config", `{"deletion_allowed": true}`)
		vault.Call(http.MethodDelete, "transit/keys/remade", "")
		vault.NewKey("remade", "ed25519")
		require.ErrorContains(t, sign(t, ring, address), "is no longer the key of")
	})
	t.Run("is added only if it can sign for a wallet", func(t *testing.T) {
		empty, good := keys.Ring{Dir: t.TempDir()}, vault.NewKey("good", "ed25519")
		untrusted, misspelt, tokenless := good, good, good
		untrusted.CAFile, misspelt.URL, tokenless.TokenFile = "", strings.Replace(good.URL, "/keys/", "/sign/", 1), "hvs.secret"
		readOnly := vault.NewKey("read-only", "ed25519")
		vault.Call(http.MethodPut, "sys/policies/acl/read-only",
			`{"policy": "path \"transit/keys/read-only\" { capabilities = [\"read\"] }"}`)
		for want, where := range map[string]keys.Transit{
			`its type is "aes256-gcm96"`: vault.NewKey("aes", "aes256-gcm96"), `"ecdsa-p256"`: vault.NewKey("p256", "ecdsa-p256"),
			"certificate": untrusted, "URL is like": misspelt, "cannot read the file": tokenless, "permission denied": readOnly,
		} {
			_, err := empty.AddTransit(ctx, where)
			require.ErrorContains(t, err, want)
			require.NotContains(t, err.Error(), "hvs.")
		}
		added, err := empty.Addresses()
		require.NoError(t, err)
		require.Empty(t, added)
	})
	t.Run("says so while Vault is sealed", func(t *testing.T) {
		_, address := add(t, "sealed")
		vault.Call(http.MethodPut, "sys/seal", "")
		require.ErrorContains(t, sign(t, ring, address), "Vault is sealed")
	})
}
