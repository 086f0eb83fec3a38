// Wayfare learns the requests that a website's pages make, and calls them directly.
//
// With --json, standard output is exactly one JSON value, also on failure.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
)

// The exit codes.
const (
	exitFailed         = 1
	exitUsage          = 2
	exitInputRequired  = 3
	exitOutcomeUnknown = 4
	exitCancelled      = 130
)

// An exitCode is the error of a command that has already printed why it failed.
type exitCode int //nolint:errname // It is a code first, and has no message of its own to show.

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends a command that is slow to stop.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	started := false
	root := &cobra.Command{
		Use:   "wayfare",
		Short: "Learn the requests that a website's pages make, and call them directly",
		Long: `Learn the requests that a website's pages make, and call them directly.

WAYFARE_HOME is the folder that holds your skills and vault.

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 more input or a confirmation is
needed, 4 a write was sent and its outcome is unknown, 130 interrupted.`,
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { started = true },
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value on standard output")
	root.AddCommand(commands(a)...)
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if code, reported := errors.AsType[exitCode](err); reported {
		return int(code)
	}
	code := exitFailed
	switch {
	case !started:
		// The flags may not have been read.
		a.json = a.json || slices.Contains(args, "--json")
		code, err = exitUsage, fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	case ctx.Err() != nil:
		code = exitCancelled
	}
	a.printError(err)
	return code
}
