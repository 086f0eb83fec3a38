package provision

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func emptyCache(t *testing.T) {
	t.Helper()
	t.Setenv("WAYFARE_CACHE", filepath.Join(t.TempDir(), "new cache"))
}

func TestEachVersionIsInstalledOnce(t *testing.T) {
	emptyCache(t)
	var installs atomic.Int32
	var callers errgroup.Group
	for i := range 12 {
		callers.Go(func() error {
			version := fmt.Sprint(i % 2)
			dir, err := Once(t.Context(), "tool", version, func(dir string) error {
				installs.Add(1)
				return os.WriteFile(filepath.Join(dir, version), nil, 0o600)
			})
			if err == nil {
				_, err = os.Stat(filepath.Join(dir, version))
			}
			return err
		})
	}
	require.NoError(t, callers.Wait())
	require.EqualValues(t, 2, installs.Load())
}

func requireInstallsAfresh(t *testing.T) {
	t.Helper()
	dir, err := Once(t.Context(), "tool", "1", func(dir string) error {
		return os.WriteFile(filepath.Join(dir, "whole"), nil, 0o600)
	})
	require.NoError(t, err)
	require.FileExists(t, filepath.Join(dir, "whole"))
	require.NoFileExists(t, filepath.Join(dir, "half"))
}

func TestAFailedInstallIsDoneAgain(t *testing.T) {
	emptyCache(t)
	_, err := Once(t.Context(), "tool", "1", func(dir string) error {
		return errors.Join(os.WriteFile(filepath.Join(dir, "half"), nil, 0o600), io.ErrUnexpectedEOF)
	})
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	requireInstallsAfresh(t)
}

func TestAnotherProcessIsWaitedForUntilItIsKilled(t *testing.T) {
	const asInstaller = "PROVISION_TEST_INSTALLER"
	if os.Getenv(asInstaller) != "" {
		_, err := Once(t.Context(), "tool", "1", func(dir string) error {
			require.NoError(t, os.WriteFile(filepath.Join(dir, "half"), nil, 0o600))
			fmt.Println("halfway")
			_, err := io.ReadAll(os.Stdin)
			return err
		})
		require.NoError(t, err)
		return
	}
	emptyCache(t)
	installer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	installer.Env = append(os.Environ(), asInstaller+"=1")
	_, err := installer.StdinPipe()
	require.NoError(t, err)
	output, err := installer.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, installer.Start())
	_, err = bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = Once(ctx, "tool", "1", func(string) error { return nil })
	require.ErrorIs(t, err, context.DeadlineExceeded)

	require.NoError(t, installer.Process.Kill())
	require.Error(t, installer.Wait())
	requireInstallsAfresh(t)
}

func TestAnUnusableCacheNamesTheSetting(t *testing.T) {
	t.Setenv("WAYFARE_CACHE", filepath.Join(os.Args[0], "under a file"))
	_, err := Cache()
	require.ErrorContains(t, err, "set WAYFARE_CACHE")
}
