package products

import (
	"context"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// A looker returns what an address shows a guest.
type looker func(ctx context.Context, address string) (product.Sighting, error)

// atHome returns the front page of a skill's own installation. Learning cannot always tell that an installation is served
// under a prefix, so if the top does not show the skill's product, the first folder of its path is tried too.
func (look looker) atHome(ctx context.Context, s *skill.Skill) (product.Sighting, error) {
	home := travel.Home(s)
	page, err := look(ctx, home.String()+"/")
	if home.Prefix != "" || err == nil && product.Compare(*s.Product, page) == product.Same {
		return page, err
	}
	folder, _, isFolder := strings.Cut(strings.TrimPrefix(s.Steps[len(s.Steps)-1].Path, "/"), "/")
	if !isFolder || !skill.IsPathPrefix("/"+folder) {
		return page, err
	}
	return look(ctx, home.Origin+"/"+folder+"/")
}

// moveTo returns a skill as it runs on the installation at origin that showed page.
func moveTo(s *skill.Skill, origin string, page product.Sighting) (*skill.Skill, error) {
	homePrefix, prefix, ok := product.Locate(*s.Product, page)
	if !ok {
		homePrefix, prefix = s.Product.Prefix, page.Prefix
	}
	return travel.To(withFingerprint(s, new(product.Rebase(*s.Product, homePrefix))), travel.Base{Origin: origin, Prefix: prefix})
}
