package classify

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

const (
	// maxCredentials is the most values that a sign-in asks for. A request with more sends something else.
	maxCredentials = 8
	// maxAttempts is how often a recording may call the route that signs in. A page's trackers call theirs more.
	maxAttempts = 3
)

// findLogin looks for the request that signed in, and takes its values out of the task.
func findLogin(t *decode.Example) {
	if t.Login = loginWithPassword(t); t.Login == nil {
		t.Login = loginByEffect(t)
	}
	if t.Login == nil {
		return
	}
	for _, credential := range t.Login.Credentials {
		if credential.Name == "username" {
			t.Usernames = append(t.Usernames, credential.Value)
		} else {
			t.Secrets = append(t.Secrets, credential.Value)
		}
	}
	// What was typed to sign in belongs to the vault, not to the task.
	for name, value := range t.Inputs {
		isUsername := slices.ContainsFunc(t.Login.Credentials, func(c decode.Credential) bool {
			return c.Value == value && (usernameNames.In(name) || strings.EqualFold(name, c.Field))
		})
		if slices.Contains(t.Secrets, value) || isUsername {
			delete(t.Inputs, name)
		}
	}
}

// loginWithPassword returns the first route that took a known password and gave a session for it.
// Of several tries there, the last is the one that worked.
func loginWithPassword(t *decode.Example) *decode.SignIn {
	var found, upgraded *decode.Call
	for _, c := range t.Calls {
		if !sendsPassword(c) || managesAccounts(c) {
			continue
		}
		switch givesSession := len(c.Sets) > 0 || givesToken(c, true); {
		case givesSession && (found == nil || found.RouteKey(nil) == c.RouteKey(nil)):
			found = c
		case !givesSession && upgraded == nil && c.Index < len(t.Calls)-1 && !sendsInput(c) && continuesSession(c):
			// Some sites sign in the session that they gave the guest, and set no new cookie.
			upgraded = c
		}
	}
	if found = cmp.Or(found, upgraded); found == nil {
		return nil
	}
	l := newLogin(found, true)
	if next := nextSubmission(
		found.Example,
		found,
	); next != nil && sendsPassword(next) && len(ownValuesOf(next)) == 1 &&
		!managesAccounts(next) {
		addPage(l, next)
	}
	return l
}

// continuesSession reports whether the call carries a cookie that the site set earlier in the recording.
func continuesSession(c *decode.Call) bool {
	return slices.ContainsFunc(c.Cookies, func(sent *http.Cookie) bool {
		return slices.ContainsFunc(c.Example.Recent(c), func(earlier *decode.Call) bool { return slices.Contains(earlier.Sets, sent.Name) })
	})
}

// loginByEffect returns a request that sent only unexplained values and got a session for them.
// Of several it takes the first that sent more than one, as a name and a password are.
func loginByEffect(t *decode.Example) *decode.SignIn {
	attempts := map[string]int{}
	for _, c := range t.Calls {
		attempts[c.RouteKey(nil)]++
	}
	var best *decode.SignIn
	examined := 0
	for _, c := range t.Calls {
		if !submits(c) || attempts[c.RouteKey(nil)] > maxAttempts || managesAccounts(c) || sendsInput(c) {
			continue
		}
		if examined++; examined > decode.MaxExamined {
			break
		}
		values := ownValuesOf(c)
		if len(values) == 0 || len(values) > maxCredentials || !startsSession(c) && !givesToken(c, len(values) > 1) {
			continue
		}
		if slices.ContainsFunc(c.Slots, IsRefreshToken) || namesChange(c) {
			continue
		}
		// A request with one value may send only the username, and leave the password to the next page.
		if next := nextSubmission(c.Example, c); len(values) == 1 && next != nil && sendsLoneValue(next) {
			c = next
		}
		l := newLogin(c, false)
		if !isPlausible(l) {
			continue
		}
		if len(l.Credentials) > 1 {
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
func isPlausible(l *decode.SignIn) bool {
	password := l.Credentials[0].SentValue
	if isRepeated(password) || mailAddress().MatchString(password.Value) || decode.DateText().MatchString(password.Value) {
		return false
	}
	if givesToken(l.Call, false) {
		return true
	}
	// A plain word could be a choice such as a language. It passes for a password only if it is long and comes with a
	// name.
	const shortestPIN, shortestWord = 4, 6
	isWord := !strings.ContainsFunc(password.Value, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' })
	return !isWord && len(password.Value) >= shortestPIN || len(l.Credentials) > 1 && len(password.Value) >= shortestWord
}

// namesChange reports whether a call says that it does more than sign in. Putting a thing in a basket also
// gets a cookie for an unexplained value, and a sign-in is sent with no confirmation.
func namesChange(c *decode.Call) bool {
	own := ownValuesOf(c)
	step := c.Step(func(s decode.Slot) (skill.Pair, bool) {
		pair := skill.Pair{Name: template.Literal(s.Name), Value: s.Literal(s.Value)}
		if slices.ContainsFunc(own, func(v decode.SentValue) bool { return v.SlotKey == s.Key() && v.Value == s.Value }) {
			pair.Value = decode.Sample{Slot: s}.Ref(template.Vault, "password")
		} else if s.Value != "" && strings.Trim(s.Value, "0123456789") == "" {
			// A number's value is no evidence of what the call does, so every number is judged as 0.
			pair.Value = "0"
		}
		return pair, true
	})
	if len(step.Uses(template.Vault)) == 0 {
		// The values lie inside a document, which is judged as it stands.
		step.Query = append(step.Query, skill.Pair{Name: "password", Value: decode.Sample{}.Ref(template.Vault, "password")})
	}
	return effects.MayWrite((&skill.Skill{SignIn: []skill.Step{step}}))
}

func submits(c *decode.Call) bool { return c.Method == http.MethodPost || c.Method == http.MethodPut }

func sendsLoneValue(c *decode.Call) bool {
	return !sendsInput(c) && !namesChange(c) && len(ownValuesOf(c)) == 1
}

// pageApart is the most calls that lie between the two pages of a sign-in.
const pageApart = 6

// nextSubmission is never the last call, since a sign-in comes before the task.
func nextSubmission(t *decode.Example, c *decode.Call) *decode.Call {
	later := t.Calls[c.Index+1:]
	for _, next := range later[:max(0, min(len(later)-1, pageApart))] {
		if submits(next) {
			return next
		}
	}
	return nil
}

func previousSubmission(t *decode.Example, c *decode.Call) *decode.Call {
	for _, earlier := range slices.Backward(t.Calls[max(0, c.Index-pageApart):c.Index]) {
		if submits(earlier) {
			return earlier
		}
	}
	return nil
}

var accountRoutes = lexicon.Named("signin/accounts")

// managesAccounts recognises a request that makes an account or changes a password, which gives a session too.
func managesAccounts(c *decode.Call) bool {
	passwords := slices.DeleteFunc(sentValuesOf(c), func(v decode.SentValue) bool { return !isPassword(v) })
	isNew := slices.ContainsFunc(passwords, func(v decode.SentValue) bool {
		field := controlOf(c, v.Field)
		return field != nil && field.AttrOr("autocomplete", "") == "new-password" && isSignedIn(c)
	})
	// Such a form asks for the new password twice, or for the old one and the new.
	repeats := len(passwords) > 1 && (len(passwords) > 2 || passwords[0].Value == passwords[1].Value || isSignedIn(c))
	route := cmp.Or(c.Operation, path.Base(strings.TrimSuffix(c.Address().Path, "/")))
	// Sign-ins are called after the password or the users too, as in /signin/password, but only a guest makes one.
	namesAccount := accountRoutes.In(route) && !sessionNames.In(c.Address().Path+" "+c.Operation)
	return isNew || repeats ||
		namesAccount && (!sensitive.MayBeSignInPassword(route) || isSignedIn(c) || slices.ContainsFunc(passwords, isCalledNew))
}

var sessionNames = lexicon.Named("effects/sessions")

// isSignedIn reports whether a page before the call offered to sign out.
func isSignedIn(c *decode.Call) bool {
	return slices.ContainsFunc(c.Example.Recent(c), func(earlier *decode.Call) bool { return offersSignOut(earlier.Doc) })
}

func offersSignOut(doc *extract.Doc) bool {
	return strings.Contains(doc.MediaType(), "html") && signOutLink().Match(doc.Body)
}

// startsSession reports whether a later request carries a cookie that the call was given, and that could not be
// guessed. A cookie that repeats a choice, such as currency=EUR, is no session.
func startsSession(c *decode.Call) bool {
	for _, later := range c.Example.Following(c) {
		for _, cookie := range later.Cookies {
			isNew := !slices.ContainsFunc(c.Cookies, func(held *http.Cookie) bool { return held.Value == cookie.Value })
			isOpaque := cookies.LooksRandom(cookie.Value) || sensitive.HoldsToken(cookie.Value)
			if isNew && isOpaque && slices.Contains(c.Sets, cookie.Name) && !IdleCookie().MatchString(cookie.Name) {
				return true
			}
		}
	}
	return false
}

// givesToken reports whether a later header, or a renewal, repeats a token from the response. A token in a query
// or a body may as well be the id of a job or a draft, so it counts only where the caller has other evidence.
func givesToken(c *decode.Call, anywhere bool) bool {
	tried := words.Set{}
	for _, later := range c.Example.Following(c) {
		for _, s := range later.Slots {
			token := decode.AuthScheme().ReplaceAllString(s.Value, "")
			counts := s.Place == decode.InHeader || IsRefreshToken(s) || anywhere && s.Place != decode.InPath && !decode.IDNames.In(s.Name)
			if !counts || tried[token] || !sensitive.HoldsToken(token) {
				continue
			}
			tried[token] = true
			if locate.Mentions(c, token) && !slices.ContainsFunc(c.Slots, func(sent decode.Slot) bool { return sent.Value == s.Value }) {
				return true
			}
		}
	}
	return false
}
