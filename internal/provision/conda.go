package provision

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wayfare-market/wayfare/internal/child"
)

// Conda returns the prefix of an environment that holds specs, such as
// "nodejs=22", installing it from conda-forge on first use. It reports to
// progress, which may be nil, only when it installs.
func Conda(ctx context.Context, progress io.Writer, name string, specs ...string) (prefix string, err error) {
	wanted := strings.Join(specs, " ")
	dir, err := Once(ctx, name, wanted, func(dir string) error {
		installer, err := findInstaller(ctx, progress)
		if err != nil {
			return err
		}
		return Step(progress, "Installing "+wanted+" from conda-forge", func() error {
			return createEnvironment(ctx, installer, dir, specs)
		})
	})
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "env"), nil
}

func findInstaller(ctx context.Context, progress io.Writer) (string, error) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return fetchMicromamba(ctx, progress, micromambaRelease)
}

func createEnvironment(ctx context.Context, installer, dir string, specs []string) error {
	// Packages are unpacked in a folder of this install's own. A shared one could
	// keep a half-written package from a killed run.
	scratch := filepath.Join(dir, "scratch")
	cmd := exec.Command(installer, append([]string{
		"create", "--yes", "--quiet", "--prefix", filepath.Join(dir, "env"),
		"--override-channels", "--channel", "conda-forge",
	}, specs...)...)
	cmd.Env = append(os.Environ(),
		"CONDA_PKGS_DIRS="+filepath.Join(scratch, "pkgs"),
		"MAMBA_ROOT_PREFIX="+scratch,
	)
	if err := child.Run(ctx, cmd); err != nil {
		if ctx.Err() != nil {
			return err
		}
		return fmt.Errorf("%w\nCheck that conda-forge is reachable (behind a proxy, set HTTPS_PROXY) "+
			"and that %s has free space, then run the command again",
			err, filepath.Dir(dir))
	}
	return os.RemoveAll(scratch)
}
