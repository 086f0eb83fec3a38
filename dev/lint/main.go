// Command lint checks all of the repository's source, from its root, with
// linters that it installs into the cache. Every check runs even when an
// earlier one fails, and any finding fails the command.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/provision"
)

// golangciLint must be recent enough to read the toolchain's export data; v2.12 is not.
const golangciLint = "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := errors.Join(lintJavaScript(ctx), lintTemplates(ctx), lintGo(ctx))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "lint:", err)
		os.Exit(1)
	}
}

func lintGo(ctx context.Context) error {
	// It is built here because a release refuses modules newer than its own Go.
	dir, err := provision.Once(ctx, "golangci-lint", golangciLint+runtime.Version(), func(dir string) error {
		return provision.Step(os.Stderr, "Building golangci-lint", func() error {
			cmd := exec.Command("go", "install", golangciLint)
			cmd.Env = append(os.Environ(), "GOBIN="+dir)
			return child.Run(ctx, cmd)
		})
	})
	if err != nil {
		return err
	}
	return errors.Join(
		check(ctx, "go vet", exec.Command("go", "vet", "-tags", "interop", "./...")),
		check(ctx, "golangci-lint", exec.Command(filepath.Join(dir, "golangci-lint"), "run", "--allow-parallel-runners", "./...")),
	)
}

func check(ctx context.Context, title string, cmd *exec.Cmd) error {
	if ctx.Err() != nil {
		return fmt.Errorf("%s was interrupted", title)
	}
	fmt.Println("==", title)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := child.Run(ctx, cmd); err != nil {
		return fmt.Errorf("%s failed (%w)", title, err)
	}
	return nil
}
