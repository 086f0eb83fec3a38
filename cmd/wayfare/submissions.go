package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/skill/product"
)

func (g marketCommands) submissionsCommand() *cobra.Command {
	var cursor string
	cmd := &cobra.Command{
		Use:     "submissions [ID]",
		Short:   "Show what you have published, with each verdict and its reason",
		Example: "  wayfare submissions\n  wayfare submissions withdraw 3f9c0a6d1b7e42c58d03e6f1a9b2c4d7",
		Args:    cobra.MaximumNArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			if len(args) == 1 {
				return g.term.printSubmission(market.Submission(ctx, args[0]))
			}
			page, err := market.Submissions(ctx, cursor)
			if err != nil {
				return err
			}
			rows := []string{"ID\tSENT\tSKILL\tSTATE\tREASON"}
			for _, s := range page.Submissions {
				rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s", plain(s.ID),
					s.SubmittedAt.Local().Format(time.DateOnly), plain(s.Skill), plain(submissionState(s)), plain(s.Reason)))
			}
			return g.term.print(page, table(rows)+nextPage(page.Next))
		}),
	}
	cursorFlag(cmd, &cursor)
	cmd.AddCommand(&cobra.Command{
		Use:     "withdraw ID",
		Short:   "Take a submission back",
		Example: "  wayfare submissions withdraw 3f9c0a6d1b7e42c58d03e6f1a9b2c4d7",
		Long: `Take a submission back.

It stops earning. If it is a skill's current version, the newest one that still
stands takes its place, and with none the skill leaves the catalogue. The market
keeps its content: "wayfare purge" erases that.`,
		Args: cobra.ExactArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			return g.term.printSubmission(market.WithdrawSubmission(ctx, args[0]))
		}),
	})
	return cmd
}

func (t *terminal) printSubmission(s api.Submission, err error) error {
	if err != nil {
		return err
	}
	return t.print(s, describeSubmission(s))
}

func submissionState(s api.Submission) string {
	if s.Purged {
		return "purged"
	}
	return string(s.State)
}

func describeSubmission(s api.Submission) string {
	lines := []string{fmt.Sprintf("Submission %s of %s is %s.", s.ID, s.Skill, submissionState(s))}
	if s.Reason != "" {
		lines = append(lines, "Reason: "+s.Reason)
	}
	if l := s.Listing; l != nil {
		lines = append(lines, fmt.Sprintf("Version %d is %s, and is listed at %s.", l.Version, l.Health.State, l.Price))
		if l.Ground != nil {
			lines = append(lines, describeListedGround(*l.Ground))
		}
	}
	if s.Listing != nil && s.Listing.Product != nil {
		p := s.Listing.Product
		lines = append(lines, fmt.Sprintf("It is filed under the product %s %q, and found for its other installations.",
			p.ID, product.Label(p.Fingerprint())))
	}
	for _, caveat := range s.Caveats {
		lines = append(lines, "Caveat: "+caveat)
	}
	if len(s.Drift) > 0 {
		lines = append(lines, "The site's answer has lost or changed: "+strings.Join(s.Drift, ", "))
	}
	return plainLines(lines)
}

func (g marketCommands) versionsCommand() *cobra.Command {
	var cursor string
	cmd := &cobra.Command{
		Use:     "versions SKILL",
		Short:   "Show a listed skill's versions, and what each changed",
		Example: "  wayfare versions example-com-5f0c2d7e91ab3c44",
		Args:    cobra.ExactArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			page, err := market.Versions(ctx, args[0], cursor)
			if err != nil {
				return err
			}
			var lines []string
			for _, version := range page.Versions {
				lines = append(lines, describeVersion(version)...)
			}
			return g.term.print(page, plainLines(lines)+nextPage(page.Next))
		}),
	}
	cursorFlag(cmd, &cursor)
	return cmd
}

func describeVersion(v api.Version) []string {
	title := fmt.Sprintf("Version %d, %s, by %s", v.Number, v.CreatedAt.Local().Format(time.DateOnly), v.Contributor)
	if v.Repair {
		title += ", a repair"
	}
	if v.Withdrawn {
		title += ", withdrawn"
	}
	if v.Purged {
		title += ", purged"
	}
	if len(v.HeldBy) > 0 {
		title += fmt.Sprintf("; versions %v still hold some of its content", v.HeldBy)
	}
	lines, route := []string{title}, ""
	for _, change := range v.Changes {
		if change.Route != route {
			route, lines = change.Route, append(lines, "  "+change.Route)
		}
		lines = append(lines, map[bool]string{true: "    + ", false: "    - "}[change.Added]+change.Line)
	}
	if v.Hidden > 0 {
		lines = append(lines, fmt.Sprintf("  %d more lines are for those who bought the skill.", v.Hidden))
	}
	return lines
}
