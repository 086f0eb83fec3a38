package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/browser"
	"github.com/wayfare-market/wayfare/internal/chromium"
	"github.com/wayfare-market/wayfare/skill"
)

// chromeCommands let the person lend a tab of their own Chrome.
type chromeCommands struct {
	term     *terminal
	consents browser.Consents
}

const longestConsent = 24 * time.Hour

func (g chromeCommands) chromeCommand() *cobra.Command {
	var period time.Duration
	var folder string
	var stop bool
	cmd := &cobra.Command{
		Use:   "chrome [SITE...]",
		Short: "Let an agent work on a site in a tab of your own running Chrome",
		Long: `Let an agent work on a site in a tab of your own running Chrome.

First turn on remote debugging at chrome://inspect/#remote-debugging. This asks
you, so it needs a terminal. With no SITE, it lists what is allowed now.`,
		Example: "  wayfare chrome example.com\n  wayfare chrome example.com login.example --for 10m\n  wayfare chrome --stop",
		RunE: func(cmd *cobra.Command, sites []string) (err error) {
			var consent browser.Consent
			switch {
			case stop && len(sites) > 0:
				return usageError{errors.New("--stop is for every site, and takes none")}
			case period <= 0 || period > longestConsent:
				return usageError{errors.New("--for takes a time of up to 24h, such as 30m")}
			case stop:
				consent, err = g.consents.Withdraw()
			case len(sites) == 0:
				consent, err = g.consents.Current()
			default:
				consent, err = g.askConsent(cmd.Context(), sites, folder, period)
			}
			if err != nil {
				return err
			}
			return g.term.print(consent, describeConsent(consent))
		},
	}
	cmd.Flags().DurationVar(&period, "for", time.Hour, "how long the consent lasts")
	cmd.Flags().StringVar(&folder, "user-data-dir", "", "the browser's data `DIR`, if it is not Chrome's or Chromium's usual one")
	cmd.Flags().BoolVar(&stop, "stop", false, "withdraw the consent, and let go of the tabs that are in use")
	return cmd
}

// askConsent has no flag for yes and reads no pipe, since an agent with a shell could supply either.
func (g chromeCommands) askConsent(
	ctx context.Context, sites []string, folder string, period time.Duration,
) (none browser.Consent, err error) {
	for i, given := range sites {
		if sites[i], err = skill.SiteOf(withScheme(given)); err != nil {
			return none, usageError{err}
		}
	}
	if !isTerminal(g.term.stdin) {
		return none, errors.New("only a person can allow their Chrome, in a terminal of their own")
	}
	if folder == "" {
		folder, err = chromium.FindRunning()
	} else if folder, err = filepath.Abs(folder); err == nil {
		_, err = chromium.Endpoint(folder)
	}
	if err != nil {
		return none, err
	}
	g.term.progress(`For %s, an agent may open a tab in your Chrome (%s) and act as you on:
  %s
It can change things there without asking again. Wayfare records that tab alone. It keeps your sign-in to
these sites in its vault, for later skills and pages, until you sign out or run `+"`wayfare vault remove`."+`
Type yes to allow it. Anything else refuses.`, period, folder, strings.Join(sites, ", "))
	answer, err := g.term.readAnswer(ctx)
	if err != nil {
		return none, err
	}
	if !isYes(answer) {
		return none, errors.New("nothing was allowed")
	}
	return g.consents.Grant(folder, sites, period)
}

func describeConsent(consent browser.Consent) string {
	if len(consent.Sites) == 0 {
		return "Your Chrome may be used on no site."
	}
	var lines []string
	for _, site := range slices.Sorted(maps.Keys(consent.Sites)) {
		lines = append(lines, fmt.Sprintf("%s is allowed until %s.", site, consent.Sites[site].Local().Format("Mon 15:04")))
	}
	return plainLines(lines)
}
