package main

import (
	"context"
	"errors"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/server/ingress"
	"github.com/wayfare-market/wayfare/sandbox"
)

const defaultSandboxDir = "wayfare-sandbox"

func sandboxCommand(a *app) *cobra.Command {
	logs := slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: slog.LevelWarn})
	config := sandbox.Config{Progress: a.stderr, Logger: slog.New(ingress.WithRequestIDs(logs))}
	var model *modelFlags
	cmd := &cobra.Command{
		Use:   "sandbox",
		Short: "Run a whole market on this machine, with test money",
		Long: `Run a whole market on this machine, with test money.

It installs what it lacks into the cache folder, and keeps its database and its
chain in DIR. DIR/sandbox.json holds its addresses while it is ready.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			source, err := model.source()
			if err != nil {
				return err
			}
			if config.NoModel = source == nil; source != nil {
				config.Model = *source
			}
			// Being stopped while starting is no failure.
			if err := sandbox.Run(cmd.Context(), config); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&config.Dir, "dir", defaultSandboxDir, "the sandbox's `folder`")
	cmd.Flags().StringVar(&config.Listen, "listen", "127.0.0.1:8402", "the loopback `address` to serve on")
	model = addModelFlags(cmd)
	markSettings(cmd)
	return cmd
}
