package explain

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// schemeOf returns the start of a secret header that is no part of its secret. Any other word may be of a passphrase.
func schemeOf(name, value string) string {
	scheme := decode.AuthScheme().FindString(value)
	rest := value[len(scheme):]
	if decode.KnownSchemes[strings.ToLower(strings.TrimSpace(scheme))] ||
		strings.EqualFold(name, "Authorization") && !decode.AuthScheme().MatchString(rest) && cookies.LooksRandom(rest) {
		return scheme
	}
	return ""
}

func asCredential(in Situation, s decode.Sample) (Explanation, bool) {
	if name, ok := credentialName(s); ok {
		return because("it was sent to sign in", s.Ref(template.Vault, name)), true
	}
	if name, ok := repeatedCredential(s); ok {
		return because("it was sent to sign in, and later requests repeat it", s.Ref(template.Vault, name)), true
	}
	scheme := schemeOf(s.Name, s.Value)
	if s.Place != decode.InHeader || !sensitive.IsSecretName(s.Name) || scheme == "" {
		return Explanation{}, false
	}
	if strings.EqualFold(scheme, "Basic ") {
		return because("it is a login for HTTP Basic", scheme+s.Ref(template.Vault, "basic")), true
	}
	var tokens []string
	for _, value := range s.Values {
		tokens = append(tokens, strings.TrimPrefix(value, scheme))
	}
	var found Explanation
	found.add(scheme, in.Value(s.With(tokens)))
	return found, true
}

// credentialName returns the vault's name for a sample, if it is one of the sign-in's values.
func credentialName(s decode.Sample) (string, bool) {
	l := s.Series[0].Example.Login
	if l == nil {
		return "", false
	}
	at := slices.IndexFunc(l.Credentials, func(c decode.Credential) bool {
		return c.Call == s.Series[0] && c.Value == s.Value && (c.SlotKey == s.Key() || c.Field == s.Name)
	})
	if at < 0 {
		return "", false
	}
	return l.Credentials[at].Name, true
}

// repeatedCredential returns the vault's name for a further value of the sign-in, such as a company's code or a
// database's name, that a later request sends again. A short one must also have its field's name, since it could be
// equal by chance.
func repeatedCredential(s decode.Sample) (string, bool) {
	l := s.Series[0].Example.Login
	if l == nil {
		return "", false
	}
	for _, typed := range l.Credentials {
		isFurther := typed.Name != "username" && typed.Name != "password"
		isTelling := len(typed.Value) >= decode.MinSecret || slices.Contains(words.Of(typed.Field), s.Label())
		if isFurther && isTelling && s.Every(func(c *decode.Call, value string) bool { return sentToSignIn(c, typed.Name, value) }) {
			return typed.Name, true
		}
	}
	return "", false
}

// sentToSignIn reports whether a sign-in before the call, at the same origin, had this value under this name.
func sentToSignIn(c *decode.Call, name, value string) bool {
	return c.Example.Login != nil && slices.ContainsFunc(c.Example.Login.Credentials, func(typed decode.Credential) bool {
		return typed.Name == name && typed.Value == value && typed.Call.Origin == c.Origin && typed.Call.Index < c.Index
	})
}
