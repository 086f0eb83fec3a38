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
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/wayfare-market/wayfare/marketplace/adminlog"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/bounty"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/marketplace/checkout"
	"github.com/wayfare-market/wayfare/marketplace/listing"
	"github.com/wayfare-market/wayfare/marketplace/products"
	"github.com/wayfare-market/wayfare/marketplace/sales"
	"github.com/wayfare-market/wayfare/marketplace/search"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Submissions is the part of review.Service that a purge needs.
type Submissions interface {
	Erase(ctx context.Context, tx pgx.Tx, site string, ids []string) error
	PlanFallback(ctx context.Context, skill string, without ...int) (catalog.Commit, error)
}

// A Service purges. It writes no table itself: the owner of each table erases its own part.
type Service struct {
	DB          *pgxpool.Pool
	Submissions Submissions
	Now         func() time.Time
}

// An order is a request, and who made it.
type order struct {
	api.PurgeRequest
	adminlog.By
	// wallet is empty for an admin, who may purge anybody's content.
	wallet string
}

// ByContributor purges what wallet submitted.
func (s *Service) ByContributor(ctx context.Context, wallet chain.Address, request api.PurgeRequest) (api.Purge, error) {
	by := adminlog.By{Actor: wallet.String(), Reason: "Its contributor purged it."}
	return s.purge(ctx, order{PurgeRequest: request, By: by, wallet: wallet.String()})
}

// ByAdmin purges anybody's content. A request with no versions takes everything that was submitted for its skill.
func (s *Service) ByAdmin(ctx context.Context, by adminlog.By, request api.PurgeRequest) (api.Purge, error) {
	return s.purge(ctx, order{PurgeRequest: request, By: by})
}

func (s *Service) purge(ctx context.Context, o order) (api.Purge, error) {
	site, err := o.site(ctx, s.DB)
	if err != nil {
		return api.Purge{}, err
	}
	var p *plan
	if o.DryRun {
		if p, err = o.plan(ctx, s.DB, site); err != nil {
			return api.Purge{}, err
		}
		return p.report, nil
	}
	// A site has no row yet if all that the market has of it is a bounty's delivery.
	if err := catalog.AddSite(ctx, s.DB, site); err != nil {
		return api.Purge{}, fmt.Errorf("purge: %w", err)
	}
	err = catalog.ChangeSite(ctx, s.DB, site, func(ctx context.Context) (catalog.Commit, error) {
		if p, err = o.plan(ctx, s.DB, site); err != nil {
			return nil, err
		}
		if p.changesNothing() {
			return nil, errPurgedBefore
		}
		return s.planErasure(ctx, o, site, p)
	})
	if err != nil && !errors.Is(err, errPurgedBefore) {
		return api.Purge{}, fmt.Errorf("purge: %w", err)
	}
	return p.report, sales.Refund(ctx, s.DB)
}

// errPurgedBefore ends a repeated purge before it commits. A commit would count as a change to the site, and make any
// review under way there start again.
var errPurgedBefore = errors.New("all of it was purged before")

// planErasure returns the one Commit that carries out p. A skill whose current version is erased falls back to an
// earlier one, as after a withdrawal.
func (s *Service) planErasure(ctx context.Context, o order, site string, p *plan) (catalog.Commit, error) {
	parts := []catalog.Commit{
		func(ctx context.Context, tx pgx.Tx) error { return p.erasure.EraseSources(ctx, tx, site, s.Now()) },
		func(ctx context.Context, tx pgx.Tx) error { return s.Submissions.Erase(ctx, tx, site, p.submissions) },
	}
	numbers := map[string][]int{}
	for _, v := range p.erasure.Versions {
		numbers[v.ID] = append(numbers[v.ID], v.Number)
	}
	for id, erased := range numbers {
		var current int
		if err := s.DB.QueryRow(ctx, `SELECT version FROM skills WHERE id = $1`, id).Scan(&current); err != nil {
			return nil, err
		}
		if !slices.Contains(erased, current) {
			continue
		}
		fallBack, err := s.Submissions.PlanFallback(ctx, id, erased...)
		if err != nil {
			return nil, err
		}
		parts = append(parts, func(ctx context.Context, tx pgx.Tx) error { return listing.EraseVersion(ctx, tx, id) }, fallBack)
	}
	elsewhere := func(ctx context.Context, tx pgx.Tx) error { return o.eraseElsewhere(ctx, tx, p, s.Now()) }
	return catalog.InOrder(append(parts, p.erasure.EraseLines, elsewhere)...), nil
}

// eraseElsewhere erases the copies outside the catalogue, logs the purge, and notes the refunds that follow from it.
func (o order) eraseElsewhere(ctx context.Context, tx pgx.Tx, p *plan, now time.Time) error {
	for _, id := range p.bounties {
		if err := bounty.EraseDelivery(ctx, tx, id); err != nil {
			return err
		}
	}
	if len(p.erasure.Versions) > 0 {
		if err := search.ForgetPurged(ctx, tx, p.skills); err != nil {
			return err
		}
		if err := products.ForgetPurged(ctx, tx, p.skills); err != nil {
			return err
		}
		if err := checkout.ForgetPurgedAnswers(ctx, tx, now); err != nil {
			return err
		}
	} else if o.wallet != "" {
		// The contributor purged only submissions that were never sold, so there is nothing to log or to refund.
		return nil
	}
	for _, id := range p.skills {
		entry := adminlog.Entry{Actor: o.Actor, Action: p.action(id), Subject: id, Reason: o.Reason, At: now}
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
