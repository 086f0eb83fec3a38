package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/custody/signerd"
	"github.com/wayfare-market/wayfare/marketplace/server/ingress"
	"github.com/wayfare-market/wayfare/sandbox"
)

const defaultSandboxDir = "wayfare-sandbox"

// attachSandbox returns the backends of the sandbox in dir, for an operator's command that was given no database.
func (a *app) attachSandbox(ctx context.Context, dir string) (_ backends, detach func(), _ error) {
	attached, detach, err := sandbox.Attach(ctx, cmp.Or(dir, defaultSandboxDir), a.stderr)
	if errors.Is(err, sandbox.ErrNoSandbox) {
		err = fmt.Errorf("%w: give the --dir that `wayfared sandbox` was given", err)
	}
	// A sandbox that has not run since its upgrade has no signer yet, and its identity stays zero.
	folder := filepath.Join(cmp.Or(dir, defaultSandboxDir), sandbox.SignerFolder)
	signer, _ := signerd.Folder(folder).Identity()
	running, _ := client.FromFolder(folder)
	return backends{DB: attached.DB, RPCURL: attached.RPCURL, Signer: signer, SignerClient: running}, detach, err
}

// withSandboxRemedy adds to an error of sandbox.Run the flag that mends it.
func withSandboxRemedy(err error, config sandbox.Config) error {
	switch {
	case errors.Is(err, sandbox.ErrNotLoopback):
		return fmt.Errorf("%w: give --listen 127.0.0.1:PORT, not %q", err, config.Listen)
	case errors.Is(err, sandbox.ErrAddressInUse):
		return fmt.Errorf("%w: stop what listens there, or choose another port with --listen", err)
	case errors.Is(err, sandbox.ErrRunning):
		return fmt.Errorf("%w: use it at the address in its %s, stop it, or choose another --dir", err, sandbox.ReadyFile)
	default:
		return err
	}
}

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
				return withSandboxRemedy(err, config)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&config.Dir, "dir", defaultSandboxDir, "the sandbox's `folder`")
	cmd.Flags().StringVar(&config.Listen, "listen", "127.0.0.1:8402", "the loopback `address` to serve on")
	cmd.Flags().BoolVar(&config.RealFees, "real-fees", false, "charge for network fees as production does, with SOL at $200")
	model = addModelFlags(cmd)
	markSettings(cmd)
	return cmd
}
