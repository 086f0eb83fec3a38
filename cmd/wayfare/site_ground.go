package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/api"
)

// noSignIn is the kind of a ground that has no logins.
const noSignIn = "none"

func (g marketCommands) siteGroundCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ground",
		Short:   "Offer a test installation, where the market verifies skills that sign in or write",
		Example: "  wayfare site ground offer https://test.example.com < logins.txt\n  wayfare site ground list",
	}
	cmd.AddCommand(
		g.groundOfferCommand(),
		&cobra.Command{
			Use: "list", Short: "List your proving grounds, and whether their logins work", Args: cobra.NoArgs,
			Example: "  wayfare site ground list",
			RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, _ []string) error {
				return g.printGrounds(market.AsSiteOwner().Grounds(ctx))
			}),
		},
		&cobra.Command{
			Use: "withdraw ORIGIN", Short: "End a proving ground, and have its logins erased", Args: cobra.ExactArgs(1),
			Example: "  wayfare site ground withdraw https://test.example.com",
			RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
				return g.printGrounds(market.AsSiteOwner().WithdrawGround(ctx, args[0]))
			}),
		},
	)
	return cmd
}

func (g marketCommands) groundOfferCommand() *cobra.Command {
	var signIn api.GroundSignIn
	var fields []string
	cmd := &cobra.Command{
		Use:   "offer ORIGIN",
		Short: "Offer an origin that you have proven, or replace its logins",
		Long: `Offer an origin that you have proven, or replace its logins.

Standard input gives two throwaway logins, in four lines: a username, its
password, another username and its password. A terminal asks for them.
If the sign-in takes no username, give one line: the password. A product with
no accounts is offered with --kind none, and only guests' reads pass there.

Anybody's skills will run as these accounts, so give them nothing that matters.`,
		Example: `  wayfare site ground offer https://test.example.com < logins.txt
  wayfare site ground offer https://test.example.com --kind json --sign-in /api/login < logins.txt`,
		Args: cobra.ExactArgs(1),
		RunE: g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) (err error) {
			offer := api.GroundOffer{Origin: args[0], SignIn: signIn}
			if len(fields) > 0 {
				if offer.SignIn.OtherFields, err = parseInputs(fields); err != nil {
					return err
				}
			}
			if signIn.Kind != noSignIn {
				if offer.Logins, err = readGroundLogins(g.term); err != nil {
					return err
				}
			}
			ground, err := market.AsSiteOwner().OfferGround(ctx, offer)
			if err != nil {
				return err
			}
			return g.term.print(ground, plainLines(describeGround(ground)))
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&signIn.Path, "sign-in", "", "the `path` of the sign-in; found from the front page if not given")
	flags.StringVar(&signIn.Kind, "kind", "", "page for a page's form, form or json for a POST that no page shows, basic, or none")
	flags.StringVar(&signIn.UsernameField, "username-field", "", "the `name` of the POST's field for the username")
	flags.StringVar(&signIn.PasswordField, "password-field", "", "the `name` of the POST's field for the password")
	flags.StringVar(&signIn.SessionField, "session-field", "", "the `name` of an unusual field or header that carries the session")
	flags.StringArrayVar(&fields, "field", nil, "another field of the sign-in, as `NAME=VALUE`; NAME= allows any value")
	return cmd
}

func readGroundLogins(term *terminal) ([]api.GroundLogin, error) {
	var lines []string
	if _, isTerminal := term.stdinTerminal(); isTerminal {
		for _, what := range []string{"first username, if the sign-in takes one", "first password", "second username", "second password"} {
			line, err := term.askHidden("Type the " + what + ".")
			if err != nil {
				return nil, fmt.Errorf("read the logins: %w", err)
			}
			if lines = append(lines, line); len(lines) == 2 && lines[0] == "" {
				lines = lines[1:]
				break
			}
		}
	} else {
		piped, err := io.ReadAll(io.LimitReader(term.stdin, maxSecretBytes))
		if err != nil {
			return nil, fmt.Errorf("read the logins: %w", err)
		}
		text := strings.ReplaceAll(strings.TrimPrefix(string(piped), "\ufeff"), "\r\n", "\n")
		lines = strings.Split(strings.TrimRight(text, "\n"), "\n")
	}
	if len(lines) == 1 && lines[0] != "" {
		return []api.GroundLogin{{Password: lines[0]}, {Password: lines[0]}}, nil
	}
	if len(lines) != 4 {
		return nil, errors.New("standard input must have four lines: a username, its password, another username and its password; " +
			"give one line if the sign-in takes a password alone, or --kind none if the product has no accounts")
	}
	return []api.GroundLogin{{Username: lines[0], Password: lines[1]}, {Username: lines[2], Password: lines[3]}}, nil
}

func (g marketCommands) printGrounds(all api.Grounds, err error) error {
	if err != nil {
		return err
	}
	var lines []string
	for _, ground := range all.Grounds {
		lines = append(lines, describeGround(ground)...)
	}
	if len(lines) == 0 {
		lines = []string{"This wallet offers no proving ground."}
	}
	return g.term.print(all, plainLines(lines))
}

func describeGround(g api.Ground) []string {
	lines := []string{
		fmt.Sprintf("%s is a proving ground, %s.", g.Origin, vouching(g.Vouched)),
		fmt.Sprintf("  Sign-in: %s (%s). Writes today: %d.", g.SignIn.Path, g.SignIn.Kind, g.WritesToday),
	}
	if g.SignIn.Kind == noSignIn {
		lines[1] = "  It has no logins, so only guests' reads are verified there."
	}
	if g.LockedOutAt != nil {
		lines = append(lines, "  It has refused a login since "+g.LockedOutAt.UTC().Format(time.RFC3339)+
			", so nothing is verified there. Offer it again with logins that work.")
	}
	if g.LockedOutAfter != "" {
		lines = append(lines, "  The logins worked until "+g.LockedOutAfter+" ran.")
	}
	return lines
}

func describeListedGround(g api.ListedGround) string {
	text := fmt.Sprintf("It passed on the proving ground %s, %s.", g.Origin, vouching(g.Vouched))
	if g.PasswordOnly {
		text += " The sign-in there takes a password alone, so it was not tried as a second account."
	}
	return text
}

func vouching(vouched bool) string {
	if vouched {
		return "which the market's operator vouches for"
	}
	return "which nobody vouches for"
}
