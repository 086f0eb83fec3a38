package vault

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/cookies"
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

func TestWhatIsEndedUnderOneSpellingDoesNotComeBackFromTheOther(t *testing.T) {
	v := New(home.New(t.TempDir()))
	require.NoError(t, v.update(func(c *vaultContents) error {
		for _, site := range []string{"bücher.de", "xn--bcher-kva.de"} {
			c.Sessions[site] = map[string][]byte{"key": []byte("the previous account")}
			c.Cookies[site] = []cookies.Cookie{{Name: "session", Value: "the previous account"}}
		}
		return nil
	}))
	require.NoError(t, v.SetSecret("https://bücher.de", "cookie", "session=another"))
	session, err := v.Sessions().LoadSession("xn--bcher-kva.de", "key")
	require.NoError(t, err)
	require.Nil(t, session)
	imported, err := v.Cookies("xn--bcher-kva.de")
	require.NoError(t, err)
	require.Empty(t, imported)
}
