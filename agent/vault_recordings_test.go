package agent

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/vault"
	"github.com/wayfare-market/wayfare/learn/trace"
)

func TestALoginThatIsLockedOrRemovedStaysInNoRecording(t *testing.T) {
	t.Parallel()
	for way, withdraw := range map[string]func(*club) error{
		"lock": func(c *club) error { return c.Vault.LockEntry(c.origin, "correct horse") },
		"set --owner-only": func(c *club) error {
			return c.Vault.Save(c.origin, vault.Secret{Name: "key", Value: "k", Passphrase: "correct horse"})
		},
		"remove":            func(c *club) error { return c.Vault.RemoveEntry(c.origin) },
		"remove --username": func(c *club) error { return c.Vault.RemoveLogin(c.origin, "mara") },
		"remove --secret":   func(c *club) error { return c.Vault.RemoveSecret(c.origin, "password") },
	} {
		c := newClub(t)
		record := func(intent, url string) string {
			path, _, err := c.Recordings.Keep("other.example", intent,
				trace.Recording{Exchanges: []trace.Exchange{{URL: "https://other.example/"}, {URL: url}}})
			require.NoError(t, err)
			return path
		}
		signedIn, elsewhere := record("sign in by way of the club", c.origin+"/login"), record("read",
			"https://other.example/news")
		require.NoError(t, c.Vault.SetLogin(c.origin, "mara", clubPassword))
		require.Error(t, c.Vault.LockEntry(c.origin, "short"))
		require.FileExists(t, signedIn)

		require.NoError(t, withdraw(c), way)
		require.NoFileExists(t, signedIn, way)
		require.FileExists(t, elsewhere, way)
	}
}
