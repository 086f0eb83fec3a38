package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/internal/keyvalue"
)

func (g setupCommands) settingsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "settings [KEY=VALUE...]",
		Short: "Show or change the agent's settings",
		Long: `Show or change the agent's settings.

  rediscovery_cost  dollars that a task in a browser costs you, or auto for the
                    market's estimate; resolve pays only fees that stay under it
  expected_uses     how many runs of a skill resolve expects to pay a site's fee for
  share             true to publish, unasked, the public reads that you learn
  site_rate         the most runs a second on one site; auto is 4, and no limit
                    on this machine's own sites
  private_origins   private origins that bought skills may reach, between commas
  file_folders      folders, between commas, that a model may upload files from
                    and save downloads in; none by default
  bounty.fee        dollars that resolve offers a stranger to learn a task, before
                    it opens the browser; 0 posts no bounty
  bounty.daily_cap  the most that those fees come to in 24 hours
  bounty.wait_seconds  how long resolve waits for a worker

The wallet's caps are set with ` + "`wayfare wallet set`.",
		Example: "  wayfare settings rediscovery_cost=0.25 expected_uses=20",
		RunE: func(_ *cobra.Command, args []string) error {
			pairs, err := keyvalue.Parse(args...)
			if err != nil {
				return usageError{err}
			}
			settings, err := g.home.Settings()
			if len(pairs) > 0 {
				settings, err = g.home.ChangeSettings(func(s *home.Settings) error { return keyvalue.Set(s, pairs) })
			}
			if err != nil {
				return err
			}
			var lines []string
			for _, pair := range keyvalue.List(settings) {
				lines = append(lines, pair.Key+" = "+pair.Value)
			}
			return g.term.print(settings, strings.Join(lines, "\n"))
		},
	}
}
