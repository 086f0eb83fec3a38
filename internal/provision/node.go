package provision

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/wayfare-market/wayfare/internal/child"
)

// Node installs Node.js if it is missing, and returns the folder of its programs.
func Node(ctx context.Context, progress io.Writer) (binDir string, err error) {
	prefix, err := Conda(ctx, progress, "node", "nodejs=22")
	if err != nil {
		return "", err
	}
	return filepath.Join(prefix, "bin"), nil
}

// NodePackage copies the npm package in source to dir, which must not hold it
// yet, and links its node_modules to the cache, where the packages of its lock
// file are installed once. It returns the path of node.
func NodePackage(ctx context.Context, progress io.Writer, name string, source fs.FS, dir string) (node string, err error) {
	binDir, err := Node(ctx, progress)
	if err != nil {
		return "", err
	}
	manifest, err := fs.ReadFile(source, "package.json")
	if err != nil {
		return "", err
	}
	lock, err := fs.ReadFile(source, "package-lock.json")
	if err != nil {
		return "", err
	}
	cached, err := Once(ctx, name, string(manifest)+string(lock), func(cached string) error {
		return Step(progress, "Installing the npm packages of "+name, func() error {
			return installPackages(ctx, binDir, cached, manifest, lock)
		})
	})
	if err != nil {
		return "", err
	}
	if err := os.CopyFS(dir, withoutModules{source}); err != nil {
		return "", err
	}
	return filepath.Join(binDir, "node"), os.Symlink(filepath.Join(cached, modulesDir), filepath.Join(dir, modulesDir))
}

const modulesDir = "node_modules"

func installPackages(ctx context.Context, binDir, dir string, manifest, lock []byte) error {
	if err := os.WriteFile(filepath.Join(dir, "package.json"), manifest, 0o644); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "package-lock.json"), lock, 0o644); err != nil {
		return err
	}
	return InstallLocked(ctx, binDir, dir, "--include=dev")
}

// InstallLocked installs in dir what its lock file names, and runs none of the packages' scripts.
func InstallLocked(ctx context.Context, binDir, dir string, flags ...string) error {
	args := append([]string{"ci", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"}, flags...)
	cmd := exec.Command(filepath.Join(binDir, "npm"), args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "PATH="+binDir+string(os.PathListSeparator)+os.Getenv("PATH"))
	if err := child.Run(ctx, cmd); err != nil {
		return fmt.Errorf("%w\nCheck that the npm registry is reachable (behind a proxy, set HTTPS_PROXY), "+
			"then run the command again", err)
	}
	return nil
}

// withoutModules hides a node_modules that a developer installed for an editor.
type withoutModules struct{ fs.FS }

func (w withoutModules) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == modulesDir }), err
}
