package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/gas"
	"github.com/wayfare-market/wayfare/marketplace/payout"
	"github.com/wayfare-market/wayfare/x402/solana"
)

func gasPrices(market backends) gas.Store { return gas.Store{DB: market.DB, Now: time.Now} }

func gasCommand(a *app) *cobra.Command {
	var network string
	var priorityFee int64
	var set *cobra.Command
	set = a.loggedCommand("set DOLLARS", "State what one SOL is worth; charges follow within a second",
		func(ctx context.Context, market backends, args []string, by adminlog.By) error {
			coin, err := usdc.Parse(args[0])
			if err != nil {
				return err
			}
			id, err := gasNetwork(ctx, market, network)
			if err != nil {
				return err
			}
			var newPriorityFee *int64
			if set.Flags().Changed("priority-fee") {
				newPriorityFee = &priorityFee
			}
			if err := gasPrices(market).Set(ctx, id, coin, newPriorityFee, by); err != nil {
				return err
			}
			return a.showGas(ctx, market, id)
		})
	set.Example = `  wayfared gas set 185.40 --reason "Today's price."`
	set.Flags().Int64Var(&priorityFee, "priority-fee", 0,
		"the `micro-lamports` for each compute unit that a payer may offer; unchanged if not given")
	show := a.withBackends(&cobra.Command{Use: "show", Short: "Print the gas price, and the charges that follow from it",
		Args: cobra.NoArgs}, func(ctx context.Context, market backends, _ []string) error {
		id, err := gasNetwork(ctx, market, network)
		if err != nil {
			return err
		}
		return a.showGas(ctx, market, id)
	})
	cmd := &cobra.Command{Use: "gas", Short: "Show and set the price of gas, from which network charges are computed"}
	for _, sub := range []*cobra.Command{show, set} {
		sub.Flags().StringVar(&network, "network", "", "mainnet or devnet; the book's own if not given")
		cmd.AddCommand(sub)
	}
	return cmd
}

// gasNetwork returns the CAIP-2 identifier of the network with that name, or of the book's.
func gasNetwork(ctx context.Context, market backends, name string) (string, error) {
	if name != "" {
		network, err := solana.NetworkNamed(name)
		return network.ID, err
	}
	id, err := payout.NetworkID(ctx, market.DB)
	if err != nil {
		return "", fmt.Errorf("%w: before the market's first start, give --network", err)
	}
	return id, nil
}

type gasReport struct {
	gas.Price
	Stale bool `json:"stale"`
	// InForce is the price that charges use.
	InForce usdc.Amount `json:"coin_price_in_force"`
	Payment usdc.Amount `json:"payment_charge"`
	Payout  usdc.Amount `json:"payout_charge"`
	// PayoutFrom is the earnings that start an automatic payout.
	PayoutFrom usdc.Amount `json:"payout_from"`
	// Opening is absent without an RPC to ask for the rent.
	Opening *usdc.Amount `json:"opening_charge,omitempty"`
}

func (a *app) showGas(ctx context.Context, market backends, network string) error {
	price, noPrice := gasPrices(market).Latest(ctx, network)
	rules, noPolicy := policies(market).Current(ctx)
	if err := errors.Join(noPrice, noPolicy); err != nil {
		return err
	}
	charges := gas.ChargesAt(price, new(solana.Chain).Fees(price.PriorityFee), rules, time.Now())
	report := gasReport{Price: price, Stale: charges.Stale, InForce: charges.Coin, Payment: charges.Payment(),
		PayoutFrom: charges.PayoutFrom(0)}
	report.Payout = charges.Payout(report.PayoutFrom)
	stated := "not set"
	if price.Source != "" {
		stated = fmt.Sprintf("%s (%s, %s)", price.Coin, price.Source, price.At.UTC().Format(time.RFC3339))
	}
	rows := []string{
		"One SOL\t" + stated,
		fmt.Sprintf("Priority fee\t%d micro-lamports for each compute unit", price.PriorityFee),
		"A payment by transfer\t" + report.Payment.String(),
		fmt.Sprintf("A payout\t%s, and automatic from %s", report.Payout, report.PayoutFrom),
	}
	if market.RPCURL != "" {
		opening, err := openingCharge(ctx, market, network)
		if err != nil {
			// The price may just have been set, so the command must not seem to have failed.
			rows = append(rows, fmt.Sprintf("Opening an account\tunknown: %v", err))
		} else {
			report.Opening, rows = &opening, append(rows, "Opening an account\t"+opening.String())
		}
	}
	text := aligned(rows)
	if warning := price.Warning(rules.Gas, time.Now()); warning != "" {
		text += "\nWarning: " + warning + ". Run `wayfared gas set`, or give `serve` a --gas-feed-url."
	}
	return a.print(report, text)
}

func openingCharge(ctx context.Context, market backends, network string) (usdc.Amount, error) {
	node, err := solana.Dial(ctx, market.RPCURL, network)
	if err != nil {
		return 0, err
	}
	return (&gas.Tariff{Prices: gasPrices(market), Policy: policies(market), Network: node}).OpeningCharge(ctx)
}

// gasFeedFlags name the feed from which a replica that runs jobs keeps the gas price current.
type gasFeedFlags struct {
	url     *secretURL
	pointer string
}

func addGasFeedFlags(cmd *cobra.Command) *gasFeedFlags {
	f := &gasFeedFlags{url: addSecretURL(cmd, "gas-feed-url", "the `URL` of a JSON document with the price of one SOL in dollars")}
	cmd.Flags().StringVar(&f.pointer, "gas-feed-pointer", "",
		"the JSON `pointer` to the price in that document, such as /solana/usd")
	return f
}

// read leaves feed nil if no feed was named.
func (f *gasFeedFlags) read(feed **gas.Feed) error {
	if !f.url.given() && f.pointer == "" {
		return nil
	}
	url, err := f.url.read()
	if err == nil {
		*feed, err = gas.NewFeed(url, f.pointer)
	}
	return err
}
