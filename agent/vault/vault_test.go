package vault

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/wayfare-market/wayfare/agent/home"
)

func TestConcurrentWritersLoseNoSecret(t *testing.T) {
	t.Parallel()
	v := New(home.New(t.TempDir()))
	var writers errgroup.Group
	for i := range 8 {
		writers.Go(func() error { return v.SetSecret("https://A.example:443/x", strconv.Itoa(i), "value") })
	}
	require.NoError(t, writers.Wait())
	contents, err := v.read(&v.decoded)
	require.NoError(t, err)
	require.Len(t, contents.Entries["https://a.example"].Secrets, 8)
}

func TestASitesKeptSessionsAreBounded(t *testing.T) {
	t.Parallel()
	v := New(home.New(t.TempDir()))
	for i := range maxSessionsPerSite + 2 {
		require.NoError(t, v.Sessions().SaveSession("a.example", strconv.Itoa(i), []byte("session")))
	}
	contents, err := v.contents()
	require.NoError(t, err)
	require.Len(t, contents.Sessions["a.example"], maxSessionsPerSite)
	require.Contains(t, contents.Sessions["a.example"], strconv.Itoa(maxSessionsPerSite+1))
}

func TestANewLoginEndsKeptSessions(t *testing.T) {
	t.Parallel()
	v := New(home.New(t.TempDir()))
	earlierRun := v.Sessions()
	require.NoError(t, earlierRun.SaveSession("a.example", "key", []byte("old")))
	require.NoError(t, v.SetLogin("https://www.a.example", "me", "new"))
	require.NoError(t, earlierRun.SaveSession("a.example", "key", []byte("old, and late")))
	session, err := v.Sessions().LoadSession("a.example", "key")
	require.NoError(t, err)
	require.Nil(t, session)
}

func TestAVaultWithoutItsKeyIsNotReplaced(t *testing.T) {
	t.Parallel()
	v := New(home.New(t.TempDir()))
	require.NoError(t, v.SetLogin("https://a.example", "me", "one"))
	require.NoError(t, os.Remove(v.keys.path()))
	require.ErrorContains(t, v.SetLogin("https://b.example", "me", "two"), "vault.key")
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
		dir := t.TempDir()
		process := func() *Vault {
			v := New(home.New(dir))
			v.keys.testKeyring = keyring
			return v
		}
		require.NoError(t, process().SetLogin("https://a.example", "me", "one"))
		found, err := process().KeyPlace()
		require.NoError(t, err)
		require.Equal(t, place, found)
		keyFile, err := os.ReadFile(process().keys.path())
		require.NoError(t, err)
		require.Equal(t, place == KeyInFile, strings.Contains(string(keyFile), "AGE-SECRET-KEY"))

		keyring.fault = locked
		require.Equal(t, place == KeyInFile, process().SetLogin("https://b.example", "me", "two") == nil)
		keyring.fault = nil
		password, _, err := process().Secret("https://a.example", "password")
		require.NoError(t, err)
		require.Equal(t, "one", password)
	}
}
