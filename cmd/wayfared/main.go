// Wayfared runs a Wayfare market, and holds its operator's tools.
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

	"github.com/wayfare-market/wayfare/internal/version"
)

// errReported is the error of a command that has already printed why it failed.
var errReported = errors.New("failed")

// An app is what the commands share.
type app struct {
	json           bool
	stdout, stderr io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends a command that is slow to stop.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func rootCommand(a *app) *cobra.Command {
	root := &cobra.Command{Use: "wayfared", Short: "Run a Wayfare market", SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: readEnvironment}
	showVersion := root.Flags().Bool("version", false, "print the program's version")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if *showVersion {
			return a.print(map[string]string{"version": version.Current()}, "wayfared "+version.Current())
		}
		return cmd.Help()
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value on standard output")
	root.AddCommand(sandboxCommand(a), serveCommand(a), signerCommand(a), migrateCommand(a), auditCommand(a), ledgerCommand(a),
		payoutsCommand(a), skillsCommand(a), groundsCommand(a),
		disputesCommand(a), policyCommand(a), gasCommand(a), adminCommand(a), reembedCommand(a))
	for _, group := range root.Commands() {
		// Otherwise a mistyped subcommand would print help and succeed.
		if !group.Runnable() {
			group.Args, group.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
	return root
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, stderr: stderr}
	root := rootCommand(a)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		// Parsing may have failed before it reached --json, so the arguments are searched too.
		if a.json || slices.Contains(args, "--json") {
			_ = a.printJSON(struct {
				Error string `json:"error"`
			}{err.Error()})
		}
		_, _ = fmt.Fprintln(stderr, "wayfared:", err)
	}
	return 1
}
