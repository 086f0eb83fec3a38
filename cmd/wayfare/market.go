package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

var errNoMarket = errors.New("there is no market: set WAYFARE_MARKET to its URL")

func marketURL() string { return strings.TrimRight(os.Getenv("WAYFARE_MARKET"), "/") }

// A visit is the agent at its market, for the length of one command.
type visit struct {
	agent  *agent.Agent
	market api.Client
}

// withWallet adapts a command that needs the wallet, and can do without a market.
func (a *app) withWallet(run func(context.Context, visit, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ag, err := a.agent()
		if err != nil {
			return err
		}
		market, err := ag.Market(cmd.Context(), marketURL())
		if err != nil {
			return err
		}
		return errors.Join(advise(run(cmd.Context(), visit{ag, market}, args)), market.Wallet.Close())
	}
}

func amountArgument(text string) (usdc.Amount, error) {
	amount, err := usdc.Parse(text)
	if err != nil {
		return 0, usageError{err}
	}
	return amount, nil
}

// advise adds to a wallet's error the command that mends it.
func advise(err error) error {
	if errors.Is(err, wallet.ErrOverCap) {
		return fmt.Errorf("%w; `wayfare wallet set --help` shows how to change the caps", err)
	}
	return err
}

// atMarket adapts a command that needs both.
func (a *app) atMarket(run func(context.Context, visit, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if marketURL() == "" {
			return errNoMarket
		}
		return a.withWallet(run)(cmd, args)
	}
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
