package skill

import (
	"slices"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/template"
)

// The kinds of authentication.
const (
	AuthCookie = "cookie"
	AuthBearer = "bearer"
	AuthAPIKey = "api_key"
	AuthBasic  = "basic"
	AuthCSRF   = "csrf"
	AuthOAuth  = "oauth"
)

var authKinds = []string{AuthCookie, AuthBearer, AuthAPIKey, AuthBasic, AuthCSRF, AuthOAuth}

// Auth says how the site authenticates its caller. It holds names, never a credential.
type Auth struct {
	Kinds []string `yaml:"kinds,omitempty" json:"kinds,omitempty"`
	// Provider is the sign-on service, such as google or keycloak.
	Provider string `yaml:"provider,omitempty" json:"provider,omitempty"`
	// Cookies names the cookies of a session that the skill cannot start.
	// A run takes them from the vault's secret "cookie".
	Cookies []string `yaml:"cookies,omitempty" json:"cookies,omitempty"`
	// Stored says where a browser keeps the secrets that the vault must hold.
	Stored []Stored `yaml:"stored,omitempty" json:"stored,omitempty"`
}

// Stored is the place in web storage that a page took a secret from.
type Stored struct {
	Secret string `yaml:"secret" json:"secret"`
	// Area is local or session.
	Area string `yaml:"area" json:"area"`
	Key  string `yaml:"key,omitempty" json:"key,omitempty"`
}

// NeedsLogin reports whether the skill signs in or uses the vault.
func (s *Skill) NeedsLogin() bool {
	return s.Login || len(s.SignIn) > 0 || s.UsesSavedCookies() || slices.ContainsFunc(s.Requests(), Step.usesVault)
}

func (s Step) usesVault() bool {
	return slices.ContainsFunc(s.templates(), func(text string) bool { return template.Uses(text, template.Vault) })
}

// UsesSavedCookies reports whether a run sends cookies from the vault.
func (s *Skill) UsesSavedCookies() bool { return s.Auth != nil && len(s.Auth.Cookies) > 0 }

// Secrets returns the names that the skill's requests take from the vault, sorted.
func (s *Skill) Secrets() []string {
	var names []string
	for _, step := range s.Requests() {
		names = append(names, step.Uses(template.Vault)...)
	}
	return words.SortedSet(names)
}

// The names in Auth appear unquoted in messages and exports, so their characters are limited.
var plainName = newPattern(`^[\w.:@+-]+$`, 80)

func (v *validator) access(s *Skill) {
	v.require(len(s.Refresh) == 0 || len(s.SignIn) > 0, "refresh needs sign_in")
	v.require(len(s.Unexplained) <= maxInputs, "it has too many unexplained values")
	for _, name := range s.Unexplained {
		in, isInput := s.Input(name)
		isSecret := v.err == nil && !isInput && slices.Contains(s.Secrets(), name)
		v.require(in.Required || isSecret, "the unexplained %.70q must be a required input or a secret", name)
	}
	if s.Auth == nil {
		return
	}
	names := slices.Clone(s.Auth.Cookies)
	for _, kind := range s.Auth.Kinds {
		v.require(slices.Contains(authKinds, kind), "%.40q is not a kind of authentication", kind)
	}
	for _, stored := range s.Auth.Stored {
		v.require(stored.Area == "local" || stored.Area == "session", "web storage is local or session")
		names = append(names, stored.Secret, stored.Key)
	}
	v.require(len(names) <= maxInputs, "auth has too many names")
	for _, name := range append(names, s.Auth.Provider) {
		v.require(name == "" || plainName.MatchString(name), "%.90q is not a plain name", name)
	}
}
