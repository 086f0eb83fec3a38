package main

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/internal/market/adminlog"
	"github.com/wayfare-market/wayfare/internal/market/catalog"
	"github.com/wayfare-market/wayfare/internal/market/trust"
	"github.com/wayfare-market/wayfare/internal/sandbox"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// moderator calls no site and signs nothing, so these commands need only the database.
func moderator(book sandbox.Backends) *trust.Service {
	return &trust.Service{DB: book.DB, Policy: policies(book), Now: time.Now}
}

func skillsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "skills", Short: "List and moderate the catalogue's skills"}
	cmd.AddCommand(
		listSkillsCommand(a),
		moderateCommand(a, trust.Deprecate, "Rank a skill lower, and keep it on sale"),
		moderateCommand(a, trust.Disable, "Stop selling a skill, and refund its held sales since the last pass"),
		moderateCommand(a, trust.TakeDown, "Give a skill to nobody, and refund all its held sales"),
		moderateCommand(a, trust.Restore, "Let the market's checks decide a skill's state again"),
		adminLogCommand(a),
	)
	return cmd
}

func listSkillsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List skills with their health, by id", Args: cobra.NoArgs}
	state := cmd.Flags().String("state", "", "only skills in this `state`, such as disabled")
	site := cmd.Flags().String("site", "", "only this `site`'s skills")
	var at api.Cursor
	cmd.Flags().StringVar(&at.After, "after", "", "start after this `id`")
	cmd.Flags().IntVar(&at.Limit, "limit", trust.MaxPage, "the most skills to list")
	return a.withBook(cmd, func(ctx context.Context, book sandbox.Backends, _ []string) error {
		page, err := moderator(book).Skills(ctx, api.SkillState(strings.ReplaceAll(strings.ToLower(*state), "-", "_")), *site, at)
		if err != nil {
			return err
		}
		rows := []string{"ID\tSTATE\tBY\tRELIABILITY\tFAILING\tREASON\tLATEST CHECK"}
		for _, s := range page.Skills {
			by := "checks"
			if s.Moderated {
				by = "operator"
			}
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%.2f\t%d\t%s\t%s", s.ID, s.Health.State, by, s.Health.Reliability, s.Failing, s.Health.Reason, s.Problem))
		}
		text := aligned(rows)
		if page.Next != "" {
			text += "\nThere are more: add --after " + page.Next
		}
		return a.print(page, text)
	})
}

func moderateCommand(a *app, action trust.Action, short string) *cobra.Command {
	cmd := &cobra.Command{Use: string(action) + " ID --reason TEXT", Short: short, Args: cobra.ExactArgs(1)}
	order := trust.Order{Action: action}
	cmd.Flags().StringVar(&order.Reason, "reason", "", "why, in `text` that anybody may read")
	cmd.Flags().StringVar(&order.Actor, "operator", "", "your `name`, for the admin log; your login if not given")
	return a.withBook(cmd, func(ctx context.Context, book sandbox.Backends, args []string) (err error) {
		if order.Actor, err = operatorName(order.Actor); err != nil {
			return err
		}
		order.Skill = args[0]
		if err := moderator(book).Moderate(ctx, order); err != nil {
			return err
		}
		listing, err := (&catalog.Catalog{DB: book.DB}).Listing(ctx, order.Skill)
		if err != nil {
			return err
		}
		return a.print(listing, fmt.Sprintf("The state of %s is %s.", listing.ID, listing.Health.State))
	})
}

func adminLogCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "log [ID]", Short: "Show what operators did, newest first", Args: cobra.MaximumNArgs(1)}
	before := cmd.Flags().Int64("before", 0, "start before the entry with this `number`")
	limit := cmd.Flags().Uint16("limit", trust.MaxPage, "the most entries to show")
	return a.withBook(cmd, func(ctx context.Context, book sandbox.Backends, args []string) error {
		entries, err := adminlog.List(ctx, book.DB, adminlog.Query{Subject: strings.Join(args, ""), Before: *before, Limit: int(*limit)})
		if err != nil {
			return err
		}
		rows := []string{"ENTRY\tWHEN\tWHO\tWHAT\tWHY"}
		for _, e := range entries {
			rows = append(rows, fmt.Sprintf("%d\t%s\t%s\t%s %s\t%s", e.ID, e.At.UTC().Format(time.RFC3339), e.Actor, e.Action, e.Subject, e.Reason))
		}
		return a.print(entries, aligned(rows))
	})
}

// aligned lines up tab-separated rows.
func aligned(rows []string) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprint(columns, strings.Join(rows, "\n"))
	_ = columns.Flush()
	return text.String()
}
