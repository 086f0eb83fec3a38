package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/grounds"
	"github.com/wayfare-market/wayfare/verify/ground"
)

// groundsOf has no key, so these commands cannot read a login.
func groundsOf(market backends) *grounds.Service {
	return &grounds.Service{DB: market.DB, Now: time.Now}
}

func groundsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "grounds", Short: "List the proving grounds, and vouch for those that you trust"}
	cmd.AddCommand(
		a.withBackends(&cobra.Command{Use: "list", Short: "List the proving grounds", Args: cobra.NoArgs}, a.listGrounds),
		a.loggedCommand("vouch ORIGIN", "Let the skills that pass on a ground be bought unasked",
			a.changeVouch((*grounds.Service).Vouch)),
		a.loggedCommand("unvouch ORIGIN", "Take a vouch back", a.changeVouch((*grounds.Service).Unvouch)),
	)
	return cmd
}

func (a *app) changeVouch(change func(*grounds.Service, context.Context, string, adminlog.By) error) loggedAction {
	return func(ctx context.Context, market backends, args []string, by adminlog.By) error {
		if err := change(groundsOf(market), ctx, args[0], by); err != nil {
			return err
		}
		return a.listGrounds(ctx, market, nil)
	}
}

func (a *app) listGrounds(ctx context.Context, market backends, _ []string) error {
	all, err := groundsOf(market).All(ctx)
	if err != nil {
		return err
	}
	rows := []string{"ORIGIN\tOWNER\tVOUCHED\tWRITES TODAY\tLOGINS"}
	for _, g := range all.Grounds {
		logins := "work"
		if g.SignIn.Kind == ground.None {
			logins = "none"
		}
		if g.LockedOutAt != nil {
			logins = strings.TrimSuffix("refused since "+g.LockedOutAt.UTC().Format(time.RFC3339)+" after "+g.LockedOutAfter, " after ")
		}
		rows = append(rows, fmt.Sprintf("%s\t%s\t%t\t%d\t%s", g.Origin, g.Owner, g.Vouched, g.WritesToday, logins))
	}
	return a.print(all, aligned(rows))
}
