package travel

import (
	"errors"
	"net/url"
	"strings"

	"github.com/wayfare-market/wayfare/skill"
)

// A Base is where an installation is served.
type Base struct {
	Origin string
	// Prefix is the path under which it is served, such as /git. It is empty for the top of the host.
	Prefix string
}

func (b Base) String() string { return b.Origin + b.Prefix }

// Hostname returns the host without its port.
func (b Base) Hostname() string {
	_, host, _ := strings.Cut(b.Origin, "://")
	return (&url.URL{Host: host}).Hostname()
}

// ParseBase reads an address such as https://example.com or https://example.com/git/.
func ParseBase(address string) (Base, error) {
	address = strings.TrimSpace(address)
	origin, err := skill.OriginOf(address)
	if err != nil {
		return Base{}, err
	}
	u, _ := url.Parse(address) // OriginOf has parsed it.
	prefix := strings.TrimRight(u.EscapedPath(), "/")
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" || !skill.IsPathPrefix(prefix) {
		return Base{}, errors.New("an installation's address is an origin with at most a path, such as https://example.com/git")
	}
	return Base{origin, prefix}, nil
}

// Home returns the installation that a skill's requests go to: that of its last step.
func Home(s *skill.Skill) Base {
	home := Base{Origin: skill.InASCII(s.Steps[len(s.Steps)-1].Origin)}
	if s.Product != nil {
		home.Prefix = s.Product.Prefix
	}
	return home
}

// below returns the part of a path that follows the prefix, and reports whether the path lies under it.
func (b Base) below(path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, b.Prefix)
	return rest, ok && (rest == "" || rest[0] == '/')
}
