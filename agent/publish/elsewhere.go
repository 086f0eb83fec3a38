package publish

import (
	"fmt"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/identity"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// At returns a Publisher that offers each skill as it is on another installation, with nothing of its own address.
func (p *Publisher) At(site library.Site) *Publisher {
	elsewhere := *p
	elsewhere.site = site
	return &elsewhere
}

// Entry returns an installed skill as it would be offered, before its private values are taken out.
func (p *Publisher) Entry(id string) (library.Entry, error) {
	entry, err := p.library.Get(id)
	if err != nil {
		return entry, p.library.WithNearIDs(id, err)
	}
	return p.library.Installations().Moved(entry, p.site)
}

// Decide records the person's decisions about which of a skill's values may leave.
func (p *Publisher) Decide(id string, answers sharing.Answers) (*skill.Skill, error) {
	entry, err := p.Entry(id)
	if err != nil {
		return nil, err
	}
	return p.library.Installations().DecideValues(entry, answers)
}

// Shape returns what would leave of a skill that Prepare, Settle or Decide has returned.
func (p *Publisher) Shape(s *skill.Skill) (sharing.Shape, error) {
	entry, err := p.Entry(s.ID)
	shape := sharing.ShapeOf(s)
	if err != nil || !entry.IsElsewhere() {
		return shape, err
	}
	// An id names its site, and a skill that was not learned here would keep its first one.
	renamed := shape.Skill()
	if renamed.ID = identity.Derive(renamed); renamed.ID != shape.ID() {
		shape = sharing.ShapeOf(renamed)
	}
	if source, err := shape.Marshal(); err == nil && entry.Route.NamesHome(string(source)) {
		return shape, fmt.Errorf("%w: the skill names %s in a place where no other address can stand, so it is not offered for %s",
			home.ErrInvalid, entry.Route.From.Hostname(), entry.Where())
	}
	return shape, nil
}
