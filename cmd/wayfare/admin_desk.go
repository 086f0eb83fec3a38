package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/custody"
	"github.com/wayfare-market/wayfare/custody/client"
	"github.com/wayfare-market/wayfare/custody/orders"
	"github.com/wayfare-market/wayfare/marketplace/api"
)

// A desk is where an admin reads orders and hands in signatures: the market, or its signer.
type desk interface {
	Orders(ctx context.Context, cursor string) (api.Orders, error)
	Order(ctx context.Context, id string) (api.Order, error)
	Propose(ctx context.Context, proposal api.Proposal) (api.Order, error)
	// Check refuses an order that should not be signed here.
	Check(order orders.Order) error
	Cast(ctx context.Context, order orders.Order, vote orders.Vote) (api.Order, error)
}

type marketDesk struct {
	api.AdminClient
	url string
}

// Check keeps one market from collecting signatures for the orders of another that has the same admin.
func (d marketDesk) Check(order orders.Order) error {
	if !order.IsFor(d.url) {
		return fmt.Errorf("the order is for the market at %s, and WAYFARE_MARKET is %s, so nothing was signed", order.Market, d.url)
	}
	return nil
}

func (d marketDesk) Cast(ctx context.Context, order orders.Order, vote orders.Vote) (api.Order, error) {
	return d.Vote(ctx, order.ID, api.OrderVote{Choice: vote.Choice, Signature: vote.Signature})
}

// A signerDesk knows only the orders that an admin has signed.
type signerDesk struct{ signer *client.Client }

func (d signerDesk) Orders(ctx context.Context, _ string) (api.Orders, error) {
	cases, err := d.signer.Cases(ctx)
	closed := map[bool]int{false: 1}
	slices.SortFunc(cases, func(a, b orders.Case) int {
		return cmp.Or(closed[a.State.Open()]-closed[b.State.Open()], b.Order.Expires.Compare(a.Order.Expires))
	})
	page := api.Orders{Orders: []api.Order{}}
	for _, c := range cases {
		page.Orders = append(page.Orders, api.OrderOf(c))
	}
	return page, err
}

func (d signerDesk) Order(ctx context.Context, id string) (api.Order, error) {
	page, err := d.Orders(ctx, "")
	if at := slices.IndexFunc(page.Orders, func(o api.Order) bool { return o.ID == id }); at >= 0 {
		return page.Orders[at], nil
	}
	return api.Order{}, cmp.Or(err, fmt.Errorf("the signer has no order %.80q: it learns of one with its first signature", id))
}

func (d signerDesk) Propose(ctx context.Context, proposal api.Proposal) (api.Order, error) {
	signed, err := d.signer.Statement(ctx)
	if err != nil {
		return api.Order{}, err
	}
	// The admin named this signer and has its token, and reads its identity in the order's text.
	statement, err := custody.OpenStatement(signed.Signer, signed)
	if err != nil {
		return api.Order{}, err
	}
	networks := slices.Collect(maps.Keys(statement.Treasuries))
	if len(networks) != 1 {
		return api.Order{}, errors.New("the signer serves several networks: propose the order through the market")
	}
	action, err := orders.NewAction(orders.Kind(proposal.Action), networks[0], proposal.Values)
	if err != nil {
		return api.Order{}, usageError{err}
	}
	order, err := orders.New(statement.Market, signed.Signer.String(), action, proposal.Reason,
		time.Now(), orders.Lifetime+statement.Delay())
	if err != nil {
		return api.Order{}, usageError{err}
	}
	return api.OrderOf(orders.Case{Order: order, State: orders.Waiting}), nil
}

// Check has nothing to do, since the signer refuses an order that names another.
func (signerDesk) Check(orders.Order) error { return nil }

func (d signerDesk) Cast(ctx context.Context, order orders.Order, vote orders.Vote) (api.Order, error) {
	judged, err := d.signer.Vote(ctx, order, vote)
	if err != nil {
		return api.Order{}, err
	}
	return api.OrderOf(judged), nil
}

// signerFlags name a signer to talk to in place of the market.
type signerFlags struct{ dir, url, tokenFile string }

func (f *signerFlags) addTo(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.StringVar(&f.dir, "signer-dir", "", "talk to the signer that runs in this `FOLDER`, and not to the market")
	flags.StringVar(&f.url, "signer-url", "", "talk to the signer at this `URL`, and not to the market")
	flags.StringVar(&f.tokenFile, "signer-token-file", "", "the `FILE` that holds the token for --signer-url")
	cmd.MarkFlagsRequiredTogether("signer-url", "signer-token-file")
	cmd.MarkFlagsMutuallyExclusive("signer-dir", "signer-url")
}

func (f *signerFlags) given() bool { return *f != signerFlags{} }

func (f *signerFlags) client() (*client.Client, error) {
	if f.dir != "" {
		return client.FromFolder(f.dir)
	}
	token, err := os.ReadFile(f.tokenFile)
	if err != nil {
		// The message leaves the path out, because it may be the token itself, given by mistake.
		return nil, fmt.Errorf("cannot read the file in --signer-token-file: %w", errors.Unwrap(err))
	}
	return client.New(client.Config{URL: f.url, Token: string(token)})
}
