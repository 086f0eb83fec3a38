// Wayfare learns the requests that a website's pages make, and calls them directly.
//
// With --json, standard output is exactly one JSON value, also on failure.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/replay"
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

// A usageError is a mistake in the command line that is found once the command has started.
type usageError struct{ error }

func main() {
	paceGarbageCollection()
	log.SetOutput(&screen{out: os.Stderr})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends a command that is slow to stop.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	term := newTerminal(stdin, stdout, stderr)
	started := false
	root := rootCommand(term)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		if confirmed, _ := cmd.Flags().GetBool("confirm"); confirmed || cmd.Name() == "browse" {
			outliveClosedPipes()
		}
		return err
	}
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(term.stdout)
	root.SetErr(term.stderr)

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if code, reported := errors.AsType[exitCode](err); reported {
		return int(code)
	}
	code, status := exitFailed, replay.Failed
	switch _, misused := errors.AsType[usageError](err); {
	case misused || !started || errors.Is(err, home.ErrInvalid):
		// The mistake may have stopped cobra before it parsed --json.
		term.json = term.json || slices.Contains(args, "--json")
		code, err = exitUsage, fmt.Errorf("%s\nSee `%s --help`", strings.TrimSpace(wording.Explain(err)), cmd.CommandPath())
	case ctx.Err() != nil:
		code, status = exitCancelled, replay.Cancelled
	}
	term.printError(status, err)
	return code
}
