package skill

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/skill/template"
)

// The ways in which a site gives the next page.
const (
	ByPage   = "page"
	ByOffset = "offset"
	ByCursor = "cursor"
	ByLink   = "link"
)

// Paging says how to get the later pages of the last step's answer.
type Paging struct {
	By string `yaml:"by" json:"by"`
	// Input carries the page number, offset or cursor. With a cursor but no Input,
	// a run can tell that there are more pages, but cannot fetch them.
	Input string `yaml:"input,omitempty" json:"input,omitempty"`
	// First is the page or offset that the site gives when Input has no value.
	First int `yaml:"first,omitempty" json:"first,omitempty"`
	// Size is the input that sets the length of a page.
	Size string `yaml:"size,omitempty" json:"size,omitempty"`
	// Next finds the cursor or the link.
	Next *Selector `yaml:"next,omitempty" json:"next,omitempty"`
	// More and Total point, in JSON, to a flag that says there is more and to the count of all rows.
	More  string `yaml:"more,omitempty" json:"more,omitempty"`
	Total string `yaml:"total,omitempty" json:"total,omitempty"`
	// List points to the rows within a result that is not itself a list.
	List string `yaml:"list,omitempty" json:"list,omitempty"`
}

func (v *validator) paging(s *Skill) {
	p := s.Paging
	if p == nil || v.err != nil {
		return
	}
	isNumbered := p.By == ByPage || p.By == ByOffset
	v.require(isNumbered || p.By == ByCursor || p.By == ByLink, "%.40q is not a way of paging", p.By)
	v.require(!isNumbered || p.Input != "", "paging by %s needs an input", p.By)
	v.require(isNumbered == (p.Next == nil), "paging has next if, and only if, it is by cursor or link")
	hasRows, hasList := s.Outcome.From.Rows != "", p.List != ""
	v.require(hasRows != hasList && !strings.Contains(p.List, "/*"), "paging needs either rows in the outcome or a list")
	sent := s.Steps[len(s.Steps)-1].Uses(template.Input)
	for _, name := range []string{p.Input, p.Size} {
		v.require(name == "" || slices.Contains(sent, name), "paging uses %.70q, which is no input of the last step", name)
	}
	for _, path := range []string{p.More, p.Total, p.List} {
		v.path(JSON, path)
	}
	if p.Next != nil {
		v.selector(*p.Next)
	}
}
