// Package purge erases a published skill's content from every table that has it, in one transaction.
//
// The book, sales and credits keep their rows and amounts. A contributor erases only what it submitted,
// and is told what else has the same content. Nothing that a buyer has fetched can be called back.
package purge

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// An order is a request, and who made it.
type order struct {
	api.PurgeRequest
	adminlog.By
	// wallet is empty for an admin, who may purge anybody's content.
	wallet string
}

// ByContributor purges what wallet submitted.
func ByContributor(ctx context.Context, c *catalog.Catalog, wallet chain.Address, request api.PurgeRequest) (api.Purge, error) {
	by := adminlog.By{Actor: wallet.String(), Reason: "Its contributor purged it."}
	return order{PurgeRequest: request, By: by, wallet: wallet.String()}.carryOut(ctx, c)
}

// ByAdmin purges anybody's content. A request with no versions takes everything that was submitted for its skill.
func ByAdmin(ctx context.Context, c *catalog.Catalog, by adminlog.By, request api.PurgeRequest) (api.Purge, error) {
	return order{PurgeRequest: request, By: by}.carryOut(ctx, c)
}

func (o order) carryOut(ctx context.Context, c *catalog.Catalog) (api.Purge, error) {
	site, err := o.site(ctx, c.DB)
	if err != nil {
		return api.Purge{}, err
	}
	var p *plan
	if o.DryRun {
		if p, err = o.plan(ctx, c.DB, site); err != nil {
			return api.Purge{}, err
		}
		return p.report, nil
	}
	err = catalog.Erase(ctx, c, site, func(ctx context.Context) (catalog.Erasure, error) {
		if p, err = o.plan(ctx, c.DB, site); err != nil {
			return catalog.Erasure{}, err
		}
		if p.changesNothing() {
			return catalog.Erasure{}, errPurgedBefore
		}
		p.erasure.Alongside = func(ctx context.Context, tx pgx.Tx) error { return o.eraseElsewhere(ctx, tx, c, p) }
		return p.erasure, nil
	})
	if err != nil && !errors.Is(err, errPurgedBefore) {
		return api.Purge{}, fmt.Errorf("purge: %w", err)
	}
	return p.report, sales.Refund(ctx, c.DB)
}

// errPurgedBefore keeps a repeated purge from counting as a change to the site, which would restart its review.
var errPurgedBefore = errors.New("all of it was purged before")

// eraseElsewhere has each package outside the catalogue erase what its own tables hold.
func (o order) eraseElsewhere(ctx context.Context, tx pgx.Tx, c *catalog.Catalog, p *plan) error {
	for _, id := range p.bounties {
		if err := bounty.EraseDelivery(ctx, tx, id); err != nil {
			return err
		}
	}
	if len(p.erasure.Versions) > 0 {
		if err := search.ForgetPurged(ctx, tx, p.skills); err != nil {
			return err
		}
		if err := checkout.ForgetPurgedAnswers(ctx, tx, c.Now()); err != nil {
			return err
		}
	} else if o.wallet != "" {
		// What was never a version is its contributor's own business, and was not sold.
		return nil
	}
	for _, id := range p.skills {
		entry := adminlog.Entry{Actor: o.Actor, Action: p.action(id), Subject: id, Reason: o.Reason, At: c.Now()}
		if err := adminlog.Append(ctx, tx, entry); err != nil {
			return err
		}
		if err := redactReasons(ctx, tx, id, p.chosen); err != nil {
			return err
		}
		if err := sales.OweRefunds(ctx, tx, id); err != nil {
			return err
		}
	}
	return nil
}

// action names what is purged of one skill, for the admin log.
func (p *plan) action(id string) string {
	var numbers []int
	for _, v := range p.erasure.Versions {
		if v.ID == id {
			numbers = append(numbers, v.Number)
		}
	}
	if len(p.chosen) == 0 {
		return "purge delivery"
	}
	if len(numbers) == 0 {
		return "purge submission"
	}
	slices.Sort(numbers)
	return fmt.Sprint("purge versions ", numbers)
}
