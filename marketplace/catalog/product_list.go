package catalog

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/sites"
	"github.com/wayfare-market/wayfare/skill"
)

// A keptProducts is the list of products as it was last made. The lock is held while it is made again, so a crowd of
// callers costs one pass over the skills.
type keptProducts struct {
	sync.Mutex
	revision string
	list     api.ProductList
}

// Products returns every product that has a skill for sale, or only says that the caller's tag is still current. Those
// with a skill that passed on a vouched ground come first, and then the oldest. Callers share the list's slices.
func (c *Catalog) Products(ctx context.Context, knownTag string) (api.ProductList, error) {
	// The revision is read first, so the list that is kept under it is never older than it.
	var revision string
	if err := c.DB.QueryRow(ctx, `SELECT revision::text FROM product_list`).Scan(&revision); err != nil {
		return api.ProductList{}, fmt.Errorf("read the revision of the list of products: %w", err)
	}
	kept := &c.products
	kept.Lock()
	defer kept.Unlock()
	if kept.revision != revision {
		list, err := c.listProducts(ctx)
		if err != nil {
			return api.ProductList{}, err
		}
		kept.revision, kept.list = revision, list
	}
	if kept.list.Tag == knownTag {
		return api.ProductList{Tag: knownTag, Unchanged: true}, nil
	}
	return kept.list, nil
}

// listProducts may read only columns that a revise_product_list trigger watches.
func (c *Catalog) listProducts(ctx context.Context) (list api.ProductList, err error) {
	rows, _ := c.DB.Query(ctx, `
		SELECT f.product, f.name, count(*), jsonb_agg(DISTINCT to_jsonb(marks))
		FROM skills JOIN filings f ON (f.skill, f.version) = (skills.id, skills.version)
		WHERE skills.product IS NOT NULL AND for_sale AND NOT `+sites.SkillDelisted+`
		GROUP BY f.product, f.name ORDER BY bool_or(`+OnVouchedGround+`) DESC, min(listed_at), f.product`)
	if list.Products, err = pgx.CollectRows(rows, pgx.RowToStructByPos[api.Product]); err != nil {
		return list, fmt.Errorf("list products: %w", err)
	}
	// Sites matter only to a caller whose host matches a product.
	if len(list.Products) > 0 {
		if list.Sites, err = c.siteKeys(ctx); err != nil {
			return list, fmt.Errorf("list the sites that have skills: %w", err)
		}
	}
	content, err := json.Marshal(list)
	list.Tag = fmt.Sprintf("%.16x", sha256.Sum256(content))
	return list, err
}

func (c *Catalog) siteKeys(ctx context.Context) ([]string, error) {
	rows, _ := c.DB.Query(ctx, `SELECT DISTINCT site FROM skills WHERE for_sale AND NOT `+sites.HomeDelisted)
	keys, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (site string, err error) {
		err = row.Scan(&site)
		return api.ScopeKey(skill.InASCII(site)), err
	})
	slices.Sort(keys)
	return keys, err
}
