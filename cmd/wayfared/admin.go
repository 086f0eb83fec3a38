package main

import (
	"context"
	"errors"
	"fmt"
	"os/user"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/accounts"
	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/approvals"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/statement"
	"github.com/wayfare-market/wayfare/x402/chain"
)

func admins(market backends) auth.Admins { return auth.Admins{DB: market.DB, Now: time.Now} }

func adminCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "admin", Short: "Choose the console's admins, and read what operators did"}
	cmd.AddCommand(
		a.withBackends(&cobra.Command{Use: "list", Short: "List the admins' wallets", Args: cobra.NoArgs}, a.listAdmins),
		a.loggedCommand("grant WALLET", "Open an order to make a wallet an admin",
			a.changeRole((*approvals.Service).Grant, auth.Admins.Grant)),
		a.loggedCommand("revoke WALLET", "Open an order to take the role away, also from sessions that are open",
			a.changeRole((*approvals.Service).Revoke, auth.Admins.Revoke)),
		adminLogCommand(a),
	)
	return cmd
}

// A loggedAction is a command's work, which the admin log records under by.
type loggedAction func(ctx context.Context, market backends, args []string, by adminlog.By) error

// loggedCommand makes a command that is recorded in the admin log. It takes the arguments named in use, and a reason.
func (a *app) loggedCommand(use, short string, act loggedAction) *cobra.Command {
	cmd := &cobra.Command{Use: use + " --reason TEXT", Short: short, Args: cobra.ExactArgs(strings.Count(use, " "))}
	var by adminlog.By
	cmd.Flags().StringVar(&by.Reason, "reason", "", "why, in one line of `text`")
	cmd.Flags().StringVar(&by.Actor, "operator", "", "your `name`, for the admin log; your login if not given")
	return a.withBackends(cmd, func(ctx context.Context, market backends, args []string) (err error) {
		if by.Actor, err = operatorName(by.Actor); err != nil {
			return err
		}
		return act(ctx, market, args, by)
	})
}

// operatorName falls back on the user's login.
func operatorName(given string) (string, error) {
	if given != "" {
		return given, nil
	}
	login, err := user.Current()
	if err != nil {
		return "", fmt.Errorf("give your name with --operator: %w", err)
	}
	return login.Username, nil
}

// A roleChange returns the order that it opened, or nil if it needed none.
type roleChange func(*approvals.Service, context.Context, chain.Address, adminlog.By) (*api.Order, error)

// A listEdit changes the console's list of admins, in a market that has no signer yet.
type listEdit func(auth.Admins, context.Context, chain.Address, adminlog.By) error

func (a *app) changeRole(change roleChange, edit listEdit) loggedAction {
	return func(ctx context.Context, market backends, args []string, by adminlog.By) error {
		wallet, err := accounts.ParseWallet(args[0])
		if err != nil {
			return err
		}
		var order *api.Order
		service, err := openApprovals(ctx, market)
		if errors.Is(err, statement.ErrNone) {
			_, _ = fmt.Fprintln(a.stderr, "No worker has reached a signer yet. The admins of `wayfared signer init` will replace these.")
			err = edit(admins(market), ctx, wallet, by)
		} else if err == nil {
			order, err = change(service, ctx, wallet, by)
		}
		if err != nil {
			return err
		}
		if order != nil {
			return a.printOpened(*order)
		}
		return a.listAdmins(ctx, market, nil)
	}
}

type adminList struct {
	Admins []auth.Admin `json:"admins"`
}

func (a *app) listAdmins(ctx context.Context, market backends, _ []string) error {
	found, err := admins(market).List(ctx)
	if err != nil {
		return err
	}
	rows := []string{"ADMIN\tSINCE"}
	for _, admin := range found {
		rows = append(rows, admin.Wallet+"\t"+admin.GrantedAt.UTC().Format(time.RFC3339))
	}
	return a.print(adminList{found}, aligned(rows))
}

type logPage struct {
	Entries []adminlog.Entry `json:"entries"`
	Next    string           `json:"next,omitempty"`
}

func adminLogCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "log [SUBJECT]", Short: "Show what operators did, newest first", Args: cobra.MaximumNArgs(1)}
	before := cmd.Flags().Int64("cursor", 0, "start before the entry with this `number`")
	limit := cmd.Flags().Uint16("limit", 200, "the most entries to show")
	return a.withBackends(cmd, func(ctx context.Context, market backends, args []string) error {
		query := adminlog.Query{Subject: strings.Join(args, ""), Before: *before, Limit: int(*limit) + 1}
		entries, err := adminlog.Reader{DB: market.DB}.List(ctx, query)
		if err != nil {
			return err
		}
		page := logPage{Entries: entries}
		if n := int(*limit); n > 0 && len(entries) > n {
			page = logPage{entries[:n], strconv.FormatInt(entries[n-1].ID, 10)}
		}
		rows := []string{"ENTRY\tWHEN\tWHO\tWHAT\tWHY"}
		for _, e := range page.Entries {
			rows = append(rows, fmt.Sprintf("%d\t%s\t%s\t%s %s\t%s", e.ID, e.At.UTC().Format(time.RFC3339), e.Actor,
				e.Action, e.Subject, e.Reason))
		}
		return a.print(page, aligned(rows)+more(page.Next))
	})
}
