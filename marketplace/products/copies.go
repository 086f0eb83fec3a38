package products

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/fit"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/catalog"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/product"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// copyOfProven returns a rejection if agents on the host of a new skill already buy one that does the same. Only a skill
// that passed on a vouched ground counts, or a stranger could keep every task of a product for a host of their own.
func (s *Service) copyOfProven(ctx context.Context, f Filing) (rejection string, _ error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT `+catalog.ListingColumns+`, source
		FROM skills JOIN filings ON (filings.skill, filings.version) = (id, skills.version)
			JOIN versions ON (versions.skill, number) = (id, skills.version)
		WHERE marks && $1 AND skills.origin IN `+vouchedGrounds+` AND skills.origin <> $2 AND state = 'active'
		ORDER BY listed_at, id`, f.page.Marks, originOf(f.Skill))
	var l api.Listing
	var source []byte
	_, err := pgx.ForEachRow(rows, append(catalog.ListingFields(&l), &source), func() error {
		defer func() { l = api.Listing{} }()
		if rejection != "" || !servesPage(l, f.page) {
			return nil
		}
		original, err := skill.Parse(source)
		if err == nil && f.copies(original) {
			rejection = fmt.Sprintf("%s does this on every installation of the product, so a copy adds nothing; "+
				"to improve that skill, publish yours for %s", l.ID, travel.Home(original))
		}
		return err
	})
	if err != nil {
		return "", fmt.Errorf("compare %s with its product's skills: %w", f.Skill.ID, err)
	}
	return rejection, nil
}

func servesPage(l api.Listing, page product.Sighting) bool {
	isProven := !l.Delisted && l.Ground != nil && l.Ground.Vouched && l.Product != nil
	return isProven && product.Compare(l.Product.Fingerprint(), page) == product.Same && !l.Product.On(page.Version).Fails()
}

// copies reports whether f's skill does what original would do on its installation.
func (f Filing) copies(original *skill.Skill) bool {
	s := f.Skill
	moved, err := moveTo(original, travel.Home(s).Origin, f.page)
	if err != nil || moved.NeedsLogin() != s.NeedsLogin() {
		return false
	}
	last := func(s *skill.Skill) string { return s.Steps[len(s.Steps)-1].Route().Key() }
	return identity.Derive(moved) == identity.Derive(s) ||
		last(moved) == last(s) && fit.SameTask(moved.Description, s.Description)
}
