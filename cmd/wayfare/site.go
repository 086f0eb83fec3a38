package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

func (g marketCommands) siteCommand(proxy, check *cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "site",
		Short:   "Claim a site that you own, charge for its runs, or delist it",
		Example: "  wayfare site claim example.com\n  wayfare site verify example.com\n  wayfare site fee example.com 0.002",
		Long: `Claim a site that you own, charge for its runs, or delist it.

SITE is a domain, such as example.com, which a DNS record proves, or one origin,
such as https://shop.example.com, which a file proves.`,
	}
	cmd.AddCommand(
		g.claimCommand("claim", "Show the proof to publish for a site", api.SiteOwnerClient.Claim),
		g.siteVerifyCommand(),
		g.siteFeeCommand(),
		g.siteShowCommand(),
		g.siteGroundCommand(),
		g.claimCommand("delist", "Take a site's skills out of the market, and stop its probes",
			func(c api.SiteOwnerClient, ctx context.Context, site string) (api.Claim, error) {
				return c.SetDelisted(ctx, site, true)
			}),
		g.claimCommand("relist", "Put a delisted site's skills back",
			func(c api.SiteOwnerClient, ctx context.Context, site string) (api.Claim, error) {
				return c.SetDelisted(ctx, site, false)
			}),
		proxy,
		check,
	)
	return cmd
}

// claimCommand is a command that acts on a site, and prints the claim as it then stands.
func (g marketCommands) claimCommand(
	name, short string, act func(api.SiteOwnerClient, context.Context, string) (api.Claim, error),
) *cobra.Command {
	return &cobra.Command{
		Use: name + " SITE", Short: short, Args: cobra.ExactArgs(1),
		Example: "  wayfare site " + name + " example.com",
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
			claim, err := act(market.AsSiteOwner(), ctx, args[0])
			if err != nil {
				return err
			}
			return g.term.print(claim, plainLines(describeClaim(claim)))
		}),
	}
}

func (g marketCommands) siteVerifyCommand() *cobra.Command {
	return g.claimCommand("verify", "Have the market look for a site's proof now",
		func(c api.SiteOwnerClient, ctx context.Context, site string) (api.Claim, error) {
			claim, err := c.VerifyClaim(ctx, site)
			if err == nil && claim.Problem != nil {
				err = errors.New(plain(fmt.Sprintf("the proof was not found: %s. It should be %s, with the line: %s",
					claim.Problem.Detail, proofPlace(claim.Proof), claim.Proof.Line)))
			}
			return claim, err
		})
}

func (g marketCommands) siteFeeCommand() *cobra.Command {
	var skill string
	cmd := &cobra.Command{
		Use:   "fee SITE DOLLARS",
		Short: "Set the fee for each successful run; 0 is none",
		Long: `Set the fee for each successful run; 0 is none.

Agents pay it through the market, with no change to the site. To make them pay,
put "wayfare site proxy" before the site, which charges the same fee.`,
		Example: `  wayfare site fee example.com 0.002
  wayfare site fee example.com 0.005 --skill example-com-5f0c2d7e91ab3c44
  wayfare site fee example.com site --skill example-com-5f0c2d7e91ab3c44`,
		Args: cobra.ExactArgs(2),
	}
	cmd.RunE = g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
		if cmd.Flags().Changed("skill") && skill == "" {
			return errors.New("--skill is empty: give a skill's id, or leave it out to set the whole site's fee")
		}
		change := api.SiteFeeChange{Scope: args[0], Skill: skill}
		if skill == "" || !strings.EqualFold(args[1], "site") {
			fee, err := amountArgument(args[1])
			if err != nil {
				return err
			}
			change.Fee = &fee
		}
		claim, err := market.AsSiteOwner().SetSiteFee(ctx, change)
		if err != nil {
			return err
		}
		return g.term.print(claim, plainLines(describeClaim(claim)))
	})
	cmd.Flags().StringVar(&skill, "skill", "",
		"set it for the skill with this `id` alone; the word site, in place of DOLLARS, undoes that")
	return cmd
}
