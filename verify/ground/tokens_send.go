package ground

import (
	"encoding/json/jsontext"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

var (
	authorizationName = lazyregexp.New(`(?i)^(authorization|x-([a-z\d]+-)?(auth(orization)?|access-token|api-(key|token)|session)(-(token|id))?)$`)
	// forgeryPlace is the whole name of a header or a field for a token against forgery, after at most a product's name.
	forgeryPlace = lazyregexp.New(`(?i)^_*(x-)?([a-z\d]+[-_])?(anti[-_]?)?([cx]srf(middleware)?|forgery|form[-_]?(token|key)|` +
		`authenticity|(request[-_]?)?verification[-_]?token|(wp)?nonce)([-_]?(token|key))?$`)
	// metadataName names a header that an object store keeps with a file.
	metadataName = lazyregexp.New(`(?i)(^|[-_])meta(data)?[-_]`)
	// methodParameter makes some frameworks take a GET for a write.
	methodParameter = lazyregexp.New(`(?i)^[^a-z]+method$|method[-_]?override|http[-_]?method`)
	// beforeToken is what may stand before a token in a header: a scheme, or the last parameter's name.
	beforeToken = lazyregexp.New(`(?i)^(\w+ )?$|[ ,]token="?$`)
)

const misplaced = "it puts the account's session where the ground could keep or show it"

// restore puts the real tokens where a session belongs, and returns the body to send. A decoy elsewhere would be harmless
// here. One that is found is still refused, since the skill would put a buyer's real session there.
func (k *keeper) restore(r *http.Request, body []byte, isSignIn bool) ([]byte, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	fromGround, own := k.sortCookies(r.Header, isSignIn)
	r.Header.Del("Cookie")
	// A Java server adds ;jsessionid= to its links, and takes the cookie as well.
	path, _, _ := strings.Cut(r.URL.Path, ";")
	elsewhere, text := path+" "+strings.Join(own, " "), string(body)
	for _, t := range k.tokens {
		var inQuery, inBody bool
		r.URL.RawQuery, inQuery = k.inQuery(t, r)
		text, inBody = k.inBody(t, r, text)
		if !inQuery || !inBody || !k.inHeaders(t, r.Header) || strings.Contains(elsewhere, t.decoy) {
			return nil, refuse(misplaced)
		}
	}
	// The skill's own come last, so that a quote which one leaves open cannot take a session into its value.
	if all := slices.Concat(fromGround, own); len(all) > 0 {
		r.Header.Set("Cookie", strings.Join(all, "; "))
	}
	return []byte(text), nil
}

// sortCookies returns the real cookies for those that the ground set, and the ones that the skill made up. A sign-in
// gets none that the skill chose, even if the ground has set it back since: a site may adopt one as the session's id.
func (k *keeper) sortCookies(header http.Header, isSignIn bool) (fromGround, own []string) {
	for _, cookie := range cookies.SentIn(header) {
		pair, isGrounds := k.cookies[cookie.Name+"="+cookie.Value]
		if !isGrounds {
			k.ownCookies[cookie.Name] = true
		}
		switch {
		case isSignIn && k.ownCookies[cookie.Name]:
		case isGrounds:
			fromGround = append(fromGround, pair)
		default:
			own = append(own, cookies.Pair(cookie))
		}
	}
	return fromGround, own
}

// plain is the secret as a script sends it, without the escapes of the cookie or the link that it came in.
func (t *token) plain() string { return unescaped(t.real) }

func (k *keeper) inHeaders(t *token, header http.Header) (ok bool) {
	for name, values := range header {
		for i, value := range values {
			// A page's address may hold a token, and so may the Referer that names the page.
			if !strings.Contains(value, t.decoy) || name == "Referer" {
				continue
			}
			before, after, isWhole := strings.Cut(value, t.head+t.decoy)
			isAlone := isWhole && beforeToken().MatchString(before) && strings.Trim(after, `"`) == ""
			belongs := t.isForScripts && (isTokenHeader(name) || slices.Contains(t.names, bare(name))) || k.ground.Door.carriesSession(name)
			if !isAlone || !belongs {
				return false
			}
			values[i] = before + t.head + t.plain() + after
		}
	}
	return true
}

func isTokenHeader(name string) bool {
	return (authorizationName().MatchString(name) || forgeryPlace().MatchString(name)) && !metadataName().MatchString(name)
}

// isFieldOf reports whether the ground's owner, or one of its forms, has shown that a field carries a token.
func (k *keeper) isFieldOf(t *token, name string) bool {
	return k.ground.Door.carriesSession(name) || slices.Contains(t.inputs, name)
}

// isCopiedTo reports whether a page's script may copy the token's cookie to a form's field.
func (t *token) isCopiedTo(name string) bool {
	return t.mayBeCopied && (forgeryPlace().MatchString(name) || slices.Contains(t.names, bare(name)))
}

// inQuery holds a write's query to the rule for a form, since most frameworks merge the two.
func (k *keeper) inQuery(t *token, r *http.Request) (_ string, ok bool) {
	return t.inFields(r.URL.RawQuery, url.QueryEscape(t.plain()), formFields, func(name string) bool {
		if isRead(r) {
			return k.isFieldOf(t, name) || slices.Contains(t.names, bare(name))
		}
		return k.isFieldOf(t, name) || r.Method == http.MethodPost && t.isCopiedTo(name)
	})
}

// isRead reports whether a request is a GET or a HEAD that does not ask to be taken for anything else.
func isRead(r *http.Request) bool {
	hasBody := r.Body != nil && r.Body != http.NoBody && r.ContentLength != 0
	return (r.Method == http.MethodGet || r.Method == http.MethodHead) && !hasBody &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(r.Header)), reroutes().MatchString) &&
		!slices.ContainsFunc(slices.Collect(maps.Keys(r.URL.Query())), methodParameter().MatchString)
}

// inBody does not go by the name under which a session came, since some products store whatever members or whatever
// file they are sent.
func (k *keeper) inBody(t *token, r *http.Request, body string) (_ string, ok bool) {
	if !strings.Contains(body, t.decoy) {
		return body, true
	}
	_, kind, _ := bodyFields(r.Header, []byte(body)) // inFields refuses what is malformed.
	if kind == JSON && jsontext.Value(body).IsValid() {
		body = asNoForm(body)
	}
	mayHoldToken := r.Method == http.MethodPost && hasOneReading(r.Header, body, kind)
	parse := func(text string) ([]field, error) {
		fields, _, err := bodyFields(r.Header, []byte(text))
		return fields, err
	}
	return t.inFields(body, spell(t.plain(), kind), parse, func(name string) bool {
		return mayHoldToken && (k.isFieldOf(t, name) || kind != JSON && t.isCopiedTo(name))
	})
}

// inFields replaces the decoy in encoded fields, if each copy is the whole value of a field that belongs. In a return
// address it stays a decoy.
func (t *token) inFields(
	encoded, spelled string, parse func(string) ([]field, error), belongs func(name string) bool,
) (_ string, ok bool) {
	copies := strings.Count(encoded, t.decoy)
	if copies == 0 {
		return encoded, true
	}
	holdsDecoy := func(f field) bool { return strings.Contains(f.value, t.decoy) }
	fields, err := parse(encoded)
	var placed, returning int
	for _, f := range fields {
		if belongs(f.name) && f.value == t.head+t.decoy {
			placed++
		} else if holdsDecoy(f) && harmless().MatchString(f.name) {
			returning++
		}
	}
	if err != nil || placed != copies {
		return encoded, err == nil && placed+returning == copies
	}
	// The result is read as the ground will read it, since a field that belongs may hold the decoy in escapes, while the
	// copy that was replaced is in another.
	restored := strings.ReplaceAll(encoded, t.decoy, spelled)
	fields, err = parse(restored)
	return restored, err == nil && !slices.ContainsFunc(fields, holdsDecoy)
}
