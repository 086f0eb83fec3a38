package agent

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn"
)

func TestALoginThatIsLockedOrRemovedStaysInNoRecording(t *testing.T) {
	t.Parallel()
	for way, withdraw := range map[string]func(*club) error{
		"lock": func(c *club) error { return c.LockEntry(c.origin, "correct horse") },
		"set --owner-only": func(c *club) error {
			return c.Save(c.origin, Secret{Name: "key", Value: "k", Passphrase: "correct horse"})
		},
		"remove":            func(c *club) error { return c.RemoveEntry(c.origin) },
		"remove --username": func(c *club) error { return c.RemoveLogin(c.origin, "mara") },
		"remove --secret":   func(c *club) error { return c.RemoveSecret(c.origin, "password") },
	} {
		c := newClub(t)
		record := func(intent, url string) string {
			path, _, err := c.keepRecording("other.example", intent, learn.Recording{Exchanges: []learn.Exchange{{URL: "https://other.example/"}, {URL: url}}})
			require.NoError(t, err)
			return path
		}
		signedIn, elsewhere := record("sign in by way of the club", c.origin+"/login"), record("read", "https://other.example/news")
		require.NoError(t, c.SetLogin(c.origin, "mara", clubPassword))
		require.Error(t, c.LockEntry(c.origin, "short"))
		require.FileExists(t, signedIn)

		require.NoError(t, withdraw(c), way)
		require.NoFileExists(t, signedIn, way)
		require.FileExists(t, elsewhere, way)
	}
}
