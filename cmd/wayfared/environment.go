package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// settingMark is the annotation on a flag that an environment variable can set. Its values name the flags which, if
// typed, make the variable be ignored. A flag for a one-off action, such as --drop-others, is never marked.
const settingMark = "setting"

func environmentName(flag string) string {
	return "WAYFARED_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

func markSetting(flag *pflag.Flag, excludedBy ...string) {
	if flag.Annotations == nil {
		flag.Annotations = map[string][]string{}
	}
	flag.Annotations[settingMark] = append(flag.Annotations[settingMark], excludedBy...)
}

// markSettings marks every flag that cmd has so far.
func markSettings(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { markSetting(flag) })
}

// markAlternatives marks settings of which only one may be given.
func markAlternatives(cmd *cobra.Command, names ...string) {
	cmd.MarkFlagsMutuallyExclusive(names...)
	for _, name := range names {
		markSetting(cmd.Flag(name), names...)
	}
}

// readEnvironment gives a setting the value of its variable, unless it or an alternative was typed.
func readEnvironment(cmd *cobra.Command, _ []string) (err error) {
	var untyped []*pflag.Flag
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		excludedBy, isSetting := flag.Annotations[settingMark]
		overridden := flag.Changed || slices.ContainsFunc(excludedBy, cmd.Flags().Changed)
		if isSetting && !overridden {
			untyped = append(untyped, flag)
		}
	})
	for _, flag := range untyped {
		if value := os.Getenv(environmentName(flag.Name)); value != "" && cmd.Flags().Set(flag.Name, value) != nil {
			err = errors.Join(err, fmt.Errorf("%s is not a valid %s", environmentName(flag.Name), flag.Value.Type()))
		}
	}
	return err
}
