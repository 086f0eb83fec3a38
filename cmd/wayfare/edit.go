package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/correct"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/skill"
)

func (g teachCommands) editCommand() *cobra.Command {
	var edit correct.Edit
	var answer string
	pairs := []struct {
		into        *map[string]string
		flag, usage string
		given       []string
	}{
		{into: &edit.RenameInputs, flag: "rename-input", usage: "rename an input, as `OLD=NEW`"},
		{into: &edit.RenameFields, flag: "rename-field", usage: "rename a field of the result, as `OLD=NEW`"},
		{into: &edit.MakeInput, flag: "make-input", usage: "make a fixed value an input, as `LABEL=NAME`"},
		{into: &edit.MakeFixed, flag: "make-fixed", usage: "always send one value for an input, as `NAME=VALUE`"},
	}
	cmd := &cobra.Command{
		Use:   "edit SKILL",
		Short: "Correct a skill's inputs, fields, answer or description",
		Long: `Correct a skill. With no flag, show what can be corrected.

The flags of one call make one version, which "wayfare undo" takes back. Corrections
are made again when the skill is mended or taught again. None makes a write a read,
or sends a secret anywhere new.`,
		Example: `  wayfare edit example-com-5f0c2d7e91ab3c44 --rename-input q=word --rename-field nm=name
  wayfare edit example-com-5f0c2d7e91ab3c44 --make-input region=region --answer "Hollyhock Farm"`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			for _, p := range pairs {
				if *p.into, err = parsePairs(p.flag, p.given); err != nil {
					return err
				}
			}
			if edit.IsZero() && answer == "" {
				entry, err := g.library.Get(args[0])
				return g.term.printRevision(entry, g.library.WithNearIDs(args[0], err))
			}
			return g.term.printRevision(g.teacher.Edit(cmd.Context(), args[0], edit, answer))
		},
	}
	for i := range pairs {
		cmd.Flags().StringArrayVar(&pairs[i].given, pairs[i].flag, nil, pairs[i].usage+"; repeat for each")
	}
	cmd.Flags().StringVar(&answer, "answer", "", "return the part of the site's responses that holds this `TEXT`")
	cmd.Flags().StringVar(&edit.Description, "description", "", "what the skill does, as `TEXT` that may be published")
	return cmd
}

func parsePairs(flag string, given []string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, pair := range given {
		key, value, hasBoth := strings.Cut(pair, "=")
		if _, repeated := pairs[key]; !hasBoth || repeated {
			return nil, usageError{fmt.Errorf("--%s takes two parts with = between them, and each first part once", flag)}
		}
		pairs[key] = value
	}
	return pairs, nil
}

func (g skillCommands) importCommand() *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Take in the changes that you made to an exported skill.yaml",
		Long: `Take in the changes that you made to a skill.yaml from "wayfare export", as a new
version of the installed skill. FILE may also be the exported folder.

The values that the export withheld stay in the skill, unless you changed the input
that stands in for one.`,
		Example: "  wayfare import skills/search-the-plants/skill.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			data, err := readSkillFile(args[0])
			if err != nil {
				return err
			}
			entry, err := g.library.Import(id, data)
			if errors.Is(err, library.ErrUnchanged) {
				return g.term.print(struct {
					Unchanged bool `json:"unchanged"`
				}{true}, "The file changes nothing in the skill.")
			}
			return g.term.printRevision(entry, err)
		},
	}
	cmd.Flags().StringVar(&id, "skill", "", "the `SKILL` to correct (default: the one that the file was exported from)")
	return cmd
}

func readSkillFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "skill.yaml")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, skill.MaxBytes+1))
}

func (g skillCommands) historyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "history SKILL",
		Short:   "List a skill's versions on this machine",
		Example: "  wayfare history example-com-5f0c2d7e91ab3c44",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			versions, err := g.library.Versions(args[0])
			if err != nil {
				return err
			}
			rows := []string{"VERSION\tMADE\tCHANGE"}
			for _, v := range versions {
				made := "-"
				if !v.At.IsZero() {
					made = v.At.Local().Format(time.DateTime)
				}
				rows = append(rows, fmt.Sprintf("%d\t%s\t%s", v.Number, made, plain(v.Change)))
			}
			return g.term.print(struct {
				Versions []library.Version `json:"versions"`
			}{versions}, table(rows))
		},
	}
}

func (g skillCommands) undoCommand() *cobra.Command {
	var to uint16
	cmd := &cobra.Command{
		Use:   "undo SKILL",
		Short: "Take back a skill's latest change, or restore a version",
		Long: `Take back a skill's latest change. Each further undo goes one change further back.
An undo is a version too, so --to can bring back what it took away.`,
		Example: "  wayfare undo example-com-5f0c2d7e91ab3c44\n  wayfare undo example-com-5f0c2d7e91ab3c44 --to 1",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return g.term.printRevision(g.library.Undo(args[0], int(to)))
		},
	}
	cmd.Flags().Uint16Var(&to, "to", 0, "the `VERSION` to restore, from \"wayfare history\"")
	return cmd
}

func (t *terminal) printRevision(entry library.Entry, err error) error {
	if err != nil {
		return err
	}
	r := entry.Revision()
	var inputs, fixed, rows []string
	for _, in := range entry.Skill.Inputs {
		inputs = append(inputs, in.Name)
	}
	for _, label := range slices.Sorted(maps.Keys(r.Fixed)) {
		fixed = append(fixed, label+"="+r.Fixed[label])
	}
	for _, row := range [][2]string{
		{"Version", fmt.Sprintf("%d, %s", r.Version, r.Change)},
		{"Description", r.Description},
		{"Request", r.Request},
		{"Inputs", strings.Join(inputs, ", ")},
		{"Fixed", strings.Join(fixed, ", ")},
		{"Fields", strings.Join(r.ResultFields, ", ")},
		{"Unexplained", strings.Join(r.Unexplained, ", ")},
		{"Effect", strings.TrimSuffix(effectWords[r.Effect]+": "+r.Because, ": ")},
		{"Lost", r.Lost},
	} {
		if row[1] != "" {
			rows = append(rows, row[0]+"\t"+plain(row[1]))
		}
	}
	return t.print(r, table(rows))
}
