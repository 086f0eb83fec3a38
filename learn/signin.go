package learn

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"

	"github.com/wayfare-market/wayfare/internal/sensitive"
	"github.com/wayfare-market/wayfare/internal/template"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
)

// A login is the call that signed in, and the keys of its slots.
type login struct {
	call               *call
	username, password string
}

var (
	passwordNames = words.NewSet("password passwd pass pwd passphrase")
	usernameNames = words.NewSet("user username login email account identifier identity name")
)

// findLogin looks for the last call that sent a password and got a session for it.
func (t *take) findLogin() {
	// The page's own form says what its fields are, whatever they are called.
	passwordFields, usernameFields := map[string]bool{}, map[string]bool{}
	for _, c := range t.calls {
		if l, ok := c.asLogin(passwordFields, usernameFields); ok {
			t.login = l
		}
		if c.doc.Format() != skill.HTML || !bytes.Contains(c.doc.Body, []byte("password")) {
			continue
		}
		for _, field := range c.doc.HTML().Find("input[type=password][name]").EachIter() {
			passwordFields[field.AttrOr("name", "")] = true
			first := field.Closest("form").Find("input[type=text], input[type=email], input:not([type])").First()
			usernameFields[first.AttrOr("name", "")] = true
		}
	}
	if t.login == nil {
		return
	}
	for _, s := range t.login.call.slots {
		switch s.key() {
		case t.login.password:
			t.secrets = append(t.secrets, s.value)
		case t.login.username:
			t.usernames = append(t.usernames, s.value)
		}
	}
	// What was typed to sign in belongs to the vault, not to the task.
	for name, value := range t.inputs {
		if slices.Contains(t.secrets, value) || (slices.Contains(t.usernames, value) && usernameNames.In(name)) {
			delete(t.inputs, name)
		}
	}
}

func (c *call) asLogin(passwordFields, usernameFields map[string]bool) (*login, bool) {
	find := func(tests ...func(name string) bool) string {
		for _, test := range tests {
			for _, s := range c.slots {
				if s.place != inPath && s.place != inHeader && s.value != "" && !s.bare && test(s.name) {
					return s.key()
				}
			}
		}
		return ""
	}
	l := &login{call: c, password: find(func(name string) bool { return passwordFields[name] }, passwordNames.In)}
	if c.method == http.MethodGet || l.password == "" {
		return nil, false
	}
	l.username = find(func(name string) bool { return usernameFields[name] }, func(name string) bool { return usernameNames.In(name) && !passwordNames.In(name) })
	return l, (len(c.sets) > 0 || c.givesToken()) && !c.managesAccounts()
}

var accountVerbs = words.NewSet("register signup change reset")

func (c *call) managesAccounts() bool {
	return slices.ContainsFunc(c.segments(), func(s slot) bool { return accountVerbs.In(s.value) })
}

// givesToken reports whether a later header, or a renewal, repeats a token from the response.
func (c *call) givesToken() bool {
	for _, later := range c.take.calls[c.index+1:] {
		for _, s := range later.slots {
			if token := authScheme().ReplaceAllString(s.value, ""); (s.place == inHeader || isRefreshToken(s)) && sensitive.HoldsToken(token) && c.mentions(token) {
				return true
			}
		}
	}
	return false
}

var cookieName = lazyRegexp(`^[\w.+-]{1,80}$`)

// asCookie explains a value that the page copied from a cookie, and adds the step that sets it.
func (p *plan) asCookie(s sample) (string, bool) {
	if len(s.value) < 8 {
		return "", false
	}
	for _, cookie := range s.track[0].cookies {
		copied := cookieName().MatchString(cookie.Name) && !s.track[0].take.holdsData(cookie.Name) && s.every(func(c *call, value string) bool {
			return slices.ContainsFunc(c.cookies, func(sent *http.Cookie) bool {
				plain, _ := url.PathUnescape(sent.Value)
				return sent.Name == cookie.Name && (sent.Value == value || plain == value)
			})
		})
		if !copied {
			continue
		}
		for producer := range p.producers(s, func(c *call) bool { return slices.Contains(c.sets, cookie.Name) }) {
			p.add(producer)
			return s.ref(template.Cookie, cookie.Name), true
		}
	}
	return "", false
}
