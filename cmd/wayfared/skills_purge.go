package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/purge"
	"github.com/wayfare-market/wayfare/marketplace/review"
	"github.com/wayfare-market/wayfare/marketplace/search"
)

func purgeCommand(a *app) *cobra.Command {
	var request api.PurgeRequest
	var all, isSubmission bool
	cmd := a.loggedCommand("purge ID", "Erase versions of a skill from the market, for good",
		func(ctx context.Context, market backends, args []string, by adminlog.By) error {
			if request.Skill = args[0]; isSubmission {
				request.Skill, request.Submission = "", args[0]
			} else if !all && len(request.Versions) == 0 {
				return errors.New("say what to purge, with --version, --all or --submission")
			}
			purges, err := purger(market)
			if err != nil {
				return err
			}
			done, err := purges.ByAdmin(ctx, by, request)
			if err != nil {
				return err
			}
			lines := done.Report(func(kept api.Copy) string {
				if kept.Version > 0 {
					return fmt.Sprintf("To purge it too: wayfared skills purge %s --version %d", kept.Skill, kept.Version)
				}
				return "To purge it too: wayfared skills purge " + kept.Submission + " --submission"
			})
			for i, line := range lines {
				// The line holds names that a contributor chose, which could contain a terminal's control characters.
				lines[i] = strings.Trim(strconv.QuoteToGraphic(line), `"`)
			}
			return a.print(done, strings.Join(lines, "\n"))
		})
	cmd.Long = cmd.Short + ".\n\n" + api.PurgeWarning
	cmd.Flags().IntSliceVar(&request.Versions, "version", nil, "version `N`; repeat for more")
	cmd.Flags().BoolVar(&all, "all", false, "every version and submission of the skill, whoever sent it")
	cmd.Flags().BoolVar(&isSubmission, "submission", false, "ID is that of a submission")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "say what would be erased and kept, and erase nothing")
	cmd.MarkFlagsMutuallyExclusive("version", "all", "submission")
	return cmd
}

func purger(market backends) (*purge.Service, error) {
	jobs, err := river.NewClient(riverpgxv5.New(market.DB), &river.Config{})
	if err != nil {
		return nil, err
	}
	// This index has no model. A version that takes a purged one's place gets its vector from a replica, which has one.
	editor := &catalog.Editor{DB: market.DB, Policy: policies(market), Index: &search.Service{DB: market.DB}, Now: time.Now}
	submissions := &review.Service{DB: market.DB, Policy: editor.Policy, Jobs: jobs, Catalog: editor, Now: time.Now}
	return &purge.Service{DB: market.DB, Submissions: submissions, Now: time.Now}, nil
}
