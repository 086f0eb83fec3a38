package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"
)

var (
	exampleCall = regexp.MustCompile(`(?m)\bwayfare ((?:"[^"]*"|'[^']*'|[^|<>#&;\n])*)`)
	shellWord   = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`)
)

func TestEveryCommandHasHelpWithExamplesThatParse(t *testing.T) {
	t.Parallel()
	var paths []string
	walk(rootCommand(&terminal{}), func(cmd *cobra.Command) {
		paths = append(paths, cmd.CommandPath())
		t.Run(cmd.CommandPath(), func(t *testing.T) {
			require.NotEmpty(t, cmd.Short)
			require.Contains(t, cmd.Example, cmd.CommandPath())
			for _, call := range exampleCall.FindAllStringSubmatch(strings.ReplaceAll(cmd.Example, "\\\n", " "), -1) {
				called, args, err := rootCommand(&terminal{}).Find(shellWord.FindAllString(call[1], -1))
				require.NoError(t, err, call[0])
				require.NoError(t, called.ParseFlags(args), call[0])
				require.NoError(t, called.ValidateArgs(called.Flags().Args()), call[0])
				require.NoError(t, called.ValidateRequiredFlags(), call[0])
			}

			path := strings.Fields(cmd.CommandPath())[1:]
			var help commandHelp
			require.Zero(t, callJSON(t, &help, "", slices.Concat(path, []string{"--help"})...))
			require.Equal(t, cmd.Short, help.Summary)
			require.Equal(t, exitUsage, callJSON(t, new(failure), "", slices.Concat(path, []string{"--nope"})...))
		})
	})
	require.Subset(t, paths, slowCommands)
}

func TestWrongUsageAlwaysExitsWithTwo(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	for _, line := range []string{
		"nope", "help nope", "help vault nope", "vault nope", "run a --input b", "completion nope", "site proxy",
		"resolve x --max-age 48h", "settings nope", "settings nope=1", "wallet allow https://example.com abc",
		"browse http://127.0.0.1 --do nope",
	} {
		require.Equal(t, exitUsage, callJSON(t, new(failure), "", strings.Fields(line)...), line)
	}
}

func TestTheManualNamesEveryCommandAndExitCode(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/cli.md")
	require.NoError(t, err)
	for _, cmd := range rootCommand(&terminal{}).Commands() {
		require.Contains(t, string(manual), "`"+cmd.Name()+"`")
	}
	for _, code := range []int{exitFailed, exitUsage, exitInputRequired, exitOutcomeUnknown, exitCancelled} {
		require.Contains(t, string(manual), fmt.Sprintf("| %d |", code))
	}
}

func TestCompletionKnowsSkillsTheirInputsAndSites(t *testing.T) {
	t.Setenv("WAYFARE_HOME", t.TempDir())
	har, examples := filepath.Join(t.TempDir(), "a.har"), filepath.Join(t.TempDir(), "examples.json")
	require.NoError(t, os.WriteFile(har, []byte(`{"log":{"entries":[{"request":{"method":"GET","url":"https://www.example.com/tides?p=oban&d=monday"},
		"response":{"status":200,"content":{"text":"{\"high\":\"at noon\"}"}}}]}}`), 0o600))
	require.NoError(t, os.WriteFile(examples, []byte(`[{"inputs":{"port":"oban","day":"monday"},"answer":"at noon"}]`), 0o600))
	var learned learnReport
	require.Zero(t, callJSON(t, &learned, "", "learn", har, "--intent", "Find tides", "--examples", examples))
	id := learned.Skill
	for line, want := range map[string]string{
		"run exa": id, "run other": "", "run " + id + " ": "", "resolve --skill ": id,
		"run " + id + " --input ": "day= port=", "run " + id + " --input day=1 --input ": "port=",
		"publish " + id + " --probe p": "port=",
		"site claim ":                  "example.com", "vault set ": "https://www.example.com",
		"feedback " + id + " ": "failed worked", "setup codex cu": "cursor", "help wallet top": "top-up", "settings sh": "share=",
	} {
		var out strings.Builder
		require.Zero(t, execute(t.Context(), strings.Split(cobra.ShellCompNoDescRequestCmd+" "+line, " "), nil, &out, io.Discard))
		choices := strings.Fields(out.String())
		require.Equal(t, want, strings.Join(choices[:len(choices)-1], " "), line)
	}
}

func TestSlowWorkRemindsThePerson(t *testing.T) {
	t.Parallel()
	var stderr strings.Builder
	ticks := make(chan time.Time)
	stop := (&terminal{stderr: &stderr}).remind(func(time.Duration) <-chan time.Time { return ticks })
	ticks <- time.Time{}
	ticks <- time.Time{}
	stop()
	require.Equal(t, "Still working after 3s. Ctrl-C stops.\nStill working after 13s. Ctrl-C stops.\n", stderr.String())
}
