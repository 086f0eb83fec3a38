package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

var errNoMarket = errors.New("there is no market: set WAYFARE_MARKET to its URL")

func marketURL() string { return strings.TrimRight(os.Getenv("WAYFARE_MARKET"), "/") }

// A connector gives commands a client of the market, which signs and pays as the wallet.
type connector struct{ purse *purse.Purse }

type marketCommand func(ctx context.Context, market api.Client, args []string) error

// withWallet adapts a command that needs the wallet, and can do without a market.
func (c connector) withWallet(run marketCommand) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		market, err := c.purse.Client(cmd.Context(), marketURL())
		if err != nil {
			return err
		}
		return errors.Join(advise(run(cmd.Context(), market, args)), market.Wallet.Close())
	}
}

// atMarket adapts a command that needs both the wallet and a market.
func (c connector) atMarket(run marketCommand) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if marketURL() == "" {
			return errNoMarket
		}
		return c.withWallet(run)(cmd, args)
	}
}

func amountArgument(text string) (usdc.Amount, error) {
	amount, err := usdc.Parse(text)
	if err != nil {
		return 0, usageError{err}
	}
	return amount, nil
}

// advise adds to an error about the wallet's caps the command that changes them.
func advise(err error) error {
	if errors.Is(err, wallet.ErrOverCap) {
		return fmt.Errorf("%w; `wayfare wallet set --help` shows how to change the caps", err)
	}
	return err
}

// dollars is a flag that holds an amount.
type dollars struct{ amount *usdc.Amount }

func (d dollars) Type() string { return "dollars" }

func (d dollars) String() string {
	if *d.amount == 0 {
		return ""
	}
	return d.amount.String()
}

func (d dollars) Set(text string) (err error) {
	*d.amount, err = usdc.Parse(text)
	return err
}

// marketCommands only ask the market, as the wallet.
type marketCommands struct {
	term    *terminal
	connect connector
}
