package agent

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestConcurrentWritersLoseNoSecret(t *testing.T) {
	t.Parallel()
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	var writers errgroup.Group
	for i := range 8 {
		writers.Go(func() error { return a.SetSecret("https://A.example:443/x", strconv.Itoa(i), "value") })
	}
	require.NoError(t, writers.Wait())
	contents, err := vault{a}.read(&a.vaults)
	require.NoError(t, err)
	require.Len(t, contents.Entries["https://a.example"].Secrets, 8)
}

func TestANewLoginEndsKeptSessions(t *testing.T) {
	t.Parallel()
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	earlierRun := vault{a}.sessions()
	require.NoError(t, earlierRun.SaveSession("a.example", "key", []byte("old")))
	require.NoError(t, a.SetLogin("https://www.a.example", "me", "new"))
	require.NoError(t, earlierRun.SaveSession("a.example", "key", []byte("old, and late")))
	session, err := vault{a}.sessions().LoadSession("a.example", "key")
	require.NoError(t, err)
	require.Nil(t, session)
}

func TestAVaultWithoutItsKeyIsNotReplaced(t *testing.T) {
	t.Parallel()
	a, err := Open(t.TempDir())
	require.NoError(t, err)
	require.NoError(t, a.SetLogin("https://a.example", "me", "one"))
	require.NoError(t, os.Remove(vault{a}.keyPath()))
	require.ErrorContains(t, a.SetLogin("https://b.example", "me", "two"), "vault.key")
}

type fakeKeyring struct {
	secrets map[string]string
	fault   error
}

func (k *fakeKeyring) Get(_, account string) (string, error) { return k.secrets[account], k.fault }

func (k *fakeKeyring) Set(_, account, secret string) error {
	k.secrets = with(k.secrets, account, secret)
	return k.fault
}

func TestTheKeyIsInTheKeyringIfOneAnswers(t *testing.T) {
	t.Parallel()
	locked := errors.New("locked")
	for place, keyring := range map[string]*fakeKeyring{KeyInKeyring: {}, KeyInFile: {fault: locked}} {
		home := t.TempDir()
		process := func() *Agent {
			a, err := Open(home)
			require.NoError(t, err)
			a.memory.keyring = keyring
			return a
		}
		require.NoError(t, process().SetLogin("https://a.example", "me", "one"))
		found, err := process().VaultKey()
		require.NoError(t, err)
		require.Equal(t, place, found)
		keyFile, err := os.ReadFile(vault{process()}.keyPath())
		require.NoError(t, err)
		require.Equal(t, place == KeyInFile, strings.Contains(string(keyFile), "AGE-SECRET-KEY"))

		keyring.fault = locked
		require.Equal(t, place == KeyInFile, process().SetLogin("https://b.example", "me", "two") == nil)
		keyring.fault = nil
		password, _, err := vault{process()}.Secret("https://a.example", "password")
		require.NoError(t, err)
		require.Equal(t, "one", password)
	}
}
