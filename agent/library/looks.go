package library

import (
	"time"

	"github.com/wayfare-market/wayfare/agent/home"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/product"
	"github.com/wayfare-market/wayfare/skill/travel"
)

// A Look is what an installation last showed a guest. Losing it costs one request.
type Look struct {
	At   time.Time        `json:"at"`
	Seen product.Sighting `json:"seen"`
}

func (ins Installations) lookPath(at travel.Base) string {
	return ins.lib.home.Path("looks", home.FileName(at.String())+".json")
}

// LastLook returns the zero Look if none is kept.
func (ins Installations) LastLook(at travel.Base) (look Look) {
	if home.ReadJSON(ins.lookPath(at), &look) != nil {
		return Look{}
	}
	return look
}

// KeepLook saves what an installation has just shown. It ignores a failure, since the next run can look again.
func (ins Installations) KeepLook(at travel.Base, seen product.Sighting) {
	_ = ins.lib.home.Locked("looks", func() error { return home.ReplaceUnsynced(ins.lookPath(at), Look{ins.lib.home.Now(), seen}) })
}

// withHomeLocated corrects the prefix of a skill's home, if another installation's pages show it to be different.
func (ins Installations) withHomeLocated(s *skill.Skill, to travel.Base) *skill.Skill {
	if s.Product == nil {
		return s
	}
	homePrefix, prefix, ok := product.Locate(*s.Product, ins.LastLook(to).Seen)
	if !ok || prefix != to.Prefix || homePrefix == s.Product.Prefix {
		return s
	}
	located := *s
	if located.Product = new(product.Rebase(*s.Product, homePrefix)); travel.Check(&located) != nil {
		return s
	}
	return &located
}
