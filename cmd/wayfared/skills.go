package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/trust"
)

// moderator calls no site and signs nothing, so these commands need only the database.
func moderator(market backends) *trust.Service {
	return &trust.Service{DB: market.DB, Policy: policies(market), Now: time.Now}
}

func skillsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "skills", Short: "List and moderate the catalogue's skills"}
	cmd.AddCommand(
		listSkillsCommand(a),
		moderateCommand(a, trust.Deprecate, "Rank a skill lower, and keep it on sale"),
		moderateCommand(a, trust.Disable, "Stop selling a skill, and refund its held sales since the last pass"),
		moderateCommand(a, trust.TakeDown, "Give a skill to nobody, and refund all its held sales"),
		moderateCommand(a, trust.Restore, "Let the market's checks decide a skill's state again"),
		purgeCommand(a),
	)
	return cmd
}

func listSkillsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List skills with their health, by id", Args: cobra.NoArgs}
	state := cmd.Flags().String("state", "", "only skills in this `state`, such as disabled")
	site := cmd.Flags().String("site", "", "only this `site`'s skills")
	var at api.PageQuery
	cmd.Flags().StringVar(&at.Cursor, "cursor", "", "the `cursor` that the page before gave")
	cmd.Flags().IntVar(&at.Limit, "limit", trust.MaxPage, "the most skills to list")
	return a.withBackends(cmd, func(ctx context.Context, market backends, _ []string) error {
		page, err := moderator(market).Skills(ctx, api.SkillState(strings.ReplaceAll(strings.ToLower(*state), "-", "_")), *site, at)
		if err != nil {
			return err
		}
		rows := []string{"ID\tSTATE\tBY\tRELIABILITY\tFAILING\tREASON\tLATEST CHECK"}
		for _, s := range page.Skills {
			by := "checks"
			if s.Moderated {
				by = "operator"
			}
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%.2f\t%d\t%s\t%s", s.ID, s.Health.State, by, s.Health.Reliability,
				s.Failing, s.Health.Reason, s.LastFailure))
		}
		return a.print(page, aligned(rows)+more(page.Next))
	})
}

func moderateCommand(a *app, action trust.Action, short string) *cobra.Command {
	return a.loggedCommand(string(action)+" ID", short+"; anybody may read the reason",
		func(ctx context.Context, market backends, args []string, by adminlog.By) error {
			if err := moderator(market).Moderate(ctx,
				trust.Order{Action: action, Skill: args[0], Actor: by.Actor, Reason: by.Reason}); err != nil {
				return err
			}
			listing, err := (&catalog.Catalog{DB: market.DB}).Listing(ctx, args[0])
			if err != nil {
				return err
			}
			return a.print(listing, fmt.Sprintf("The state of %s is %s.", listing.ID, listing.Health.State))
		})
}
