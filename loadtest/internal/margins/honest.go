package margins

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/policy"
	"github.com/wayfare-market/wayfare/x402/wallet"
)

// A flow is one way of using the market.
type flow struct {
	name string
	run  func(*play, context.Context) error
	// bounded is set for a flow that brings nothing in, and so may lose up to the daily bound.
	bounded bool
}

// The flows of failures come last, since the market trusts strangers less after them.
var flows = []flow{
	{name: "search", run: (*play).searchByTransfer},
	{name: "top-up", run: (*play).topUpAndSpend},
	{name: "site-fee", run: (*play).paySiteFees},
	{name: "bounty", run: (*play).postAndCancelBounty},
	{name: "stake", run: (*play).stake},
	{name: "small-withdrawal", run: (*play).withdrawLittle},
	{name: "shared-batch", run: (*play).withdrawTogether},
	{name: "round-trips", run: (*play).roundTrips},
	{name: "smallest-top-ups", run: (*play).topUpLeast},
	{name: "credited-payments", run: (*play).payForRefusals},
	{name: "costly-priority", run: (*play).offerCostlyPriority},
	{name: "rent-farming", run: (*play).farmRent},
	{name: "failed-payouts", run: (*play).failPayouts, bounded: true},
	{name: "failed-payments", run: (*play).failPayments, bounded: true},
}

// repeats is how often a flow does what is quick to do.
const repeats = 3

func (p *play) search(ctx context.Context, u *user) error {
	fee := policy.Default().SearchFee
	_, receipt, err := u.Search(ctx, api.SearchRequest{Query: rand.Text()}, fee)
	if err == nil && receipt.State == wallet.Paid {
		p.sold += fee
	}
	return err
}

func (p *play) searchByTransfer(ctx context.Context) error {
	u, err := p.newUser(ctx, usdc.Dollar)
	for i := 0; err == nil && i < repeats; i++ {
		err = p.search(ctx, u)
	}
	return err
}

func (p *play) topUpAndSpend(ctx context.Context) error {
	u, err := p.newCustomer(ctx, 10*usdc.Cent)
	for i := 0; err == nil && i < repeats; i++ {
		err = p.search(ctx, u)
	}
	return err
}

// claimSite has a new wallet prove a site and set its fee. It returns what one run there owes.
func (p *play) claimSite(ctx context.Context) (owes api.SiteFeeRequest, _ error) {
	owner, err := p.newUser(ctx, 0)
	if err != nil {
		return owes, err
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, api.ProofLine(p.URL, owner.Wallet.Address()))
	}))
	defer site.Close()
	claim, err := owner.AsSiteOwner().VerifyClaim(ctx, site.URL)
	if err != nil || claim.State != api.ClaimProven {
		return owes, errors.Join(err, fmt.Errorf("the claim of a site is not proven: %s", claim.Problem))
	}
	owes = api.SiteFeeRequest{Skill: "shop", Origin: site.URL, Payee: owner.Wallet.Address(), Fee: policy.Default().SiteFee.Lowest}
	_, err = owner.AsSiteOwner().SetSiteFee(ctx, api.SiteFeeChange{Scope: site.URL, Fee: &owes.Fee})
	return owes, err
}

// paySiteFees pays by transfer a price of which the market keeps nothing.
func (p *play) paySiteFees(ctx context.Context) error {
	owes, err := p.claimSite(ctx)
	if err != nil {
		return err
	}
	u, err := p.newUser(ctx, usdc.Dollar)
	for i := 0; err == nil && i < repeats; i++ {
		owes.Run = rand.Text()
		_, _, err = u.PaySiteFee(ctx, owes)
	}
	return err
}

// postAndCancelBounty pays by transfer a price that is then refunded.
func (p *play) postAndCancelBounty(ctx context.Context) error {
	u, err := p.newUser(ctx, usdc.Dollar)
	if err != nil {
		return err
	}
	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	request := api.BountyRequest{URL: site.URL, Intent: "Find tools in a shop's stock", Fee: usdc.Cent}
	for word := range strings.FieldsSeq("anchor barrel compass dinghy ensign") {
		request.Dummies = append(request.Dummies, map[string]string{"word": word})
	}
	bounty, _, err := u.PostBounty(ctx, request)
	if err == nil {
		_, err = u.CancelBounty(ctx, bounty.ID)
	}
	return err
}

func (p *play) stake(ctx context.Context) error {
	u, err := p.newUser(ctx, 2*usdc.Dollar)
	if err == nil {
		_, err = u.AsValidator().Stake(ctx, usdc.Dollar)
	}
	return err
}

func (p *play) withdrawLittle(ctx context.Context) error {
	u, err := p.newCustomer(ctx, 5*usdc.Cent)
	if err == nil {
		err = u.withdrawAll(ctx)
	}
	if err != nil {
		return err
	}
	return u.awaitPaid(ctx)
}

// withdrawTogether has several payouts fall due at once, so that they share transactions.
func (p *play) withdrawTogether(ctx context.Context) (err error) {
	for i := 0; err == nil && i < 2*repeats; i++ {
		_, err = p.newCustomer(ctx, 2*usdc.Dollar)
	}
	for _, step := range []func(*user, context.Context) error{(*user).withdrawAll, (*user).awaitPaid} {
		for i := 0; err == nil && i < len(p.users); i++ {
			err = step(p.users[i], ctx)
		}
	}
	return err
}
