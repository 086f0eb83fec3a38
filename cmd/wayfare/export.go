package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

type exportReport struct {
	Skill string `json:"skill"`
	Dir   string `json:"dir"`
	// Withheld labels the values that were left out.
	Withheld []string `json:"withheld,omitempty"`
}

func (g skillCommands) exportCommand() *cobra.Command {
	var out string
	var answers sharing.Answers
	cmd := &cobra.Command{
		Use:   "export SKILL",
		Short: "Write a skill's files",
		Long: `Write a skill's files to DIR/NAME: skill.yaml, which is exactly what publishing
sends, SKILL.md for an agent, api.ts for a program, and openapi.json.

The files hold no value that may be your own: an input stands in for each, and
--keep puts one back. No request is made.`,
		Example: "  wayfare export example-com-5f0c2d7e91ab3c44 --out skills",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := g.library.DecideValues(args[0], answers)
			if err != nil {
				return err
			}
			shape, err := g.library.Shape(s.ID)
			if err != nil {
				return err
			}
			files, err := export.Files(shape)
			if err != nil {
				return err
			}
			dir := filepath.Join(out, shape.Skill().Name)
			if err := os.MkdirAll(dir, 0o750); err != nil {
				return fmt.Errorf("export %s: %w", s.ID, err)
			}
			for name, data := range files {
				if err := home.WritePrivate(filepath.Join(dir, name), data); err != nil {
					return fmt.Errorf("export %s: %w", s.ID, err)
				}
			}
			report := exportReport{Skill: s.ID, Dir: dir}
			for _, v := range withheldValues(s) {
				report.Withheld = append(report.Withheld, v.Label)
			}
			if len(report.Withheld) > 0 {
				g.term.progress("Withheld: %s. `wayfare inspect` shows these values, and --keep LABEL shares one.",
					strings.Join(report.Withheld, ", "))
			}
			return g.term.print(report, dir)
		},
	}
	cmd.Flags().StringVar(&out, "out", ".", "the `DIR` to write under")
	answerFlags(cmd, &answers)
	return cmd
}
