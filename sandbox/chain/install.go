package chain

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/provision"
)

//go:embed adapter/*.mjs adapter/package.json adapter/package-lock.json
var embedded embed.FS

// Install puts Node.js, the adapter and LiteSVM into the cache unless they are
// there. Start does the same; progress may be nil.
func Install(ctx context.Context, progress io.Writer) error {
	_, _, err := install(ctx, progress)
	return err
}

func install(ctx context.Context, progress io.Writer) (node, script string, err error) {
	binDir, err := provision.Node(ctx, progress)
	if err != nil {
		return "", "", err
	}
	version, err := digest(embedded)
	if err != nil {
		return "", "", fmt.Errorf("read the chain's adapter: %w", err)
	}
	dir, err := provision.Once(ctx, "chain", version, func(dir string) error {
		return provision.Step(progress, "Installing LiteSVM from npm", func() error {
			return installAdapter(ctx, binDir, dir)
		})
	})
	if err != nil {
		return "", "", err
	}
	return filepath.Join(binDir, "node"), filepath.Join(dir, "adapter", "main.mjs"), nil
}

func installAdapter(ctx context.Context, binDir, dir string) error {
	if err := os.CopyFS(dir, embedded); err != nil {
		return err
	}
	adapter := filepath.Join(dir, "adapter")
	if err := provision.InstallLocked(ctx, binDir, adapter, "--omit=dev"); err != nil {
		return err
	}
	// npm succeeds even when it could not fetch LiteSVM's native code, which is optional to it.
	load := exec.Command(filepath.Join(binDir, "node"), "bank.mjs")
	load.Dir = adapter
	if err := child.Run(ctx, load); err != nil {
		return fmt.Errorf("load LiteSVM: %w", err)
	}
	return nil
}

func digest(files fs.FS) (string, error) {
	hash := sha256.New()
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		contents, err := fs.ReadFile(files, path)
		fmt.Fprintf(hash, "%s %d\n%s", path, len(contents), contents)
		return err
	})
	return hex.EncodeToString(hash.Sum(nil)), err
}
