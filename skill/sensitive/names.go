package sensitive

import (
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/lexicon"
)

// These are Wayfare's only lists of secrets' names. Each word is filed once, by the kind of secret and by whether it
// has an everyday meaning too. A question below takes the doubtful lists only where a wrong "yes" refuses no task.
var (
	passwords      = lexicon.Named("secrets/passwords")
	maybePasswords = lexicon.Named("secrets/passwords-maybe")
	codes          = lexicon.Named("secrets/codes")
	tokens         = lexicon.Named("secrets/tokens")
	maybeTokens    = lexicon.Named("secrets/tokens-maybe")
	keys           = lexicon.Named("secrets/keys")
	forgery        = lexicon.Named("secrets/forgery")
	maybeForgery   = lexicon.Named("secrets/forgery-maybe")
	cookieHeaders  = lexicon.Named("secrets/cookies")
	sessionCookies = lexicon.Named("secrets/session-cookies")
)

// hasWordOf splits the name in two ways, since capitals are ambiguous: APIToken is API Token, and CSRFtoken one word.
func hasWordOf(name string, lists ...*lexicon.List) bool {
	atHumps, atLowerToUpper := lexicon.Name(name), lexicon.Prose(strings.Join(words.Of(name), " "))
	return slices.ContainsFunc(lists, func(list *lexicon.List) bool { return list.Has(atHumps) || list.Has(atLowerToUpper) })
}

// A form may group all its fields under one word, as in auth[database] or session[remember].
var (
	formGroup   = lazyregexp.New(`(?i)^(auth|session)\[`)
	vagueFields = words.NewSet("key code value id hash data")
)

// IsSecretName reports whether a value under this name is likely to be a credential of any kind.
func IsSecretName(name string) bool {
	// The group's name counts only if the field's own says little, as in auth[key].
	if field := formGroup().ReplaceAllString(name, ""); !vagueFields.In(field) {
		name = field
	}
	return hasWordOf(name, passwords, codes, tokens, maybeTokens, forgery) || keys.Within(name)
}

// IsPasswordName reports whether a value under this name is surely a password, or a code that is as secret.
func IsPasswordName(name string) bool { return hasWordOf(name, passwords, codes) }

// MayBeSignInPassword reports whether a sign-in's password may have this name. A card's code is left out:
// signing in counts as no write, and a payment must not pass for it.
func MayBeSignInPassword(name string) bool { return passwords.In(name) || maybePasswords.In(name) }

// IsTokenName reports whether a value that a response gives under this name is a token, and not a record's id.
func IsTokenName(name string) bool { return hasWordOf(name, tokens, forgery) }

// HasForgeryWord reports whether a whole word of the name is that of a token against forgery.
func HasForgeryWord(name string) bool { return hasWordOf(name, forgery, maybeForgery) }

// MayBeForgeryToken is like HasForgeryWord, but also looks inside words, as in __RequestVerificationToken.
func MayBeForgeryToken(name string) bool { return forgery.Within(name) || maybeForgery.Within(name) }

// IsCookieHeaderName reports whether a value under this name may be a whole Cookie header.
func IsCookieHeaderName(name string) bool { return hasWordOf(name, cookieHeaders) }

// MayBeSessionCookie reports whether a cookie's name suggests that it holds a session.
func MayBeSessionCookie(name string) bool { return sessionCookies.Within(name) }

var bareTokenName = lazyregexp.New(`(?i)^_*((form|request|security)[-_]?)?(token|nonce)$|^form[-_]?(key|hash)$`)

// IsBareTokenName reports whether a name says "token" and not what for. Many products call their CSRF token so.
func IsBareTokenName(name string) bool { return bareTokenName().MatchString(name) }
