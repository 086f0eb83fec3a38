package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// A topUpQuote is what a top-up would do now.
type topUpQuote struct {
	Amount usdc.Amount `json:"amount"`
	Charge usdc.Amount `json:"network_charge"`
	Added  usdc.Amount `json:"added"`
}

func (g walletCommands) topUpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "top-up DOLLARS", Aliases: []string{"topup"}, Short: "Move USDC to the wallet's balance at the market",
		Long: `Move USDC to the wallet's balance at the market.

The network charge comes out of the amount. Purchases from the balance have none.`,
		Example: "  wayfare wallet top-up 0.50 --dry-run\n  wayfare wallet top-up 0.50", Args: cobra.ExactArgs(1),
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "show the charge, and move nothing")
	cmd.RunE = g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
		amount, err := amountArgument(args[0])
		if err != nil {
			return err
		}
		if *dryRun {
			return g.quoteTopUp(ctx, market, amount)
		}
		receipt, err := market.TopUp(ctx, amount)
		if err != nil {
			return err
		}
		text := fmt.Sprintf("Added %s to the balance, in transaction %s.", receipt.Amount-receipt.Charge, receipt.Transaction)
		if receipt.Charge > 0 {
			text += fmt.Sprintf(" The network charge was %s.", receipt.Charge)
		}
		return g.term.print(receipt, text)
	})
	return cmd
}

func (g walletCommands) quoteTopUp(ctx context.Context, market api.Client, amount usdc.Amount) error {
	charges, err := api.GetCharges(ctx, market)
	if err != nil {
		return err
	}
	if amount <= charges.Payment {
		return fmt.Errorf("the amount must be more than its network charge of %s", charges.Payment)
	}
	quote := topUpQuote{amount, charges.Payment, amount - charges.Payment}
	return g.term.print(quote, fmt.Sprintf("This would add %s to the balance, after a network charge of %s.",
		quote.Added, quote.Charge))
}

func (g walletCommands) withdrawCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "withdraw DOLLARS|all", Short: "Have earnings and balance paid out to this wallet",
		Long: `Have earnings and balance paid out to this wallet.

The charges come out of the amount. They are never more than the market quotes
first: a payout that would cost more by the time it is sent is returned.`,
		Example: "  wayfare wallet withdraw all --dry-run\n  wayfare wallet withdraw all", Args: cobra.ExactArgs(1),
	}
	var maxCharge usdc.Amount
	dryRun := cmd.Flags().Bool("dry-run", false, "show the charges, and move nothing")
	cmd.Flags().Var(dollars{&maxCharge}, "max-charge", "withdraw nothing if the charges are more than this")
	cmd.RunE = g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
		amount, err := withdrawalAmount(args[0])
		if err != nil {
			return err
		}
		var limit *usdc.Amount
		if cmd.Flags().Changed("max-charge") {
			limit = &maxCharge
		}
		if !*dryRun {
			switch earlier, err := api.ResumeWithdrawal(ctx, market, amount, limit); {
			case err != nil:
				return err
			case earlier != nil:
				return g.term.print(earlier, fmt.Sprintf(
					"The earlier withdrawal of %s, whose answer was lost, is %s. No second one was made.", earlier.Amount, earlier.State))
			}
		}
		terms, err := quoteWithdrawal(ctx, market, amount)
		switch {
		case err != nil:
			return err
		case limit != nil && terms.Charges() > maxCharge:
			return fmt.Errorf("withdrawing costs %s, which is over your maximum of %s", describeCharges(terms), maxCharge)
		case *dryRun:
			return g.term.print(terms, fmt.Sprintf("The wallet would receive %s of %s. Withdrawing costs %s.",
				terms.Received, terms.Amount, describeCharges(terms)))
		}
		payout, err := api.WithdrawFor(ctx, market, terms.Amount, terms.Charges())
		if err != nil {
			return err
		}
		// The market adds the charge for opening an account only when it sends the payout.
		charges := max(payout.Charges, terms.Charges())
		return g.term.print(payout, fmt.Sprintf("%s is on its way, after charges of %s. `wayfare wallet` shows its progress.",
			payout.Amount-charges, charges))
	})
	return cmd
}

// withdrawalAmount gives zero for all the wallet's funds.
func withdrawalAmount(dollarsOrAll string) (usdc.Amount, error) {
	if dollarsOrAll == "all" {
		return 0, nil
	}
	amount, err := amountArgument(dollarsOrAll)
	if err == nil && amount == 0 {
		err = usageError{errors.New("give an amount above zero, or all")}
	}
	return amount, err
}

// quoteWithdrawal refuses a withdrawal that would bring the wallet nothing.
func quoteWithdrawal(ctx context.Context, market api.Client, amount usdc.Amount) (api.PayoutTerms, error) {
	terms, err := api.QuotePayout(ctx, market, amount)
	switch {
	case err != nil:
		return terms, err
	case terms.Amount == 0:
		return terms, errors.New("there is nothing to withdraw")
	case amount != 0 && terms.Amount != amount:
		return terms, fmt.Errorf("the market quoted a withdrawal of %s, not of %s", terms.Amount, amount)
	case terms.Received == 0:
		return terms, fmt.Errorf("%s is no more than its charge: withdrawing costs %s", terms.Amount, describeCharges(terms))
	}
	return terms, nil
}

func describeCharges(terms api.PayoutTerms) string {
	if terms.OpeningCharge == 0 {
		return terms.Charge.String()
	}
	return fmt.Sprintf("%s, and %s to open the wallet's USDC account", terms.Charge, terms.OpeningCharge)
}

func describeNextPayout(terms api.PayoutTerms) string {
	switch {
	case terms.ToEarn == 0:
		return "due now"
	case terms.AutomaticFrom == 1:
		return "as soon as any earnings are due"
	default:
		return fmt.Sprintf("when %s of earnings is due, which takes %s more", terms.AutomaticFrom, terms.ToEarn)
	}
}
