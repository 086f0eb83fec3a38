package learn

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

// A login is a request that exchanged values of the user's for a session, whatever its fields are called.
type login struct {
	call *call
	// earlier are the requests before it that sent credentials too, on a site that asks on several pages.
	earlier     []*call
	credentials []credential
	// hasPasswordField is set if a field is known to be for a password. Otherwise the roles are a guess.
	hasPasswordField bool
}

// A credential is one value of a sign-in, and its name in the vault.
type credential struct {
	sentValue
	name string
}

func (l *login) hasPassword() bool {
	return slices.ContainsFunc(l.credentials, func(c credential) bool { return c.name == "password" })
}

// calls returns the requests that sent credentials, in order.
func (l *login) calls() []*call { return append(slices.Clone(l.earlier), l.call) }

const (
	// maxCredentials is the most values that a sign-in asks for. A request with more sends something else.
	maxCredentials = 8
	// maxAttempts is how often a recording may call the route that signs in. A page's trackers call theirs more.
	maxAttempts = 3
	// maxExamined bounds the requests that are looked at closely, which keeps learning linear.
	maxExamined = 100
)

// findLogin looks for the request that signed in, and takes its values out of the task.
func (t *take) findLogin() {
	if t.login = t.loginWithPassword(); t.login == nil {
		t.login = t.loginByEffect()
	}
	if t.login == nil {
		return
	}
	for _, credential := range t.login.credentials {
		if credential.name == "username" {
			t.usernames = append(t.usernames, credential.value)
		} else {
			t.secrets = append(t.secrets, credential.value)
		}
	}
	// What was typed to sign in belongs to the vault, not to the task.
	for name, value := range t.inputs {
		isUsername := slices.ContainsFunc(t.login.credentials, func(c credential) bool {
			return c.value == value && (usernameNames.In(name) || strings.EqualFold(name, c.field))
		})
		if slices.Contains(t.secrets, value) || isUsername {
			delete(t.inputs, name)
		}
	}
}

// loginWithPassword returns the first route that took a known password and gave a session for it.
// Of several tries there, the last is the one that worked.
func (t *take) loginWithPassword() *login {
	var found, upgraded *call
	for _, c := range t.calls {
		if !c.sendsPassword() || c.managesAccounts() {
			continue
		}
		switch givesSession := len(c.sets) > 0 || c.givesToken(true); {
		case givesSession && (found == nil || found.routeKey(nil) == c.routeKey(nil)):
			found = c
		case !givesSession && upgraded == nil && c.index < len(t.calls)-1 && !c.sendsInput() && c.continuesVisit():
			// Some sites sign in the session that they gave the guest, and set no new cookie.
			upgraded = c
		}
	}
	if found = cmp.Or(found, upgraded); found == nil {
		return nil
	}
	l := newLogin(found, true)
	if next := found.take.nextSubmission(found); next != nil && next.sendsPassword() && len(next.ownValues()) == 1 && !next.managesAccounts() {
		l.addPage(next)
	}
	return l
}

// continuesVisit reports whether the call carries a cookie that the site set earlier in the recording.
func (c *call) continuesVisit() bool {
	return slices.ContainsFunc(c.cookies, func(sent *http.Cookie) bool {
		return slices.ContainsFunc(c.take.recent(c), func(earlier *call) bool { return slices.Contains(earlier.sets, sent.Name) })
	})
}

// loginByEffect returns a request that sent only unexplained values and got a session for them.
// Of several it takes the first that sent more than one, as a name and a password are.
func (t *take) loginByEffect() *login {
	attempts := map[string]int{}
	for _, c := range t.calls {
		attempts[c.routeKey(nil)]++
	}
	var best *login
	examined := 0
	for _, c := range t.calls {
		if !c.submits() || attempts[c.routeKey(nil)] > maxAttempts || c.managesAccounts() || c.sendsInput() {
			continue
		}
		if examined++; examined > maxExamined {
			break
		}
		values := c.ownValues()
		if len(values) == 0 || len(values) > maxCredentials || !c.startsSession() && !c.givesToken(len(values) > 1) {
			continue
		}
		if slices.ContainsFunc(c.slots, isRefreshToken) || c.namesChange() {
			continue
		}
		// A lone value may be the name, with the password on the next page.
		if next := c.take.nextSubmission(c); len(values) == 1 && next != nil && next.sendsLoneValue() {
			c = next
		}
		l := newLogin(c, false)
		if !l.isPlausible() {
			continue
		}
		if len(l.credentials) > 1 {
			return l
		}
		if best == nil {
			best = l
		}
	}
	return best
}

// isPlausible tests a sign-in whose roles are a guess. A run puts the user's real password in that role and asks
// for no confirmation, so the value must behave as a password does.
func (l *login) isPlausible() bool {
	password := l.credentials[0].sentValue
	if password.isRepeated() || mailAddress().MatchString(password.value) || dateText().MatchString(password.value) {
		return false
	}
	if l.call.givesToken(false) {
		return true
	}
	// A short word, or a lone one, could be any choice.
	const shortestPIN, shortestWord = 4, 6
	isWord := !strings.ContainsFunc(password.value, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' })
	return !isWord && len(password.value) >= shortestPIN || len(l.credentials) > 1 && len(password.value) >= shortestWord
}

// namesChange reports whether a call says that it does more than sign in. Putting a thing in a basket also
// gets a cookie for an unexplained value, and a sign-in is sent with no confirmation.
func (c *call) namesChange() bool {
	own := c.ownValues()
	step := c.step(func(s slot) (skill.Pair, bool) {
		pair := skill.Pair{Name: template.Literal(s.name), Value: s.literal(s.value)}
		if slices.ContainsFunc(own, func(v sentValue) bool { return v.slotKey == s.key() && v.value == s.value }) {
			pair.Value = sample{slot: s}.ref(template.Vault, "password")
		} else if s.value != "" && strings.Trim(s.value, "0123456789") == "" {
			// A number says nothing of what the call does.
			pair.Value = "0"
		}
		return pair, true
	})
	if len(step.Uses(template.Vault)) == 0 {
		// The values lie inside a document, which is judged as it stands.
		step.Query = append(step.Query, skill.Pair{Name: "password", Value: sample{}.ref(template.Vault, "password")})
	}
	return effects.MayWrite((&skill.Skill{SignIn: []skill.Step{step}}))
}

func (c *call) submits() bool { return c.method == http.MethodPost || c.method == http.MethodPut }

func (c *call) sendsLoneValue() bool {
	return !c.sendsInput() && !c.namesChange() && len(c.ownValues()) == 1
}

// pageApart is the most calls that lie between the two pages of a sign-in.
const pageApart = 6

// nextSubmission is never the last call, since a sign-in comes before the task.
func (t *take) nextSubmission(c *call) *call {
	later := t.calls[c.index+1:]
	for _, next := range later[:max(0, min(len(later)-1, pageApart))] {
		if next.submits() {
			return next
		}
	}
	return nil
}

func (t *take) previousSubmission(c *call) *call {
	for _, earlier := range slices.Backward(t.calls[max(0, c.index-pageApart):c.index]) {
		if earlier.submits() {
			return earlier
		}
	}
	return nil
}

var accountRoutes = lexicon.Named("signin/accounts")

// managesAccounts recognises a request that makes an account or changes a password, which gives a session too.
func (c *call) managesAccounts() bool {
	passwords := slices.DeleteFunc(c.sentValues(), func(v sentValue) bool { return !v.isPassword() })
	isNew := slices.ContainsFunc(passwords, func(v sentValue) bool {
		field := c.control(v.field)
		return field != nil && field.AttrOr("autocomplete", "") == "new-password" && c.isSignedIn()
	})
	// Such a form asks for the new password twice, or for the old one and the new.
	repeats := len(passwords) > 1 && (len(passwords) > 2 || passwords[0].value == passwords[1].value || c.isSignedIn())
	route := cmp.Or(c.operation, path.Base(strings.TrimSuffix(c.address().Path, "/")))
	// Sign-ins are called after the password or the users too, as in /signin/password, but only a guest makes one.
	namesAccount := accountRoutes.In(route) && !sessionNames.In(c.address().Path+" "+c.operation)
	return isNew || repeats || namesAccount && (!sensitive.MayBeSignInPassword(route) || c.isSignedIn() || slices.ContainsFunc(passwords, sentValue.isCalledNew))
}

var sessionNames = lexicon.Named("effects/sessions")

// isSignedIn reports whether a page before the call offered to sign out.
func (c *call) isSignedIn() bool {
	return slices.ContainsFunc(c.take.recent(c), func(earlier *call) bool { return offersSignOut(earlier.doc) })
}

func offersSignOut(doc *extract.Doc) bool {
	return strings.Contains(doc.MediaType(), "html") && signOutLink().Match(doc.Body)
}

// startsSession reports whether a later request carries a cookie that the call was given, and that could not be
// guessed. A cookie that repeats a choice, such as currency=EUR, is no session.
func (c *call) startsSession() bool {
	for _, later := range c.take.following(c) {
		for _, cookie := range later.cookies {
			isNew := !slices.ContainsFunc(c.cookies, func(held *http.Cookie) bool { return held.Value == cookie.Value })
			isOpaque := cookies.LooksRandom(cookie.Value) || sensitive.HoldsToken(cookie.Value)
			if isNew && isOpaque && slices.Contains(c.sets, cookie.Name) && !idleCookie().MatchString(cookie.Name) {
				return true
			}
		}
	}
	return false
}

// following returns the calls just after this one.
func (t *take) following(c *call) []*call {
	later := t.calls[c.index+1:]
	return later[:min(len(later), maxExamined)]
}

// givesToken reports whether a later header, or a renewal, repeats a token from the response. A token in a query
// or a body may as well be the id of a job or a draft, so it counts only where the caller has other evidence.
func (c *call) givesToken(anywhere bool) bool {
	tried := words.Set{}
	for _, later := range c.take.following(c) {
		for _, s := range later.slots {
			token := authScheme().ReplaceAllString(s.value, "")
			counts := s.place == inHeader || isRefreshToken(s) || anywhere && s.place != inPath && !idNames.In(s.name)
			if !counts || tried[token] || !sensitive.HoldsToken(token) {
				continue
			}
			tried[token] = true
			if c.mentions(token) && !slices.ContainsFunc(c.slots, func(sent slot) bool { return sent.value == s.value }) {
				return true
			}
		}
	}
	return false
}
