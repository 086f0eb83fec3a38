package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/resolve"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/dev/demo/datasette"
	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

const (
	contributorIntent = "Search the plants of the nursery for a word"
	buyerIntent       = "look up the nursery's plants by keyword"
	buyerWord         = "juniper"
	suggestedWord     = "willow"
)

var contributorWords = []string{"fern", "heather"}

// A customer is a user of wayfare, with a home and a wallet of their own.
type customer struct {
	user
	// opening is the wallet's state just after the faucet funded it.
	opening walletStatus
}

type walletStatus struct {
	Address string      `json:"address"`
	USDC    usdc.Amount `json:"usdc"`
	Account api.Account `json:"account"`
}

func (c customer) wallet(ctx context.Context) (status walletStatus, err error) {
	err = c.run(ctx, &status, "wallet")
	return status, err
}

func (d *demo) newCustomer(ctx context.Context, name, browser string) (c customer, err error) {
	c.user = user{narrator: d.narrator, name: name, program: filepath.Join(d.bin, "wayfare"), settings: []string{
		"WAYFARE_HOME=" + d.folder.Path(name), "WAYFARE_MARKET=" + d.urls.MarketURL, "WAYFARE_CHROMIUM=" + browser,
	}}
	for _, command := range []string{"create", "use-sandbox"} {
		if err := c.show(ctx, &struct{}{}, "wallet", command); err != nil {
			return c, err
		}
	}
	if c.opening, err = c.wallet(ctx); err != nil {
		return c, err
	}
	return c, d.claim(c.opening.USDC > 0, "The new wallet %s holds %s of test USDC on the chain.", c.opening.Address,
		c.opening.USDC)
}

func (d *demo) contribute(ctx context.Context) (err error) {
	if d.contributor, err = d.newCustomer(ctx, "contributor", d.browser); err != nil {
		return err
	}
	var browsed teach.Browsed
	for _, word := range contributorWords {
		if err := d.contributor.show(ctx, &browsed, "browse", d.site.URL+datasette.TablePath,
			"--intent", contributorIntent, "--input", "word="+word,
			"--do", "fill input[type=search] with {word}", "--do", "press Enter", "--answer", "table.rows-and-columns",
		); err != nil {
			return err
		}
		d.browsed = append(d.browsed, browsed)
		if err := d.claim(showsExactly(browsed.Answer, word), "Chromium showed the %d plants that match %q, after %d requests.",
			len(datasette.Matching(word)), word, browsed.Exchanges); err != nil {
			return err
		}
	}
	if err := d.claim(browsed.Skill != "" && browsed.LearnedFrom == len(contributorWords),
		"The skill %s was learned from both recordings.", browsed.Skill); err != nil {
		return err
	}

	var submission api.Submission
	calls, err := d.siteCalls(func() error {
		return d.contributor.show(ctx, &submission, "publish", browsed.Skill, "--probe", "word="+contributorWords[0])
	})
	if err != nil {
		return err
	}
	if submission.Listing != nil {
		d.listing = *submission.Listing
	}
	if err := d.claim(d.listing.Health.VerifiedAt != nil && asksFor(calls, contributorWords[0]),
		"The market verified it by running the probe, as Datasette's own log shows."); err != nil {
		return err
	}
	return d.claim(submission.State == api.SubmissionListed && d.listing.Price > 0,
		"It is listed at %s, computed from a rediscovery cost of %s.", d.listing.Price, d.listing.Rediscovery)
}

func (d *demo) buy(ctx context.Context) (err error) {
	if d.buyer, err = d.newCustomer(ctx, "buyer", d.folder.Path("no-browser")); err != nil {
		return err
	}
	d.say("The buyer has no skills and no browser, and asks in other words about a plant that the contributor never typed.")
	var rows []string
	if d.bought, rows, err = d.resolve(ctx); err != nil {
		return err
	}
	d.table(rows...)
	if err := d.claim(d.bought.Path == resolve.PathMarket &&
		d.bought.Skill == d.listing.ID, "The skill came from the market."); err != nil {
		return err
	}

	var journal struct{ Receipts []wallet.Receipt }
	if err := d.buyer.show(ctx, &journal, "wallet", "receipts"); err != nil {
		return err
	}
	cost := d.bought.Cost
	for _, fee := range []struct {
		what   string
		amount usdc.Amount
	}{{"search", cost.Search}, {"install", cost.Install}} {
		var paid wallet.Receipt
		if i := slices.IndexFunc(journal.Receipts, func(r wallet.Receipt) bool {
			address, _, _ := strings.Cut(r.URL, "?")
			return strings.HasSuffix(address, "/"+fee.what) && r.Means == wallet.Transfer
		}); i >= 0 {
			paid = journal.Receipts[i]
		}
		if err := d.claim(paid.State == wallet.Paid && paid.Amount == fee.amount && paid.Transaction != "",
			"The 402 for the %s was paid with %s, in transaction %.16s…", fee.what, fee.amount, paid.Transaction); err != nil {
			return err
		}
	}
	now, err := d.buyer.wallet(ctx)
	if err != nil {
		return err
	}
	return d.claim(cost.Total == cost.Search+cost.Install && now.USDC == d.buyer.opening.USDC-cost.Total,
		"On the chain, the buyer's USDC fell by just that, to %s.", now.USDC)
}

func (d *demo) callAgain(ctx context.Context) (err error) {
	if d.repeated, _, err = d.resolve(ctx); err != nil {
		return err
	}
	now, err := d.buyer.wallet(ctx)
	if err != nil {
		return err
	}
	return d.claim(d.repeated.Path == resolve.PathCache && d.repeated.Cost.Total == 0 &&
		now.USDC == d.buyer.opening.USDC-d.bought.Cost.Total,
		"The installed skill served it for nothing: the wallet still holds %s.", now.USDC)
}

// resolve makes the buyer's call, and checks its answer against the seed and its traffic against the site's log.
func (d *demo) resolve(ctx context.Context) (r resolve.Resolution, rows []string, err error) {
	calls, err := d.siteCalls(func() error { return d.buyer.show(ctx, &r, "resolve", buyerIntent, "--input", "word="+buyerWord) })
	if err != nil {
		return r, nil, err
	}
	rows, err = checkRows(r.Result.Result, buyerWord)
	if err != nil {
		return r, nil, fmt.Errorf("the answer is not the plants that match %q: %w\n%s", buyerWord, err, r.Result.Result)
	}
	return r, rows, d.claim(r.Status == replay.Succeeded && r.Via == "http" && len(calls) == r.Timing.Requests &&
		asksFor(calls, buyerWord),
		"Exactly the %d right rows came back, as data. All that Datasette saw was GET %s", len(datasette.Matching(buyerWord)), strings.Join(calls, ", "))
}

// siteCalls returns what the site logged during a command.
func (d *demo) siteCalls(command func() error) ([]string, error) {
	before, err := d.site.Requests()
	if err != nil {
		return nil, err
	}
	if err := command(); err != nil {
		return nil, err
	}
	after, err := d.site.Requests()
	if err != nil {
		return nil, err
	}
	return after[len(before):], nil
}

func asksFor(calls []string, word string) bool {
	return slices.ContainsFunc(calls, func(uri string) bool { return strings.Contains(uri, "="+word) })
}
