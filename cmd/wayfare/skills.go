package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
)

type skillList struct {
	Skills []skillSummary `json:"skills"`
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

func skillsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "skills",
		Short:   "List the installed skills",
		Example: "  wayfare skills\n  wayfare skills --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			ag, err := a.agent()
			if err != nil {
				return err
			}
			skills, err := ag.Skills()
			if err != nil {
				return err
			}
			if len(skills) == 0 {
				return a.print(skillList{[]skillSummary{}}, "No skill is installed. Get one with `wayfare resolve` or `wayfare browse`.")
			}
			summaries, rows := []skillSummary{}, []string{"ID\tSTATE\tINPUTS\tDESCRIPTION"}
			for _, s := range skills {
				state, err := ag.State(s.ID)
				if err != nil {
					return err
				}
				summaries = append(summaries, skillSummary{s.ID, s.Site, s.Description, append([]skill.Input{}, s.Inputs...), s.Digest(), state, effects.MayWrite(s), s.NeedsLogin()})
				var names []string
				for _, input := range s.Inputs {
					names = append(names, input.Name)
				}
				rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%q", s.ID, state, strings.Join(names, ","), s.Description))
			}
			return a.print(skillList{summaries}, table(rows))
		},
	}
}
