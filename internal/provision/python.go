package provision

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wayfare-market/wayfare/internal/child"
)

// Python returns the folder of the programs of some packages from PyPI, installing them on first use.
// requirements must pin every package that is needed, as "name==version": no other is fetched, and none is built.
func Python(ctx context.Context, progress io.Writer, name string, requirements ...string) (binDir string, err error) {
	prefix, err := Conda(ctx, progress, "python", "python=3.12")
	if err != nil {
		return "", err
	}
	dir, err := Once(ctx, name, prefix+" "+strings.Join(requirements, " "), func(dir string) error {
		return Step(progress, "Installing the Python packages of "+name, func() error {
			if err := child.Run(ctx, exec.Command(filepath.Join(prefix, "bin", "python"), "-I", "-m", "venv", dir)); err != nil {
				return err
			}
			args := append([]string{"install", "--quiet", "--no-deps", "--only-binary", ":all:"}, requirements...)
			pip := exec.Command(filepath.Join(dir, "bin", "pip"), args...)
			if err := child.Run(ctx, pip); err != nil {
				return fmt.Errorf("%w\nCheck that PyPI is reachable (behind a proxy, set HTTPS_PROXY), then run the command again", err)
			}
			return nil
		})
	})
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "bin"), nil
}
