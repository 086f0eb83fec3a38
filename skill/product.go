package skill

import (
	"net/url"
	"slices"
	"strings"
)

// Limits on a Product.
const (
	MaxMarks     = 24
	MaxMarkBytes = 80
)

// A Product is the fingerprint of the software that a skill was learned on. Package product makes and compares them.
type Product struct {
	// Name and Version are what that installation's pages say of it. Either may be empty, and neither is proof.
	Name    string `yaml:"name,omitempty" json:"name,omitempty"`
	Version string `yaml:"version,omitempty" json:"version,omitempty"`
	// Prefix is the path under which that installation is served, such as /git. It is empty for the top of a host.
	Prefix string `yaml:"prefix,omitempty" json:"prefix,omitempty"`
	// Marks are what the product's pages show any guest, each as KIND:VALUE. They are sorted.
	Marks []string `yaml:"marks" json:"marks"`
}

var (
	markPattern    = newPattern(`^[a-z]+:[\w./*@ -]+$`, MaxMarkBytes)
	productName    = newPattern(`^[\pL\pN][\pL\pN ._+-]*$`, 40)
	productVersion = newPattern(`^\d[\w.+-]*$`, 40)
)

// IsMark reports whether a text has the form of one of a Product's Marks.
func IsMark(text string) bool { return markPattern.MatchString(text) }

// IsProductName reports whether a text can be a Product's Name.
func IsProductName(text string) bool { return productName.MatchString(text) }

// IsProductVersion reports whether a text can be a Product's Version.
func IsProductVersion(text string) bool { return productVersion.MatchString(text) }

// IsPathPrefix reports whether a text can be a Product's Prefix: empty, or an escaped path with no slash at its end.
func IsPathPrefix(text string) bool {
	if text == "" {
		return true
	}
	_, err := url.ParseRequestURI(text)
	hasOddSegment := strings.Contains(text+"/", "//") || strings.Contains(text+"/", "/./") || strings.Contains(text+"/", "/../")
	return err == nil && text[0] == '/' && len(text) <= maxName && !hasOddSegment && !strings.ContainsAny(text, "?# $\\")
}

// WithoutProduct returns a shallow copy of the skill that has no fingerprint. It sends the same requests, and may need
// only an older format.
func (s *Skill) WithoutProduct() *Skill {
	plain := *s
	plain.Product = nil
	plain.Relabel()
	return &plain
}

// StaysUnder reports whether each of the skill's requests to its last step's origin has a path under a prefix.
func (s *Skill) StaysUnder(prefix string) bool {
	return !slices.ContainsFunc(s.Requests(), func(step Step) bool {
		return step.Origin == s.Steps[len(s.Steps)-1].Origin && !strings.HasPrefix(step.Path+"/", prefix+"/")
	})
}

func (v *validator) product(p *Product) {
	if p == nil {
		return
	}
	v.require(p.Name == "" || IsProductName(p.Name), "%.50q is not a product's name", p.Name)
	v.require(p.Version == "" || IsProductVersion(p.Version), "%.50q is not a product's version", p.Version)
	v.require(IsPathPrefix(p.Prefix), "a product's prefix is a path such as /git")
	v.require(len(p.Marks) > 0 && len(p.Marks) <= MaxMarks, "a product has 1 to %d marks", MaxMarks)
	for _, mark := range p.Marks {
		v.require(IsMark(mark), "%.90q is not a product's mark", mark)
	}
}
