package plan

import (
	"slices"

	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
)

// product returns the fingerprint of the installation that the skill's last request goes to, or nil.
func (p *plan) product(s *skill.Skill, all classify.Accesses) *skill.Product {
	found := all[p.Outcome[0].Example].Origins().Product(p.Outcome[0].Origin)
	if found == nil {
		return nil
	}
	own := *found
	own.Marks = slices.Clone(own.Marks)
	if !s.StaysUnder(own.Prefix) {
		// Then the pages are only in a folder of the installation, such as /ui beside /api.
		own = product.Rebase(own, "")
	}
	return &own
}
