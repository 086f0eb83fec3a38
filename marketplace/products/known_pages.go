package products

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
)

// A knownPage is what the site of a listed skill showed, with the fingerprint that the skill was filed by.
type knownPage struct {
	product     string
	fingerprint skill.Product
	page        product.Sighting
	// vouched is set if an admin has vouched for the site as a ground. Any other may have been made to mislead.
	vouched bool
}

// maxKnownPages bounds the work of one review. Vouched pages come first, so no number of others can crowd them out.
const maxKnownPages = 2000

// sharingMarks returns the known pages that show any of a fingerprint's marks: the vouched ones, and then the oldest.
func (s *Service) sharingMarks(ctx context.Context, fingerprint skill.Product) ([]knownPage, error) {
	rows, _ := s.DB.Query(ctx, `
		SELECT filings.product, filings.name, marks, page_marks, filings.origin IN `+vouchedGrounds+` AS vouched
		FROM filings JOIN skills ON (id, skills.version) = (skill, filings.version)
		WHERE page_marks && $1 AND state NOT IN ('taken_down', 'withdrawn')
		GROUP BY 1, 2, 3, 4, 5 ORDER BY vouched DESC, min(filed_at), 1 LIMIT $2`, fingerprint.Marks, maxKnownPages)
	known, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (k knownPage, err error) {
		err = row.Scan(&k.product, &k.fingerprint.Name, &k.fingerprint.Marks, &k.page.Marks, &k.vouched)
		k.page.Name = k.fingerprint.Name
		return k, err
	})
	if err != nil {
		return nil, fmt.Errorf("read the products' known pages: %w", err)
	}
	return known, nil
}

// isOf reports whether a fingerprint belongs under k's product. The names must be equal, or whoever came first could
// put a name of their choice on the product.
func (k knownPage) isOf(fingerprint skill.Product) bool {
	return k.fingerprint.Name == fingerprint.Name && product.Alike(k.fingerprint, fingerprint)
}

// showsTooBroad reports whether k is another product's page that a fingerprint matches. own is the page of the site that
// the fingerprint was submitted for.
//
// Anybody can serve a page with a real product's marks beside some of their own, and that must not keep the real one
// out. So a page that nobody vouched for counts only against a fingerprint that leaves out much of what own shows.
func (k knownPage) showsTooBroad(fingerprint skill.Product, own product.Sighting) bool {
	if product.Alike(k.fingerprint, fingerprint) || product.Compare(fingerprint, k.page) != product.Same {
		return false
	}
	// What own shows beside the fingerprint's marks would be enough to recognise a product by.
	rest := slices.DeleteFunc(slices.Clone(own.Marks), func(mark string) bool { return slices.Contains(fingerprint.Marks, mark) })
	isPicked := len(fingerprint.Marks) < skill.MaxMarks/2 && product.CheckBreadth(skill.Product{Marks: rest}) == nil
	return k.vouched || isPicked
}
