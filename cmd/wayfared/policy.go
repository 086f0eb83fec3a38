package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/internal/keyvalue"
	"github.com/wayfare-market/wayfare/marketplace/policy"
)

func policies(market backends) *policy.Store { return policy.NewStore(market.DB, time.Now) }

func policyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "policy", Short: "Show and change fees, splits, thresholds and weights, with no restart"}
	cmd.AddCommand(
		a.withBackends(&cobra.Command{Use: "show [VERSION]", Short: "Print the policy, as a file that apply reads",
			Args: cobra.MaximumNArgs(1)}, a.showPolicy),
		editPolicyCommand(a, &cobra.Command{
			Use: "set KEY=VALUE... --reason TEXT", Short: "Change settings together; amounts are in dollars",
			Args:    cobra.MinimumNArgs(1),
			Example: `  wayfared policy set search_fee=0.002 hold_seconds=48h --reason "Searches cost more to serve."`,
		}, func(args []string) (policy.Edit, error) {
			pairs, err := keyvalue.Parse(args...)
			return policy.Edit{Set: pairs}, err
		}),
		editPolicyCommand(a, &cobra.Command{
			Use:   "apply FILE --reason TEXT",
			Short: "Change the settings that a file names, in either form that show prints", Args: cobra.ExactArgs(1),
		}, readPolicyFile),
		policyHistoryCommand(a),
	)
	return cmd
}

func (a *app) showPolicy(ctx context.Context, market backends, args []string) error {
	shown, err := policies(market).Current(ctx)
	if len(args) > 0 {
		version, failure := strconv.Atoi(args[0])
		if failure != nil {
			return fmt.Errorf("%q is not a version's number", args[0])
		}
		shown, err = policies(market).Version(ctx, version)
	}
	if err != nil {
		return err
	}
	return a.print(struct {
		Version int `json:"version"`
		policy.Policy
	}{shown.Version, shown}, shown.Text())
}

func readPolicyFile(args []string) (policy.Edit, error) {
	file, err := os.Open(args[0])
	if err != nil {
		return policy.Edit{}, err
	}
	defer file.Close()
	edit, err := policy.ReadEdit(file)
	if err != nil {
		return edit, fmt.Errorf("read %s: %w", args[0], err)
	}
	return edit, nil
}

func editPolicyCommand(a *app, cmd *cobra.Command, read func(args []string) (policy.Edit, error)) *cobra.Command {
	reason := cmd.Flags().String("reason", "", "why, in one line of `text`")
	operator := cmd.Flags().String("operator", "", "your `name`, for the history; your login if not given")
	base := cmd.Flags().Int("if-version", 0, "refuse unless the policy is still at this `version`")
	return a.withBackends(cmd, func(ctx context.Context, market backends, args []string) error {
		edit, err := read(args)
		if err != nil {
			return err
		}
		edit.Reason, edit.Base = *reason, cmp.Or(*base, edit.Base)
		if edit.Actor, err = operatorName(*operator); err != nil {
			return err
		}
		made, err := policies(market).Edit(ctx, edit)
		if err != nil {
			return err
		}
		if len(made.Changes) == 0 {
			return a.print(made, fmt.Sprintf("Nothing changed: the policy is still at version %d.", made.Version))
		}
		return a.print(made, describeRevision(made))
	})
}

type historyPage struct {
	Revisions []policy.Revision `json:"revisions"`
	Next      string            `json:"next,omitempty"`
}

func policyHistoryCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "history", Short: "Show who changed what and why, newest first", Args: cobra.NoArgs}
	before := cmd.Flags().Int("cursor", 0, "start before this `version`")
	limit := cmd.Flags().Uint16("limit", 20, "the most versions to show")
	return a.withBackends(cmd, func(ctx context.Context, market backends, _ []string) error {
		revisions, err := policies(market).History(ctx, *before, int(*limit))
		if err != nil {
			return err
		}
		page := historyPage{Revisions: revisions}
		if n := len(revisions); n > 0 && revisions[n-1].Version > 1 {
			page.Next = strconv.Itoa(revisions[n-1].Version)
		}
		var texts []string
		for _, r := range revisions {
			texts = append(texts, describeRevision(r))
		}
		return a.print(page, cmp.Or(strings.Join(texts, "\n"), "There is no such version.")+more(page.Next))
	})
}

func describeRevision(r policy.Revision) string {
	text := fmt.Sprintf("Version %d, by %s at %s: %s", r.Version, r.Actor, r.At.UTC().Format(time.RFC3339), r.Reason)
	for _, c := range r.Changes {
		text += fmt.Sprintf("\n  %s: %s -> %s", c.Key, c.From, c.To)
	}
	return text
}
