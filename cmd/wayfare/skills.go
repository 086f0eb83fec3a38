package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/product"
)

// skillCommands show and change installed skills.
type skillCommands struct {
	term    *terminal
	library *library.Library
}

type skillList struct {
	Skills []skillSummary `json:"skills"`
	// Unreadable says why each other skill's file cannot be read.
	Unreadable []string `json:"unreadable,omitempty"`
}

type skillSummary struct {
	ID          string        `json:"id"`
	Site        string        `json:"site"`
	Description string        `json:"description"`
	Inputs      []skill.Input `json:"inputs"`
	Digest      string        `json:"digest"`
	State       skill.State   `json:"state"`
	Writes      bool          `json:"writes"`
	NeedsLogin  bool          `json:"needs_login"`
}

func (g skillCommands) skillsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "skills",
		Short:   "List the installed skills",
		Example: "  wayfare skills\n  wayfare skills --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			skills, err := g.library.Skills()
			if err != nil {
				return err
			}
			var unreadable []string
			for _, err := range g.library.Unreadable() {
				g.term.progress("A skill was passed over: %v.", err)
				unreadable = append(unreadable, wording.Explain(err))
			}
			if len(skills)+len(unreadable) == 0 {
				return g.term.print(skillList{Skills: []skillSummary{}},
					"No skill is installed. Get one with `wayfare resolve` or `wayfare browse`.")
			}
			summaries, rows := []skillSummary{}, []string{"ID\tSTATE\tINPUTS\tDESCRIPTION"}
			for _, s := range skills {
				state, err := g.library.State(s.ID)
				if err != nil {
					return err
				}
				summaries = append(summaries, skillSummary{
					s.ID, s.Site, s.Description, append([]skill.Input{}, s.Inputs...), s.Digest(), state,
					effects.MayWrite(s), s.NeedsLogin(),
				})
				var names []string
				for _, input := range s.Inputs {
					names = append(names, input.Name)
				}
				rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%q", s.ID, state, strings.Join(names, ","), s.Description))
			}
			return g.term.print(skillList{summaries, unreadable}, table(rows))
		},
	}
}

func (g skillCommands) inspectCommand() *cobra.Command {
	var why bool
	cmd := &cobra.Command{
		Use:     "inspect SKILL",
		Short:   "Show an installed skill's inputs, routes and record",
		Example: "  wayfare inspect example-com-5f0c2d7e91ab3c44\n  wayfare inspect example-com-5f0c2d7e91ab3c44 --why",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			i, err := g.library.Inspect(args[0])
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
			row("Product", fingerprintLines(i.Fingerprint)...)
			row("State", fmt.Sprintf("%s, %s", i.State, standing(i.Candidate)))
			row("Effect", verdictLines(i.Verdict)...)
			row("Proof", proofLines(i.Proof)...)
			row("Broken", i.Broken)
			row("Bought at", i.Market)
			row("Runs", fmt.Sprintf("%d of %d succeeded; p50 %.0f ms, p95 %.0f ms", i.Successes, i.Runs, i.P50MS, i.P95MS))
			row("Inputs", string(i.InputSchema))
			row("Routes", i.Routes...)
			if s, err := g.library.Skill(i.ID); err == nil {
				row("Stays here", listed(withheldValues(s))...)
			}
			row("Has served", i.Intents...)
			row("Next", nextCommand(i.Candidate))
			if why {
				return g.term.print(i, table(rows)+describeWhy(i.Why))
			}
			return g.term.print(i.WithoutWhy(), table(rows))
		},
	}
	cmd.Flags().BoolVar(&why, "why", false, "show the evidence that put each step and each value in the skill")
	return cmd
}

// fingerprintLines shows every mark, since they leave the machine with a published skill.
func fingerprintLines(p *skill.Product) []string {
	if p == nil {
		return nil
	}
	heading := strings.TrimSpace(product.Label(*p) + " " + p.Version)
	if product.CheckBreadth(*p) != nil {
		heading = "none: these marks are too few to find another installation by"
	} else if p.Prefix != "" {
		heading += ", under " + p.Prefix
	}
	return append([]string{heading}, p.Marks...)
}

func describeWhy(steps []skill.StepReason) string {
	if len(steps) == 0 {
		return "\nThere is no evidence to show: this version was bought, or was learned before Wayfare kept any.\n"
	}
	var text strings.Builder
	for _, step := range steps {
		text.WriteString("\n" + plain(step.Request) + "\n")
		for _, evidence := range step.Evidence {
			text.WriteString("  Sent because " + plain(evidence) + ".\n")
		}
		var rows []string
		for _, value := range step.Values {
			shown := fmt.Sprintf("%.50q", value.Template)
			rows = append(rows, "  "+plain(value.Where)+"\t"+plain(shown)+"\t"+plain(strings.Join(value.Evidence, "; ")))
		}
		text.WriteString(table(rows))
	}
	return text.String()
}

func (g skillCommands) forgetCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "forget SKILL",
		Short:   "Remove an installed skill, and its recordings",
		Example: "  wayfare forget example-com-5f0c2d7e91ab3c44",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := g.library.Forget(args[0]); err != nil {
				return err
			}
			return g.term.print(struct {
				Forgotten string `json:"forgotten"`
			}{args[0]}, "Forgot "+args[0]+".")
		},
	}
}
