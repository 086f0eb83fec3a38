package products

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/grounds"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
	"github.com/wayfare-market/wayfare/verify/readback"
)

// An Installation is a place where the market checks a skill.
type Installation struct {
	Origin string
	// Version is the product's, and is empty if the installation shows none.
	Version string
	// Skill sends its requests there.
	Skill *skill.Skill
}

// maxOtherInstallations bounds the requests and the time of one skill's check.
const maxOtherInstallations = 3

// Home returns the own installation of a skill that is filed under a product. If its page cannot be read now, it is
// taken to have the version that it was learned on.
func (s *Service) Home(ctx context.Context, filed *skill.Skill) Installation {
	home := Installation{Origin: originOf(filed), Version: filed.Product.Version, Skill: filed}
	if page, err := looker(s.seen).atHome(ctx, filed); err == nil && product.Compare(*filed.Product, page) == product.Same {
		home.Version = page.Version
	}
	return home
}

// Others returns the vouched grounds, other than its own, that run a filed skill's product. Each version has one before
// any has two. Other grounds are left out: one that lied could fail a rival's skill, or keep a broken one on sale.
// A skill that signs in or writes has none unless its own ground is vouched, since it may be harmless only there.
// It is given only grounds with logins.
func (s *Service) Others(ctx context.Context, filed *skill.Skill, probes []map[string]string) ([]Installation, error) {
	needsGround := filed.NeedsLogin() || slices.ContainsFunc(probes, readback.In)
	usable := vouchedGrounds + ` ORDER BY origin`
	if needsGround {
		usable = grounds.VouchedWithLogins
	}
	rows, _ := s.DB.Query(ctx, usable)
	origins, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, fmt.Errorf("list the vouched grounds: %w", err)
	}
	if needsGround && !slices.Contains(origins, originOf(filed)) {
		return nil, nil
	}
	var distinct, repeats []Installation
	for _, origin := range origins {
		if origin == originOf(filed) {
			continue
		}
		page, err := s.seen(ctx, origin+"/")
		if err != nil || product.Compare(*filed.Product, page) != product.Same {
			continue
		}
		moved, err := moveTo(filed, origin, page)
		if err != nil {
			continue
		}
		found := Installation{Origin: origin, Version: page.Version, Skill: moved}
		if slices.ContainsFunc(distinct, func(i Installation) bool { return i.Version == found.Version }) {
			repeats = append(repeats, found)
		} else {
			distinct = append(distinct, found)
		}
	}
	all := slices.Concat(distinct, repeats)
	return all[:min(len(all), maxOtherInstallations)], nil
}

// sightingLasts is how long one look at a site serves the checks of all its skills.
const sightingLasts = time.Hour

// sightings remembers this replica's latest looks, by address.
type sightings struct {
	sync.Mutex
	looks map[string]func() (product.Sighting, error)
	since time.Time
}

// seen returns what an installation's front page showed lately. Checks that run at once share one look.
func (s *Service) seen(ctx context.Context, address string) (product.Sighting, error) {
	all := &s.sightings
	all.Lock()
	if now := s.Now(); now.Sub(all.since) >= sightingLasts {
		all.looks, all.since = map[string]func() (product.Sighting, error){}, now
	}
	look, known := all.looks[address]
	if !known {
		look = sync.OnceValues(func() (product.Sighting, error) { return s.Look(ctx, address) })
		all.looks[address] = look
	}
	all.Unlock()
	return look()
}
