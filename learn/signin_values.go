package learn

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

var (
	usernameNames = lexicon.Named("signin/username")
)

// A sentValue is a value in a query or a body. It may lie inside JSON or GraphQL that fills a slot.
type sentValue struct {
	call         *call
	slotKey      string
	field, value string
}

// sentValues returns the call's values, without flags and the names that belong to its protocol.
func (c *call) sentValues() (all []sentValue) {
	for _, s := range c.slots {
		if s.place == inPath || s.place == inHeader {
			continue
		}
		inner, _, isJSON := jsonSlots(s.value)
		switch {
		case isJSON:
		case c.operation != "" && s.name == "query":
			around := quoted().Split(s.value, -1)
			for i, literal := range quoted().FindAllString(s.value, -1) {
				name := append(argumentName().FindStringSubmatch(around[i]), "", "")[1]
				inner = append(inner, slot{name: name, value: literal[1 : len(literal)-1]})
			}
		default:
			inner = []slot{s}
		}
		for _, v := range inner {
			isProtocol := v.name == "grant_type" || v.name == "jsonrpc" || v.value == c.operation || sensitive.IsProtocolName(v.name)
			if !isFlagOrEmpty(v.value) && !isProtocol {
				all = append(all, sentValue{call: c, slotKey: s.key(), field: v.name, value: v.value})
			}
		}
	}
	return all
}

// control returns the form field of that name in the latest page before the call that has one, or nil.
func (c *call) control(name string) *goquery.Selection {
	for _, earlier := range slices.Backward(c.take.recent(c)) {
		if earlier.controls()[name] != nil {
			return earlier.controls()[name]
		}
	}
	return nil
}

// controlsOf indexes a page's form fields by name.
func controlsOf(c *call) map[string]*goquery.Selection {
	if c.doc.Format() != skill.HTML {
		return nil
	}
	byName := map[string]*goquery.Selection{}
	for _, field := range c.doc.HTML().Find("input[name], textarea[name], select[name], button[name]").EachIter() {
		if name := field.AttrOr("name", ""); byName[name] == nil || field.Is(passwordField) {
			byName[name] = field
		}
	}
	return byName
}

const (
	passwordField = "input[type=password], input[autocomplete*=password]"
	choiceField   = "select, button, [type=hidden], [type=submit], [type=checkbox], [type=radio], [type=image]"
)

// wasTypedIntoForm reports whether a slot has the name of a text field, and not the text that the page put there.
func (c *call) wasTypedIntoForm(s slot) bool {
	if s.value == "" || s.place == inPath || s.place == inHeader {
		return false
	}
	field := c.control(s.name)
	return field != nil && !field.Is(choiceField) && field.AttrOr("value", field.Text()) != s.value
}

func (v sentValue) typedInBrowser() (Typed, bool) {
	at := slices.IndexFunc(v.call.take.typed, func(typed Typed) bool { return typed.Value == v.value })
	if at < 0 {
		return Typed{}, false
	}
	return v.call.take.typed[at], true
}

func (v sentValue) wasTyped() bool {
	_, typed := v.typedInBrowser()
	return typed || v.call.wasTypedIntoForm(slot{place: inField, name: v.field, value: v.value})
}

// inPasswordField goes by the page's own form, or by what the browser saw.
func (v sentValue) inPasswordField() bool {
	if field := v.call.control(v.field); field != nil {
		return field.Is(passwordField)
	}
	typed, _ := v.typedInBrowser()
	return typed.Password
}

func (v sentValue) isPassword() bool {
	return v.inPasswordField() || sensitive.MayBeSignInPassword(v.field)
}

func (v sentValue) isCalledNew() bool { return slices.Contains(words.Of(v.field), "new") }

// isRepeated reports whether the site shows the value afterwards, as it does a name and never a password.
func (v sentValue) isRepeated() bool {
	return len(v.value) >= minUsername && slices.ContainsFunc(append([]*call{v.call}, v.call.take.following(v.call)...), func(c *call) bool {
		return c.mentions(v.value) && strings.Contains(asPhrase(c.doc.Readable()), asPhrase(v.value))
	})
}

// sendsPassword goes by a name only outside a GET, where "pass" may be a mountain's.
func (c *call) sendsPassword() bool {
	if c.method == http.MethodGet {
		return len(c.sets) > 0 && slices.ContainsFunc(c.sentValues(), sentValue.inPasswordField)
	}
	return slices.ContainsFunc(c.sentValues(), sentValue.isPassword)
}

// sendsInput leaves out an address, since a sign-in is told which page to return to.
func (c *call) sendsInput() bool {
	for _, input := range c.take.inputs {
		if slices.ContainsFunc(c.slots, func(s slot) bool {
			return strings.EqualFold(s.value, input) || s.place != inHeader && !c.isAddress(s.value) && len(input) > shortInput && words.Holds(s.value, input)
		}) {
			return true
		}
	}
	return false
}

func (c *call) isAddress(value string) bool {
	return strings.HasPrefix(value, "/") || strings.HasPrefix(value, c.origin)
}

// ownValues returns what the user, and not the site, gave a call: the values that were typed or have no source.
func (c *call) ownValues() []sentValue {
	return slices.DeleteFunc(c.sentValues(), func(v sentValue) bool { return !v.isPassword() && !v.wasTyped() && v.hasSource() })
}

func (v sentValue) hasSource() bool {
	c := v.call
	_, at := readTime(v.value)
	if c.control(v.field) != nil || c.isAddress(v.value) || !at.IsZero() || uuidPattern().MatchString(v.value) {
		return true
	}
	// A browser shows all that was typed, so anything else came from the page.
	if len(c.take.typed) > 0 || slices.ContainsFunc(c.cookies, func(held *http.Cookie) bool { return held.Value == v.value }) {
		return true
	}
	return slices.ContainsFunc(c.take.recent(c), func(earlier *call) bool {
		isWhole := sensitive.HoldsToken(v.value) || strings.Contains(asPhrase(earlier.doc.Text()), asPhrase(v.value))
		return earlier.mentions(v.value) && isWhole
	})
}

// newLogin gives each of a sign-in's values its role. All are secrets, whichever role they get.
func newLogin(c *call, hasPasswordField bool) *login {
	l := &login{call: c, hasPasswordField: hasPasswordField}
	values := c.ownValues()
	password := highest(values, sentValue.passwordScore)
	l.credentials = []credential{{password, "password"}}
	values = slices.DeleteFunc(values, func(v sentValue) bool { return v == password })

	// A page may show the name, as a hint or because it was the last one used.
	named := slices.DeleteFunc(c.sentValues(), func(v sentValue) bool {
		field := c.control(v.field)
		return v == password || slices.Contains(values, v) || field != nil && field.Is(choiceField) ||
			field == nil && !usernameNames.In(v.field)
	})
	candidates := slices.Concat(values, named)
	if earlier := c.take.previousSubmission(c); earlier != nil && earlier.sendsLoneValue() && !earlier.sendsPassword() {
		name := earlier.ownValues()[0]
		if !slices.ContainsFunc(candidates, func(v sentValue) bool { return v.value != name.value }) {
			l.earlier, l.credentials = []*call{earlier}, append(l.credentials, credential{name, "username"})
		}
	}
	if len(candidates) == 0 {
		return l
	}
	// Of equals, the name is the one nearest before the password.
	order := c.sentValues()
	username := highest(candidates, func(v sentValue) int {
		score := 2 * v.usernameScore()
		if slices.Index(order, v) < slices.Index(order, password) {
			score++
		}
		return score
	})
	l.credentials = append(l.credentials, credential{username, "username"})
	for _, v := range values {
		if v != username {
			l.addSecret(v)
		}
	}
	return l
}

// addSecret names a value that is neither the username nor the password after its field.
func (l *login) addSecret(v sentValue) {
	name := identifier(v.field, "secret")
	for slices.Contains([]string{"username", "basic", "cookie"}, name) || slices.ContainsFunc(l.credentials, func(c credential) bool { return c.name == name }) {
		name += "_2"
	}
	l.credentials = append(l.credentials, credential{v, name})
}

// addPage goes on to a page that asks for one more secret, such as a PIN.
func (l *login) addPage(next *call) {
	l.earlier, l.call = l.calls(), next
	l.addSecret(next.ownValues()[0])
}

// asPassword keeps a password out of the skill, also where it signs nothing in.
func asPassword(_ situation, s sample) (explanation, bool) {
	v := sentValue{call: s.track[0], field: s.name, value: s.value}
	isPassword := v.inPasswordField() || sensitive.MayBeSignInPassword(s.name) && s.track[0].method != http.MethodGet
	if s.place == inPath || isFlagOrEmpty(s.value) || !isPassword {
		return explanation{}, false
	}
	return because("it is a password", s.ref(template.Vault, identifier(s.name, "secret"))).withoutSource(), true
}

// highest returns the last of the values with the highest score.
func highest(values []sentValue, score func(sentValue) int) sentValue {
	backward := slices.Clone(values)
	slices.Reverse(backward)
	return slices.MaxFunc(backward, func(a, b sentValue) int { return cmp.Compare(score(a), score(b)) })
}

func points(holds bool, worth int) int {
	if holds {
		return worth
	}
	return 0
}

func (v sentValue) passwordScore() int {
	has := func(test func(rune) bool) int { return points(strings.ContainsFunc(v.value, test), 1) }
	isSymbol := func(r rune) bool { return !words.IsPart(r) && r != '.' && r != '_' }
	kinds := has(unicode.IsLower) + has(unicode.IsUpper) + has(unicode.IsDigit) + has(isSymbol)
	return points(v.inPasswordField(), 1000) + points(sensitive.MayBeSignInPassword(v.field), 100) + points(sensitive.IsSecretName(v.field), 20) -
		2*v.usernameScore() + points(kinds >= 3, 1)
}

var mailAddress = lazyregexp.New(`^[^@\s]+@[^@\s]+\.\pL{2,}$`)

func (v sentValue) usernameScore() int {
	field := v.call.control(v.field)
	return points(field != nil && field.Is("[autocomplete*=username], [type=email]"), 16) + points(mailAddress().MatchString(v.value), 8) +
		points(usernameNames.In(v.field), 4) + points(v.isRepeated(), 1)
}

// credentialName returns the vault's name for a sample, if it is one of the sign-in's values.
func (s sample) credentialName() (string, bool) {
	l := s.track[0].take.login
	if l == nil {
		return "", false
	}
	at := slices.IndexFunc(l.credentials, func(c credential) bool {
		return c.call == s.track[0] && c.value == s.value && (c.slotKey == s.key() || c.field == s.name)
	})
	if at < 0 {
		return "", false
	}
	return l.credentials[at].name, true
}

// recordedSecrets returns the sign-in's values that the vault needs and the user would not think to save. A known
// password is the user's to save. Where the roles are a guess, the values may be nothing that the user ever saw.
func (t track) recordedSecrets(s *skill.Skill) (secrets []skill.RecordedSecret) {
	l := t[0].take.login
	if l == nil {
		return nil
	}
	for _, c := range l.credentials {
		isLogin := c.name == "username" || c.name == "password"
		isSent := slices.ContainsFunc(s.SignIn, func(step skill.Step) bool { return slices.Contains(step.Uses(template.Vault), c.name) })
		if isSent && (!isLogin || !l.hasPasswordField) {
			secrets = append(secrets, skill.RecordedSecret{Origin: c.call.origin, Name: c.name, Value: c.value})
		}
	}
	return secrets
}
