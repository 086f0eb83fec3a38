package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/purse"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// adminCommands read and sign the orders of a market's treasury.
type adminCommands struct {
	term    *terminal
	purse   *purse.Purse
	connect connector
	signer  *signerFlags
}

func (g adminCommands) adminCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "admin",
		Short: "Read, approve and cancel the orders of a market whose admin you are",
		Long: `Read, approve and cancel the orders of a market whose admin you are.

An order takes two admins' signatures, or a market's only admin and a delay. If the
market is down or cannot be trusted, give --signer-url and --signer-token-file, or
--signer-dir, to talk to its signer directly.`,
		Example: `  wayfare admin list
  wayfare admin approve 8c1f0d5e7a2b49c6d3e8f1a0b7c4d9e2f5a6b3c0`,
	}
	g.signer.addTo(cmd)
	cmd.AddCommand(g.listCommand(), g.showCommand(), g.proposeCommand(),
		g.voteCommand(orders.Approve, "Sign your approval of an order"),
		g.voteCommand(orders.Cancel, "Cancel an order that is waiting, which any one admin can"))
	return cmd
}

// atDesk adapts a command that works through the market, or at the signer if the flags name one.
func (g adminCommands) atDesk(run func(context.Context, desk, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if !g.signer.given() {
			return g.connect.atMarket(func(ctx context.Context, market api.Client, args []string) error {
				return run(ctx, marketDesk{market.AsAdmin(), market.URL}, args)
			})(cmd, args)
		}
		signer, err := g.signer.client()
		if err != nil {
			return err
		}
		return run(cmd.Context(), signerDesk{signer}, args)
	}
}

func (g adminCommands) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Short: "List the orders, open ones first", Example: "  wayfare admin list", Args: cobra.NoArgs,
	}
	cursor := cmd.Flags().String("cursor", "", "continue from the page that gave this `CURSOR`")
	cmd.RunE = g.atDesk(func(ctx context.Context, at desk, _ []string) error {
		page, err := at.Orders(ctx, *cursor)
		if err != nil {
			return err
		}
		if len(page.Orders) == 0 {
			return g.term.print(page, "There is no order.")
		}
		rows := []string{"ORDER\tSTATE\tAPPROVALS\tACTION"}
		for _, o := range page.Orders {
			rows = append(rows, fmt.Sprintf("%s\t%s\t%d\t%s", plain(o.ID), plain(string(o.State)), len(o.Approvers), plain(o.Summary)))
		}
		text := table(rows)
		if page.Next != "" {
			text += "There are more: add --cursor " + plain(page.Next)
		}
		return g.term.print(page, text)
	})
	return cmd
}

func (g adminCommands) showCommand() *cobra.Command {
	return &cobra.Command{
		Use: "show ORDER", Short: "Show an order's whole text, and what it waits for",
		Example: "  wayfare admin show 8c1f0d5e7a2b49c6d3e8f1a0b7c4d9e2f5a6b3c0", Args: cobra.ExactArgs(1),
		RunE: g.atDesk(func(ctx context.Context, at desk, args []string) error {
			found, order, err := fetchOrder(ctx, at, args[0])
			if err != nil {
				return err
			}
			return g.term.print(found, order.Text()+"\n\n"+describeOrder(found))
		}),
	}
}

func (g adminCommands) proposeCommand() *cobra.Command {
	var usages []string
	for _, action := range orders.Blanks() {
		usages = append(usages, fmt.Sprintf("  %s %s", action.Kind(), strings.Join(orders.Parameters(action), " ")))
	}
	cmd := &cobra.Command{
		Use:   "propose ACTION VALUE...",
		Short: "Open an order, and sign your approval of it",
		Long: "Open an order, and sign your approval of it. The actions are:\n\n" + strings.Join(usages, "\n") +
			"\n\nAMOUNT is in dollars. LIMIT is payout, day, hot or large. Lowering one takes effect at once.",
		Example: `  wayfare admin propose set-limit day 2000 --reason "Payouts have grown."`,
		Args:    cobra.MinimumNArgs(1),
	}
	reason := cmd.Flags().String("reason", "", "why, in one line of `TEXT`")
	_ = cmd.MarkFlagRequired("reason") // It fails only for a flag that does not exist.
	confirmed := addConfirm(cmd)
	cmd.RunE = g.atDesk(func(ctx context.Context, at desk, args []string) error {
		proposal := api.Proposal{Action: args[0], Values: args[1:], Reason: *reason}
		proposed, err := at.Propose(ctx, proposal)
		if err != nil {
			return err
		}
		order, err := readOrder(proposed, proposed.ID)
		if err != nil {
			return err
		}
		// With --confirm nobody reads the text before it is signed, so it must be what was typed.
		typed := order
		typed.Action, err = orders.NewAction(orders.Kind(proposal.Action), orders.NetworkOf(order.Action), proposal.Values)
		if err != nil || !typed.Repeats(order) {
			return fmt.Errorf("the market answered with another order than the one you asked for, so nothing was signed:\n%s",
				order.Text())
		}
		return g.vote(ctx, at, proposed, order, orders.Approve, *confirmed)
	})
	return cmd
}

func (g adminCommands) voteCommand(choice orders.Choice, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use: string(choice) + " ORDER", Short: short,
		Long:    short + ".\n\nIt shows the whole text that your wallet will sign, and asks first.",
		Example: fmt.Sprintf("  wayfare admin %s 8c1f0d5e7a2b49c6d3e8f1a0b7c4d9e2f5a6b3c0", choice), Args: cobra.ExactArgs(1),
	}
	confirmed := addConfirm(cmd)
	cmd.RunE = g.atDesk(func(ctx context.Context, at desk, args []string) error {
		found, order, err := fetchOrder(ctx, at, args[0])
		if err != nil {
			return err
		}
		return g.vote(ctx, at, found, order, choice, *confirmed)
	})
	return cmd
}

func addConfirm(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("confirm", false, "sign without asking, as you must where there is no terminal")
}

func (g adminCommands) vote(
	ctx context.Context, at desk, found api.Order, order orders.Order, choice orders.Choice, confirmed bool,
) error {
	if found.State != orders.Waiting {
		return fmt.Errorf("order %s no longer waits. %s", order.ID, found.Progress())
	}
	if err := at.Check(order); err != nil {
		return err
	}
	if err := order.CheckIssued(time.Now()); err != nil && choice == orders.Approve {
		return fmt.Errorf("nothing was signed: %w", err)
	}
	g.term.progress("%s\n", string(order.Message(choice)))
	if !confirmed {
		if err := g.ask(ctx, found); err != nil {
			return err
		}
	}
	admin, err := g.purse.Signer()
	if err != nil {
		return err
	}
	vote, err := order.Sign(ctx, admin, choice)
	if err != nil {
		return err
	}
	after, err := at.Cast(ctx, order, vote)
	if err != nil {
		return err
	}
	after = awaitSigner(ctx, at, after)
	if err := g.term.print(after, describeOrder(after)); err != nil {
		return err
	}
	if !wentThrough(after, choice) {
		return exitCode(exitFailed)
	}
	return nil
}

func (g adminCommands) ask(ctx context.Context, order api.Order) error {
	if !isTerminal(g.term.stdin) {
		return errors.Join(g.term.print(order, "Nothing is signed. To sign this text, call again with --confirm."),
			exitCode(exitInputRequired))
	}
	g.term.progress("Type yes to sign this text with your wallet. Anything else refuses.")
	answer, err := g.term.readAnswer(ctx)
	if err == nil && !isYes(answer) {
		err = errors.New("nothing is signed")
	}
	return err
}

// wentThrough is false if the signer refused the signature, or the order did not end as it asked.
func wentThrough(order api.Order, choice orders.Choice) bool {
	switch order.State {
	case orders.Waiting:
		return order.Relaying || order.Note == ""
	case orders.Approved, orders.Done:
		return choice == orders.Approve
	case orders.Cancelled:
		return choice == orders.Cancel
	default:
		return false
	}
}

// signerPatience is a few of a worker's ticks.
const signerPatience = 30 * time.Second

// awaitSigner waits until a worker has taken the signature to the signer. It returns the latest that it has seen.
func awaitSigner(ctx context.Context, at desk, order api.Order) api.Order {
	ctx, cancel := context.WithTimeout(ctx, signerPatience)
	defer cancel()
	for order.Relaying || order.State == orders.Approved {
		select {
		case <-ctx.Done():
			return order
		case <-time.After(500 * time.Millisecond):
		}
		if later, err := at.Order(ctx, order.ID); err == nil {
			order = later
		}
	}
	return order
}

func fetchOrder(ctx context.Context, at desk, id string) (api.Order, orders.Order, error) {
	found, err := at.Order(ctx, id)
	if err != nil {
		return api.Order{}, orders.Order{}, err
	}
	order, err := readOrder(found, id)
	return found, order, err
}

// readOrder trusts only the text, and only if it has the id that was asked for.
func readOrder(found api.Order, id string) (orders.Order, error) {
	order, err := orders.Parse(found.Text)
	if err != nil || order.ID != id {
		return orders.Order{}, fmt.Errorf("the text that came is not that of order %s: the market's database may have been changed", id)
	}
	return order, nil
}

func describeOrder(order api.Order) string {
	lines := []string{fmt.Sprintf("Order %s: %s", order.ID, order.Summary)}
	for _, admin := range order.Approvers {
		lines = append(lines, "Approved by "+admin+".")
	}
	if lines = append(lines, order.Progress()); order.Note != "" {
		lines = append(lines, order.Note)
	}
	return plainLines(lines)
}
