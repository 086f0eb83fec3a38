package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent"
)

func discoverCommand(a *app) *cobra.Command {
	var url string
	cmd := &cobra.Command{
		Use:   "discover INTENT",
		Short: "List the skills that may serve an intent, and run none",
		Long: `List the skills that may serve an intent, and run none.

If no installed skill surely fits, this pays for a search of the market.`,
		Example: `  wayfare discover "find cargo by keyword"`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ag, err := a.agent()
			if err != nil {
				return err
			}
			found, err := ag.Discover(cmd.Context(), args[0], url)
			if err != nil {
				return err
			}
			a.narrate(agent.Resolution{Cost: found.Cost, Notes: found.Notes})
			if len(found.Candidates) == 0 {
				return a.print(found, "No skill fits. Do the task once with `wayfare browse`, which learns it.")
			}
			return a.print(found, candidateTable(found.Candidates)+"\nNext: "+nextCommand(found.Candidates[0]))
		},
	}
	cmd.Flags().StringVar(&url, "url", "", "keep to the site of this `URL`")
	return cmd
}

func candidateTable(candidates []agent.Candidate) string {
	rows := []string{"SKILL\tSITE\tSTATE\tPRICE\tNEEDS\tDESCRIPTION\tRETURNS"}
	for _, c := range candidates {
		price := c.Price.String()
		if c.Installed {
			price = "installed"
		}
		needs := strings.Join(slices.Sorted(maps.Keys(c.Arguments.Inputs)), ",")
		returns := strings.Join(c.ResultFields[:min(len(c.ResultFields), shownFields)], ",")
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%q\t%s",
			c.ID, plain(c.Site), standing(c), price, plain(needs), c.Description, plain(returns)))
	}
	return table(rows)
}

const shownFields = 6

// nameSkill says on standard error which skill a call used.
func (a *app) nameSkill(id string, used *agent.Used) {
	if used == nil {
		return
	}
	line := fmt.Sprintf("Skill: %q on %s (%s)", used.Description, used.Site, id)
	for _, name := range slices.Sorted(maps.Keys(used.Inputs)) {
		line += fmt.Sprintf(", %s=%.80q", name, used.Inputs[name])
	}
	a.progress("%s.", plain(line))
}

func standing(c agent.Candidate) string {
	text := c.Warmth
	for _, mark := range []struct {
		set  bool
		word string
	}{{c.Broken != "", "broken"}, {c.Unverified, "unverified"}, {c.Writes, "writes"}, {c.NeedsLogin, "signs in"}} {
		if mark.set {
			text += ", " + mark.word
		}
	}
	return text
}

func nextCommand(c agent.Candidate) string {
	command := "wayfare resolve"
	if c.Arguments.Intent != "" {
		command += " " + shellQuoted(c.Arguments.Intent)
	}
	if c.Arguments.URL != "" {
		command += " --url " + shellQuoted(c.Arguments.URL)
	}
	command += " --skill " + c.ID
	for _, name := range slices.Sorted(maps.Keys(c.Arguments.Inputs)) {
		command += fmt.Sprintf(" --input %s=%s", name, c.Arguments.Inputs[name])
	}
	return plain(command)
}

func inspectCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "inspect SKILL",
		Short:   "Show an installed skill's inputs, routes and record",
		Example: "  wayfare inspect example-com-5f0c2d7e91ab3c44",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			ag, err := a.agent()
			if err != nil {
				return err
			}
			i, err := ag.Inspect(args[0])
			if err != nil {
				return err
			}
			var rows []string
			row := func(name string, values ...string) {
				for _, value := range values {
					if value != "" {
						rows, name = append(rows, name+"\t"+plain(value)), ""
					}
				}
			}
			row("Description", i.Description)
			row("Site", i.Site)
			row("State", fmt.Sprintf("%s, %s", i.State, standing(i.Candidate)))
			row("Effect", verdictLines(i.Verdict)...)
			row("Broken", i.Broken)
			row("Bought at", i.Market)
			row("Runs", fmt.Sprintf("%d of %d succeeded; p50 %.0f ms, p95 %.0f ms", i.Successes, i.Runs, i.P50MS, i.P95MS))
			row("Inputs", string(i.InputSchema))
			row("Routes", i.Routes...)
			if s, err := ag.Skill(i.ID); err == nil {
				row("Stays here", listed(withheldValues(s))...)
			}
			row("Has served", i.Intents...)
			row("Next", nextCommand(i.Candidate))
			return a.print(i, table(rows))
		},
	}
}

func forgetCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "forget SKILL",
		Short:   "Remove an installed skill, and its recordings",
		Example: "  wayfare forget example-com-5f0c2d7e91ab3c44",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			ag, err := a.agent()
			if err == nil {
				err = ag.Forget(args[0])
			}
			if err != nil {
				return err
			}
			return a.print(struct {
				Forgotten string `json:"forgotten"`
			}{args[0]}, "Forgot "+args[0]+".")
		},
	}
}
