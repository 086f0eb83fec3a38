package agent

import (
	"os"
	"strconv"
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
