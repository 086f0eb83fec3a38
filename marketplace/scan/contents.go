package scan

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// These stand in for a template's placeholders while a text is scanned: credential for a secret, where that matters,
// and placeholder for any other. No valid skill contains the character of placeholder.
const placeholder, credential = "\x00", "\x01"

// checkContents looks for secrets and personal data in one text, and in all that is encoded in it.
func (r *report) checkContents(t text) {
	forms, complete := layers(template.Rewrite(t.value, func(template.Ref) string { return placeholder }))
	if sensitive.IsProtocolName(t.name) && documentHash.MatchString(forms[0]) {
		return
	}
	if !complete {
		r.refuse("%s is encoded too many times over to be checked", t.place)
	}
	for i, form := range forms {
		forms[i] = assignment.ReplaceAllStringFunc(form, withoutDocumentHash)
	}
	plain := forms[0]
	r.checkNamed(t.place, t.name, authScheme.ReplaceAllString(plain, ""), true)
	for _, form := range forms {
		r.checkSecrets(t.place, form)
		r.checkPersonal(t, form)
	}
	if (t.sent || t.free) && sensitive.HoldsToken(plain) && sensitive.HoldsToken(sensitive.WithoutNameHabits(plain)) {
		r.warn(maybeSecret)
	}
}

// documentHash matches the id of a stored GraphQL query. It looks like a token, but is the same for every user.
var documentHash = regexp.MustCompile(`^[\w-]{1,64}$`)

func withoutDocumentHash(text string) string {
	if m := assignment.FindStringSubmatch(text); m != nil && sensitive.IsProtocolName(m[1]) && documentHash.MatchString(m[3]) {
		return " "
	}
	return text
}

var escape = regexp.MustCompile(`%(?:25)*[0-9A-Fa-f]{2}|\\+u[0-9A-Fa-f]{4}|\\+[nrt]|\\+`)

// decoded undoes the escapes of URLs, JSON, XML and patterns, and drops invisible characters.
func decoded(text string) string {
	text = escape.ReplaceAllStringFunc(html.UnescapeString(text), func(escaped string) string {
		digits := strings.TrimLeft(escaped, `\u`)
		if escaped[0] == '%' {
			digits = escaped[len(escaped)-2:]
		}
		if digits == "" {
			return ""
		}
		code, err := strconv.ParseUint(digits, 16, 16)
		if err != nil || code < ' ' {
			return " "
		}
		return string(rune(code))
	})
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, norm.NFKC.String(text))
}

// knownSecrets are recognised by their form, whatever their name. They add to gitleaks' rules, which match a key only
// if it is whole and of its exact length, and which know neither a password in a URL nor the first line of a private
// key by itself.
var knownSecrets = []struct {
	kind    string
	pattern *regexp.Regexp
}{
	{"a JSON Web Token", regexp.MustCompile(`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.`)},
	{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY|AGE-SECRET-KEY-1[A-Z0-9]{50}`)},
	{"a password in an address", regexp.MustCompile(`://[^\s/:@"\x00]*:[^\s/@"\x00]+@`)},
	{"an API key", regexp.MustCompile(`\b((AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|ya29\.[\w-]{20}|` +
		`gh[pousr]_[A-Za-z0-9]{30}|github_pat_\w{30}|glpat-[\w-]{20}|` +
		`xox[abprs]-\d[\w-]{10}|[sr]k_(live|test)_[A-Za-z0-9]{16}|` +
		`sk-(proj-[\w-]{30}|ant-[\w-]{30}|[A-Za-z0-9]{32})|` +
		`(npm|hf)_[A-Za-z0-9]{34}|SG\.[\w-]{22}\.[\w-]{20})`)},
}

var (
	authScheme = regexp.MustCompile(`(?i)^(bearer|basic|token) +`)
	bearer     = regexp.MustCompile(`(?i)\bbearer +([\w.~+/=-]{12,})`)
	// assignment finds a name, any quote and a value in JSON, XML, a cookie, a query or a sentence.
	assignment = regexp.MustCompile(`([A-Za-z_][\w-]{0,63})["']?(?:\s*[:=>]\s*| is )` +
		`(["']?)((?i:bearer |basic )?[^\s"'<>&;,:=(){}\[\]]+)`)

	// Sites also use "token" for a position in a list, as in pageToken.
	pagingNames = words.NewSet("page next cursor continuation")
)

func isFlag(value string) bool {
	lower := strings.ToLower(value)
	return lower == "" || lower == "none" || sensitive.IsFlag(lower)
}

func (r *report) checkSecrets(place, text string) {
	isKnown := false
	for _, known := range knownSecrets {
		if known.pattern.MatchString(text) {
			r.refuse("%s holds %s", place, known.kind)
			isKnown = true
		}
	}
	if !isKnown && holdsProviderKey(text) {
		r.refuse("%s holds an API key", place)
	}
	for _, m := range bearer.FindAllStringSubmatch(text, -1) {
		r.checkNamed(place, "token", m[1], false)
	}
	// Search again from the start of each value. Matches can overlap, because one's value may be the next one's name,
	// as in "Cookie: sid=1".
	for {
		at := assignment.FindStringSubmatchIndex(text)
		if at == nil {
			return
		}
		name, isQuoted, value := text[at[2]:at[3]], at[5] > at[4], text[at[6]:at[7]]
		r.checkNamed(place, name, authScheme.ReplaceAllString(value, ""), isQuoted)
		text = text[at[6]:]
	}
}

// checkNamed judges a value by the name that it is given under. isLiteral is set if the value is surely data, because
// it is quoted or is a whole parameter. Otherwise it may be only the next word of a sentence or of a GraphQL query, as
// in "password: required", and needs a digit to count.
func (r *report) checkNamed(place, name, value string, isLiteral bool) {
	isPassword := sensitive.IsPasswordName(name)
	namesSecret := isPassword || sensitive.IsSecretName(name) || sensitive.IsCookieHeaderName(name)
	if !namesSecret || isFlag(value) || strings.Contains(value, placeholder) {
		return
	}
	hasDigit := strings.ContainsAny(value, "0123456789")
	isData := isLiteral || hasDigit
	looksLikeToken := isData && sensitive.HoldsToken(sensitive.WithoutNameHabits(value))
	mixesLettersAndDigits := len(value) >= 8 && hasDigit && strings.ContainsFunc(value, unicode.IsLetter)
	isRandom := looksLikeToken || isLiteral && mixesLettersAndDigits
	switch {
	case !isLiteral && value[0] == '$': // A GraphQL variable.
	case isPassword && isData:
		r.refuse("%s holds a password", place)
	case isRandom && !pagingNames.In(name):
		r.refuse("%s holds a token, a key or a cookie", place)
	case isLiteral:
		r.warn(maybeSecret)
	}
}
