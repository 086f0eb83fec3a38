package main

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/hosts"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/internal/keyvalue"
	"github.com/wayfare-market/wayfare/skill"
)

// A completer completes command lines.
type completer struct {
	term    *terminal
	library *library.Library
	prepare func() error
}

var completionScripts = map[string]func(*cobra.Command, io.Writer) error{
	"bash":       func(root *cobra.Command, w io.Writer) error { return root.GenBashCompletionV2(w, true) },
	"fish":       func(root *cobra.Command, w io.Writer) error { return root.GenFishCompletion(w, true) },
	"powershell": (*cobra.Command).GenPowerShellCompletionWithDesc,
	"zsh":        (*cobra.Command).GenZshCompletion,
}

func (g completer) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|fish|powershell|zsh",
		Short: "Print a script that completes commands, skills, inputs and sites in a shell",
		Example: `  wayfare completion bash > ~/.local/share/bash-completion/completions/wayfare
  wayfare completion zsh > "${fpath[1]}/_wayfare"
  wayfare completion fish > ~/.config/fish/completions/wayfare.fish`,
		ValidArgs: slices.Sorted(maps.Keys(completionScripts)),
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			var script strings.Builder
			if err := completionScripts[args[0]](cmd.Root(), &script); err != nil {
				return err
			}
			return g.term.print(map[string]string{"shell": args[0], "script": script.String()}, script.String())
		},
	}
}

// addCompletion completes a command's arguments by the words of its usage line, and its flags by their names.
func (g completer) addCompletion(cmd *cobra.Command) {
	if cmd.ValidArgsFunction == nil && cmd.ValidArgs == nil {
		cmd.ValidArgsFunction = g.completeArgument
	}
	for flag, word := range map[string]string{
		"skill": "SKILL", "site": "SITE", "url": "URL", "input": "INPUT", "probe": "INPUT", "out": "DIR",
	} {
		if cmd.Flags().Lookup(flag) == nil {
			continue
		}
		// It fails only for a command that completes the flag itself.
		_ = cmd.RegisterFlagCompletionFunc(flag,
			func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
				return g.complete(word, cmd, args, typed)
			})
	}
}

func (g completer) completeArgument(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	words := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(cmd.Use))[1:]
	for i, word := range words {
		if name, repeats := strings.CutSuffix(word, "..."); i == len(args) || repeats {
			return g.complete(name, cmd, args, typed)
		}
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

func (g completer) complete(word string, cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var choices []string
	directive := cobra.ShellCompDirectiveNoFileComp
	switch word {
	case "FILE", "HAR":
		return nil, cobra.ShellCompDirectiveDefault
	case "DIR":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case "HOST":
		choices = hosts.Names()
	case "SKILL":
		choices = g.fromSkills(func(s *skill.Skill) string { return cobra.CompletionWithDesc(s.ID, plain(s.Description)) })
	case "SITE":
		choices = g.fromSkills(func(s *skill.Skill) string { return s.Site })
	case "ORIGIN", "URL":
		choices = g.fromSkills(func(s *skill.Skill) string { return s.Steps[len(s.Steps)-1].Origin })
	case "INPUT":
		choices, directive = g.inputChoices(cmd, args), directive|cobra.ShellCompDirectiveNoSpace
	case "KEY=VALUE":
		choices, directive = settingChoices(), directive|cobra.ShellCompDirectiveNoSpace
	default:
		// A word in lower case stands for itself, as in worked|failed.
		choices = slices.DeleteFunc(strings.Split(word, "|"), func(w string) bool {
			return w != strings.ToLower(w) || strings.HasPrefix(w, "-")
		})
	}
	slices.Sort(choices)
	return slices.DeleteFunc(slices.Compact(choices),
		func(choice string) bool { return !strings.HasPrefix(choice, typed) }), directive
}

// fromSkills ignores errors, like all completion: the command itself will report them.
func (g completer) fromSkills(choice func(*skill.Skill) string) (choices []string) {
	if g.prepare() != nil {
		return nil
	}
	skills, _ := g.library.Skills()
	for _, s := range skills {
		choices = append(choices, choice(s))
	}
	return choices
}

// inputChoices offers the inputs of the skill on the command line that are not given yet.
func (g completer) inputChoices(cmd *cobra.Command, args []string) (choices []string) {
	id, _ := cmd.Flags().GetString("skill")
	if id == "" && len(args) > 0 {
		id = args[0]
	}
	if g.prepare() != nil {
		return nil
	}
	s, err := g.library.Skill(id)
	if err != nil {
		return nil
	}
	given, _ := cmd.Flags().GetStringArray("input")
	for _, in := range s.Inputs {
		if !slices.ContainsFunc(given, func(flag string) bool { return strings.HasPrefix(flag, in.Name+"=") }) {
			choices = append(choices, cobra.CompletionWithDesc(in.Name+"=", in.Type))
		}
	}
	return choices
}

func settingChoices() (choices []string) {
	for _, pair := range keyvalue.List(home.Settings{}) {
		choices = append(choices, pair.Key+"=")
	}
	return choices
}
