package ground

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/mask"
)

// minTokenBytes tells a token from a setting that a cookie holds, such as a language.
const minTokenBytes = 16

var (
	// tokenName names a cookie, a header or a field that is meant for a token.
	tokenName = lazyregexp.New(`(?i)(token|[cx]srf|sess(ion)?|auth(orization)?|jwt|nonce|sid|api[-_]?key)[-_]?(id|key)?$`)
	// forgeryName names a token against forgery, which signs nobody in.
	forgeryName = lazyregexp.New(`(?i)[cx]srf`)
	// plainValue is an address or a few words, as in a cookie that remembers the last page.
	plainValue = lazyregexp.New(`^(/|%2[fF]|https?(:|%3))|^[a-z]+([-_ .][a-z]+)+$`)
)

// sessionTokens are the values with which anybody could act as one account. A skill has to send them back to the
// ground, but must not put them where the ground would keep or show them.
type sessionTokens struct {
	username string
	mu       sync.Mutex
	values   []string
}

func (t *sessionTokens) add(name, value string) {
	if len(value) < minTokenBytes || value == t.username || forgeryName().MatchString(name) || plainValue().MatchString(value) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.values, value) {
		t.values = append(t.values, value)
	}
}

// noteHeaders takes the tokens of a request or a response, without a scheme such as Bearer.
func (t *sessionTokens) noteHeaders(header http.Header) {
	for name, values := range header {
		if tokenName().MatchString(name) {
			for _, value := range values {
				// The decoy of a Basic login is no session, and has rules of its own.
				if !strings.HasPrefix(value, "Basic ") {
					t.add(name, value[strings.LastIndex(value, " ")+1:])
				}
			}
		}
	}
}

func (t *sessionTokens) noteCookies(response *http.Response) {
	for _, cookie := range response.Cookies() {
		if cookie.HttpOnly || tokenName().MatchString(cookie.Name) {
			t.add(cookie.Name, cookie.Value)
		}
	}
}

// noteSignIn takes the tokens of the answer to a sign-in.
func (t *sessionTokens) noteSignIn(header http.Header, body []byte) {
	t.noteHeaders(header)
	fields, _ := jsonFields(body) // A page has none.
	for _, f := range fields {
		if tokenName().MatchString(f.name) {
			t.add(f.name, f.value)
		}
	}
}

// areMisplaced reports whether a request's address or body holds a token, other than in a field that is meant for one.
func (t *sessionTokens) areMisplaced(r *http.Request, body []byte) bool {
	texts := []string{r.URL.Path}
	inQuery, badQuery := formFields(r.URL.RawQuery)
	if badQuery != nil {
		texts = append(texts, r.URL.RawQuery)
	}
	inBody, _, badBody := bodyFields(r.Header, body)
	if badBody != nil {
		texts = append(texts, string(body))
	}
	for _, f := range slices.Concat(inQuery, inBody) {
		if texts = append(texts, f.name); !tokenName().MatchString(f.name) && !harmless().MatchString(f.name) {
			texts = append(texts, f.value)
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(texts, mask.New(t.values...).Finds)
}
