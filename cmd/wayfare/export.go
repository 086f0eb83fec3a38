package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

func exportCommand(a *app) *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "export SKILL",
		Short: "Write a skill's files",
		Long: `Write a skill's files to DIR/NAME: skill.yaml, which is exactly what publishing
sends, SKILL.md for an agent, api.ts for a program, and openapi.json.`,
		Example: "  wayfare export example-com-5f0c2d7e91ab3c44 --out skills",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			ag, err := a.agent()
			if err != nil {
				return err
			}
			s, err := ag.Skill(args[0])
			if err != nil {
				return err
			}
			files, err := s.Files()
			if err != nil {
				return err
			}
			dir := filepath.Join(out, s.Name)
			if err := os.MkdirAll(dir, 0o750); err != nil {
				return fmt.Errorf("export %s: %w", s.ID, err)
			}
			for name, data := range files {
				if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
					return fmt.Errorf("export %s: %w", s.ID, err)
				}
			}
			return a.print(map[string]string{"skill": s.ID, "dir": dir}, dir)
		},
	}
	cmd.Flags().StringVar(&out, "out", ".", "the `DIR` to write under")
	return cmd
}
