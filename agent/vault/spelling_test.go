package vault

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
)

func TestAnEntryOpensUnderEitherSpellingOfItsHost(t *testing.T) {
	v := New(home.New(t.TempDir()))
	require.NoError(t, v.update(func(c *vaultContents) error {
		c.Entries["https://bücher.de"] = storedEntry{entrySecrets: entrySecrets{Secrets: map[string]string{"key": "tern-7"}}}
		return nil
	}))
	for _, origin := range []string{"https://bücher.de", "https://xn--bcher-kva.de"} {
		value, _, err := v.Secret(origin, "key")
		require.NoError(t, err)
		require.Equal(t, "tern-7", value)
	}
	require.NoError(t, v.RemoveEntry("https://BÜCHER.de"))
	entries, err := v.Entries()
	require.NoError(t, err)
	require.Empty(t, entries)
}
