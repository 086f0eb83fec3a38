package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/search"
)

const reembedReportEvery = 5 * time.Second

func reembedCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reembed",
		Short: "Embed the catalogue with a model, while search goes on",
		Long: `Embed the catalogue with a model, while search goes on.

Each model's vectors are kept apart. To change models, run this with the new
one, restart the replicas with it, then run this with --missing --drop-others.`,
		Args: cobra.NoArgs,
	}
	flags := addModelFlags(cmd)
	markSettings(cmd)
	missing := cmd.Flags().Bool("missing", false,
		"embed only the skills that have no vector of this model, as after an interrupted run")
	dropOthers := cmd.Flags().Bool("drop-others", false, "afterwards, drop the vectors of every other model")
	return a.withBackends(cmd, func(ctx context.Context, market backends, _ []string) error {
		model, err := flags.open(ctx, a.stderr)
		if err != nil {
			return err
		}
		if model == nil {
			return errors.New("reembed needs a model, and --model is none")
		}
		defer model.Close()
		index := &search.Service{DB: market.DB, Embedder: model, Now: time.Now,
			Logger: slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))}
		reported := time.Now()
		done, err := index.Reembed(ctx, *missing, func(done int) {
			if time.Since(reported) >= reembedReportEvery {
				reported = time.Now()
				_, _ = fmt.Fprintf(a.stderr, "%d skills so far ...\n", done)
			}
		})
		if err != nil {
			return fmt.Errorf("%w; %d skills were done, and --missing goes on from there", err, done)
		}
		if *dropOthers {
			if err := index.DropOtherModels(ctx); err != nil {
				return err
			}
		}
		return a.print(struct {
			Model    string `json:"model"`
			Embedded int    `json:"embedded"`
		}{model.Name(), done}, fmt.Sprintf("Skills embedded with %s: %d.", model.Name(), done))
	})
}
