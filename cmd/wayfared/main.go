// Wayfared runs a Wayfare market, and holds its operator's tools.
//
// With --json, standard output is exactly one JSON value, also on failure.
package main

import (
	"context"
	"encoding/json"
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
	root := &cobra.Command{Use: "wayfared", Short: "Run a Wayfare market", SilenceErrors: true, SilenceUsage: true, PersistentPreRunE: readEnvironment}
	showVersion := root.Flags().Bool("version", false, "print the program's version")
	root.RunE = func(cmd *cobra.Command, _ []string) error {
		if *showVersion {
			return a.print(map[string]string{"version": version.Current()}, "wayfared "+version.Current())
		}
		return cmd.Help()
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON value on standard output")
	root.AddCommand(sandboxCommand(a), serveCommand(a), migrateCommand(a), auditCommand(a), ledgerCommand(a), payoutsCommand(a), skillsCommand(a), disputesCommand(a), policyCommand(a), adminCommand(a), reembedCommand(a))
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
		// The flags may not have been read.
		if a.json || slices.Contains(args, "--json") {
			_ = a.printJSON(struct {
				Error string `json:"error"`
			}{err.Error()})
		}
		_, _ = fmt.Fprintln(stderr, "wayfared:", err)
	}
	return 1
}

// print writes value under --json, and otherwise the text for a person.
func (a *app) print(value any, text string) error {
	if a.json {
		return a.printJSON(value)
	}
	_, err := fmt.Fprintln(a.stdout, text)
	return err
}

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
