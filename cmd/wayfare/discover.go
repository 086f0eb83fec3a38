package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/template"
)

func (g runCommands) discoverCommand() *cobra.Command {
	var url string
	cmd := &cobra.Command{
		Use:   "discover INTENT",
		Short: "List the skills that may serve an intent, and run none",
		Long: `List the skills that may serve an intent, and run none.

If no installed skill surely fits, this pays for a search of the market.`,
		Example: `  wayfare discover "find cargo by keyword"`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := g.resolver.Discover(cmd.Context(), args[0], url)
			if err != nil {
				return err
			}
			g.term.narrate(resolve.Resolution{Cost: found.Cost, Notes: found.Notes})
			if len(found.Candidates) == 0 {
				return g.term.print(found, "No skill fits. Do the task once with `wayfare browse`, which learns it.")
			}
			return g.term.print(found, candidateTable(found.Candidates)+"\nNext: "+nextCommand(found.Candidates[0]))
		},
	}
	cmd.Flags().StringVar(&url, "url", "", "keep to the site of this `URL` and the product that it runs")
	return cmd
}

func candidateTable(candidates []library.Candidate) string {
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
	text := table(rows)
	for _, c := range candidates {
		if c.Risk != "" {
			text += fmt.Sprintf("%s is bought only if you choose it: %s.\n", c.ID, plain(c.Risk))
		}
	}
	return text
}

const shownFields = 6

// nameSkill says on standard error which skill a call used.
func (t *terminal) nameSkill(id string, used *library.Used) {
	if used == nil {
		return
	}
	line := fmt.Sprintf("Skill: %q on %s (%s)", used.Description, used.Site, id)
	for _, name := range slices.Sorted(maps.Keys(used.Inputs)) {
		if value := used.Inputs[name]; template.IsList(value) {
			line += fmt.Sprintf(", %s=%.80s", name, strings.TrimSpace(value))
		} else {
			line += fmt.Sprintf(", %s=%.80q", name, value)
		}
	}
	t.progress("%s.", plain(line))
}

func standing(c library.Candidate) string {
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

func nextCommand(c library.Candidate) string {
	command := "wayfare resolve"
	if c.Arguments.Intent != "" {
		command += " " + shellQuoted(c.Arguments.Intent)
	}
	if c.Arguments.URL != "" {
		command += " --url " + shellQuoted(c.Arguments.URL)
	}
	command += " --skill " + c.ID
	for _, name := range slices.Sorted(maps.Keys(c.Arguments.Inputs)) {
		command += " --input " + export.InputArgument(name, c.Arguments.Inputs[name])
	}
	return plain(command)
}
