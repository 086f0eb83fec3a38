package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/hosts"
)

// setupCommands set the agent up.
type setupCommands struct {
	term    *terminal
	home    *home.Home
	prepare func() error
}

type setupOptions struct {
	undo, dryRun bool
	// share is nil if no flag has answered.
	share *bool
}

type setupReport struct {
	DryRun bool `json:"dry_run"`
	// Server is absent when undoing.
	Server  *hosts.Server  `json:"server,omitempty"`
	Changes []hosts.Change `json:"changes"`
	Share   bool           `json:"share"`
}

func (g setupCommands) setupCommand() *cobra.Command {
	var options setupOptions
	var share, noShare bool
	cmd := &cobra.Command{
		Use:   "setup [HOST...]",
		Short: "Add Wayfare to Claude Code, Claude Desktop, Codex, Cursor and VS Code",
		Long: `Add Wayfare's MCP server and SKILL.md to the hosts that are found, or to those
named: ` + strings.Join(hosts.Names(), ", ") + `.

Nothing else in their settings changes. The server keeps the WAYFARE_HOME and
WAYFARE_MARKET that are set now, so run setup again when they change.`,
		Example: "  wayfare setup\n  wayfare setup --dry-run\n  wayfare setup codex cursor --no-share\n  wayfare setup --undo",
		RunE: func(cmd *cobra.Command, names []string) error {
			if cmd.Flags().Changed("share") || noShare {
				options.share = &share
			}
			report, err := g.setup(cmd.Context(), names, options)
			if err != nil {
				return err
			}
			err = g.term.print(report, report.String())
			if err == nil && slices.ContainsFunc(report.Changes, func(c hosts.Change) bool { return c.Action == hosts.Failed }) {
				return exitCode(exitFailed)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&options.undo, "undo", false, "take back what setup added, and keep what you changed since")
	cmd.Flags().BoolVar(&options.dryRun, "dry-run", false, "show the plan, and change nothing")
	cmd.Flags().BoolVar(&share, "share", false, "publish the public reads that you learn, without being asked")
	cmd.Flags().BoolVar(&noShare, "no-share", false, "publish nothing unasked")
	cmd.MarkFlagsMutuallyExclusive("share", "no-share", "undo")
	return cmd
}

func (g setupCommands) setup(ctx context.Context, names []string, options setupOptions) (setupReport, error) {
	report := setupReport{DryRun: options.dryRun}
	userHome, err := os.UserHomeDir()
	if err != nil {
		return report, err
	}
	found, err := hosts.Machine{OS: runtime.GOOS, Home: userHome, Getenv: os.Getenv}.Find(names...)
	if err != nil {
		return report, usageError{err}
	}
	home, err := agentHome()
	if err != nil {
		return report, err
	}
	if !options.undo {
		if report.Server, err = mcpServer(home); err != nil {
			return report, err
		}
	}
	// Opening the agent would create its home.
	if _, absent := os.Stat(home); absent == nil || !options.dryRun {
		if report.Share, err = g.sharing(); err != nil {
			return report, err
		}
	}
	// Asked first, so that Ctrl-C at the question leaves the hosts as they were.
	undecided := options.share == nil && !report.Share
	registering := !options.undo && !options.dryRun
	personIsThere := !g.term.json && isTerminal(g.term.stdin)
	if undecided && registering && personIsThere {
		if options.share, err = g.term.askToShare(ctx); err != nil {
			return report, err
		}
	}
	journal, err := hosts.Open(home, options.dryRun)
	if err != nil {
		return report, err
	}
	defer journal.Close()
	if options.undo && len(names) == 0 && journal.TurnedSharingOn() {
		options.share = new(false)
	}
	if options.share != nil {
		if err := journal.SetSharing(report.Share, *options.share, g.saveSharing); err != nil {
			return report, err
		}
		report.Share = *options.share
	}
	if options.undo {
		report.Changes = journal.Undo(names...)
	} else {
		report.Changes = journal.Register(found, *report.Server)
	}
	return report, nil
}

// mcpServer describes this program to a host, which starts it in another folder and without the shell's variables.
func mcpServer(home string) (*hosts.Server, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find this program: %w", err)
	}
	// A package manager's link on PATH is preferred, since it still works after an upgrade has removed this version's
	// file.
	if link, err := exec.LookPath("wayfare"); err == nil && sameFile(link, program) {
		program = link
	}
	home, err = filepath.Abs(home)
	env := map[string]string{
		"WAYFARE_MARKET": marketURL(), "WAYFARE_CHROMIUM": os.Getenv("WAYFARE_CHROMIUM"),
		"WAYFARE_CACHE": os.Getenv("WAYFARE_CACHE"),
	}
	if os.Getenv("WAYFARE_HOME")+os.Getenv("XDG_CONFIG_HOME") != "" {
		env["WAYFARE_HOME"] = home
	}
	maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
	return &hosts.Server{Command: program, Args: []string{"mcp"}, Env: env}, err
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
