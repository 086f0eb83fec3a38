package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/explore"
	"github.com/wayfare-market/wayfare/agent/publish"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

const exploreHelp = `Find a site's searches, filters, lists and detail pages, and install a skill for each.

It reads the pages under URL as a guest, within robots.txt and the site's pace. It
uses no model and no login, sends only GET, and leaves alone any link or form that
may change something. A skill is installed only once it is proved, with a probe, so
"wayfare publish SKILL" needs nothing more.

It stops at a challenge or a rate limit, and the exit code is then 1. After that,
or Ctrl-C, the skills so far stay installed. Running it again makes no duplicates.`

// exploreCommands explore sites.
type exploreCommands struct {
	term      *terminal
	explorer  *explore.Explorer
	publisher *publish.Publisher
	connect   connector
}

// An exploration is what explore prints.
type exploration struct {
	explore.Report
	Published []publication `json:"published,omitempty"`
}

// A publication is the market's verdict on one skill, or why there is none.
type publication struct {
	Skill      string          `json:"skill"`
	Submission *api.Submission `json:"submission,omitempty"`
	Error      string          `json:"error,omitempty"`
}

func (p publication) listed() bool {
	return p.Submission != nil && p.Submission.State == api.SubmissionListed
}

func (g exploreCommands) exploreCommand() *cobra.Command {
	var pages int
	var publishes bool
	run := func(ctx context.Context, address string, market *api.Client) error {
		report, err := g.explorer.Explore(ctx, explore.Request{
			URL: address, Pages: pages, Market: marketURL(), Progress: func(line string) { g.term.progress("%s", plain(line)) },
		})
		if err != nil {
			return err
		}
		done := exploration{Report: report}
		turnedAway := report.Stopped == explore.StoppedByChallenge || report.Stopped == explore.StoppedByRateLimit
		// The market would run each skill against a site that has just asked for no more.
		if market != nil && !turnedAway {
			done.Published = g.publishAll(ctx, *market, report.Skills)
		}
		switch err := g.term.print(done, describeExploration(done)); {
		case err != nil:
			return err
		case ctx.Err() != nil:
			return exitCode(exitCancelled)
		case turnedAway || slices.ContainsFunc(done.Published, func(p publication) bool { return !p.listed() }):
			return exitCode(exitFailed)
		}
		return nil
	}
	cmd := &cobra.Command{
		Use:   "explore URL",
		Short: "Find and prove a site's searches, lists and detail pages",
		Long:  exploreHelp,
		Example: `  wayfare explore https://example.com
  wayfare explore https://example.com/docs/ --pages 100 --publish`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !publishes {
				return run(cmd.Context(), args[0], nil)
			}
			return g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
				return run(ctx, args[0], &market)
			})(cmd, args)
		},
	}
	cmd.Flags().IntVar(&pages, "pages", explore.DefaultPages, "send at most `N` requests for pages and data, those of the proofs included")
	cmd.Flags().BoolVar(&publishes, "publish", false, "offer each skill to the market")
	return cmd
}

func (g exploreCommands) publishAll(ctx context.Context, market api.Client, skills []explore.Found) (all []publication) {
	for _, found := range skills {
		if found.Published || ctx.Err() != nil {
			continue
		}
		g.term.progress("publishing %s", found.ID)
		if submission, err := g.publisher.Publish(ctx, market, found.ID, api.PublishRequest{Probe: found.Probe}); err != nil {
			all = append(all, publication{Skill: found.ID, Error: wording.Explain(err)})
		} else {
			all = append(all, publication{Skill: found.ID, Submission: &submission})
		}
	}
	return all
}

var stopWords = map[explore.Stop]string{
	explore.StoppedByBudget:    "The budget ran out. A larger --pages may find more.",
	explore.StoppedByCaller:    "Stopped early. Run it again to go on.",
	explore.StoppedByChallenge: "Stopped, because the site showed a challenge.",
	explore.StoppedByRateLimit: "Stopped, because the site asked for fewer requests.",
}

func describeExploration(done exploration) string {
	var lines []string
	if len(done.PassedOver) > 0 {
		lines = append([]string{"Passed over:"}, passedOverLines(done.PassedOver)...)
	}
	fresh := 0
	for _, found := range done.Skills {
		lines = append(lines, found.ID+"  "+found.Description, "  "+found.Route)
		for _, name := range slices.Sorted(maps.Keys(found.Probe)) {
			lines[len(lines)-1] += "  " + name + "=" + found.Probe[name]
		}
		if len(found.Unsettled) > 0 {
			lines = append(lines, "  The host is private, so publishing asks about: "+strings.Join(found.Unsettled, ", "))
		}
		if found.New {
			fresh++
		}
	}
	for _, p := range done.Published {
		if p.Submission == nil {
			lines = append(lines, p.Skill+" was not published: "+p.Error)
		} else {
			lines = append(lines, strings.Split(describeSubmission(*p.Submission), "\n")...)
		}
	}
	lines = append(lines, fmt.Sprintf("Skills: %d (%d new). Pages: %d.", len(done.Skills), fresh, done.Pages))
	if done.Stopped != "" {
		lines = append(lines, stopWords[done.Stopped])
	}
	if fresh > 0 && done.Published == nil {
		lines = append(lines, "Offer one with `wayfare publish SKILL`, or all with --publish.")
	}
	return strings.TrimSpace(plainLines(lines))
}

// passedOverLines gives each reason once, with the first few routes that it applies to.
func passedOverLines(passed []explore.PassedOver) (lines []string) {
	const shown = 3
	var reasons []string
	routes := map[string][]string{}
	for _, p := range passed {
		if routes[p.Reason] == nil {
			reasons = append(reasons, p.Reason)
		}
		routes[p.Reason] = append(routes[p.Reason], p.What)
	}
	for _, reason := range reasons {
		all := routes[reason]
		what := strings.Join(all[:min(len(all), shown)], ", ")
		if len(all) > shown {
			what += fmt.Sprintf(" and %d more", len(all)-shown)
		}
		lines = append(lines, "  "+what+": "+reason)
	}
	return lines
}
