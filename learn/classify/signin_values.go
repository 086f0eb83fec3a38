package classify

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/sensitive"
)

var (
	usernameNames = lexicon.Named("signin/username")
)

// sentValuesOf returns the call's values, without flags and the names that belong to its protocol.
func sentValuesOf(c *decode.Call) (all []decode.SentValue) {
	for _, s := range c.Slots {
		if s.Place == decode.InPath || s.Place == decode.InHeader {
			continue
		}
		inner, _, isJSON := decode.JSONSlots(s.Value)
		switch {
		case isJSON:
		case c.Operation != "" && s.Name == "query":
			around := decode.Quoted().Split(s.Value, -1)
			for i, literal := range decode.Quoted().FindAllString(s.Value, -1) {
				name := append(decode.ArgumentName().FindStringSubmatch(around[i]), "", "")[1]
				inner = append(inner, decode.Slot{Name: name, Value: literal[1 : len(literal)-1]})
			}
		default:
			inner = []decode.Slot{s}
		}
		for _, v := range inner {
			isProtocol := v.Name == "grant_type" || v.Name == "jsonrpc" || v.Value == c.Operation || sensitive.IsProtocolName(v.Name)
			if !decode.IsFlagOrEmpty(v.Value) && !isProtocol && !sensitive.IsFlightMarker(v.Value) {
				all = append(all, decode.SentValue{Call: c, SlotKey: s.Key(), Field: v.Name, Value: v.Value})
			}
		}
	}
	return all
}

// controlOf returns the form field of that name in the latest page before the call that has one, or nil.
func controlOf(c *decode.Call, name string) *goquery.Selection {
	if c.Has(decode.ActionHeader) {
		name = decode.ActionFieldPrefix().ReplaceAllString(name, "")
	}
	for _, earlier := range slices.Backward(c.Example.Recent(c)) {
		if earlier.Controls()[name] != nil {
			return earlier.Controls()[name]
		}
	}
	return nil
}

// wasTypedIntoForm reports whether a slot has the name of a text field, and not the text that the page put there.
func wasTypedIntoForm(c *decode.Call, s decode.Slot) bool {
	if s.Value == "" || s.Place == decode.InPath || s.Place == decode.InHeader {
		return false
	}
	field := controlOf(c, s.Name)
	return field != nil && !field.Is(decode.ChoiceField) && field.AttrOr("value", field.Text()) != s.Value
}

func typedInBrowser(v decode.SentValue) (trace.Typed, bool) {
	at := slices.IndexFunc(v.Call.Example.Typed, func(typed trace.Typed) bool { return typed.Value == v.Value })
	if at < 0 {
		return trace.Typed{}, false
	}
	return v.Call.Example.Typed[at], true
}

func wasTyped(v decode.SentValue) bool {
	_, typed := typedInBrowser(v)
	return typed || wasTypedIntoForm(v.Call, decode.Slot{Place: decode.InField, Name: v.Field, Value: v.Value})
}

// InPasswordField goes by the page's own form, or by what the browser saw.
func InPasswordField(v decode.SentValue) bool {
	if field := controlOf(v.Call, v.Field); field != nil {
		return field.Is(decode.PasswordField)
	}
	typed, _ := typedInBrowser(v)
	return typed.Password
}

func isPassword(v decode.SentValue) bool {
	return InPasswordField(v) || sensitive.MayBeSignInPassword(v.Field)
}

func isCalledNew(v decode.SentValue) bool { return slices.Contains(words.Of(v.Field), "new") }

// isRepeated reports whether the site shows the value afterwards, as it does a name and never a password.
func isRepeated(v decode.SentValue) bool {
	return len(v.Value) >= decode.MinUsername &&
		slices.ContainsFunc(append([]*decode.Call{v.Call}, v.Call.Example.Following(v.Call)...), func(c *decode.Call) bool {
			return locate.Mentions(c, v.Value) && strings.Contains(decode.AsPhrase(c.Doc.Readable()), decode.AsPhrase(v.Value))
		})
}

// sendsPassword goes by a name only outside a GET, where "pass" may be a mountain's.
func sendsPassword(c *decode.Call) bool {
	if c.Method == http.MethodGet {
		return len(c.Sets) > 0 && slices.ContainsFunc(sentValuesOf(c), InPasswordField)
	}
	return slices.ContainsFunc(sentValuesOf(c), isPassword)
}

// sendsInput leaves out an address, since a sign-in is told which page to return to.
func sendsInput(c *decode.Call) bool {
	for _, input := range c.Example.Inputs {
		if slices.ContainsFunc(c.Slots, func(s decode.Slot) bool {
			return strings.EqualFold(s.Value, input) ||
				s.Place != decode.InHeader && !isAddress(c, s.Value) && len(input) > decode.ShortInput && words.Holds(s.Value, input)
		}) {
			return true
		}
	}
	return false
}

func isAddress(c *decode.Call, value string) bool {
	return strings.HasPrefix(value, "/") || strings.HasPrefix(value, c.Origin)
}

// ownValuesOf returns what the user, and not the site, gave a call: the values that were typed or have no source.
func ownValuesOf(c *decode.Call) []decode.SentValue {
	return slices.DeleteFunc(sentValuesOf(c), func(v decode.SentValue) bool { return !isPassword(v) && !wasTyped(v) && hasSource(v) })
}

func hasSource(v decode.SentValue) bool {
	c := v.Call
	_, at := decode.ReadTime(v.Value)
	if controlOf(c, v.Field) != nil || isAddress(c, v.Value) || !at.IsZero() || decode.UUIDPattern().MatchString(v.Value) {
		return true
	}
	// A browser shows all that was typed, so anything else came from the page.
	if len(c.Example.Typed) > 0 || slices.ContainsFunc(c.Cookies, func(held *http.Cookie) bool { return held.Value == v.Value }) {
		return true
	}
	return slices.ContainsFunc(c.Example.Recent(c), func(earlier *decode.Call) bool {
		isWhole := sensitive.HoldsToken(v.Value) || strings.Contains(decode.AsPhrase(earlier.Doc.Text()), decode.AsPhrase(v.Value))
		return locate.Mentions(earlier, v.Value) && isWhole
	})
}

// newLogin gives each of a sign-in's values its role. All are secrets, whichever role they get.
func newLogin(c *decode.Call, hasPasswordField bool) *decode.SignIn {
	l := &decode.SignIn{Call: c, HasPasswordField: hasPasswordField}
	values := ownValuesOf(c)
	password := highest(values, passwordScore)
	l.Credentials = []decode.Credential{{SentValue: password, Name: "password"}}
	values = slices.DeleteFunc(values, func(v decode.SentValue) bool { return v == password })

	// A page may show the name, as a hint or because it was the last one used.
	named := slices.DeleteFunc(sentValuesOf(c), func(v decode.SentValue) bool {
		field := controlOf(c, v.Field)
		return v == password || slices.Contains(values, v) || field != nil && field.Is(decode.ChoiceField) ||
			field == nil && !usernameNames.In(v.Field)
	})
	candidates := slices.Concat(values, named)
	if earlier := previousSubmission(c.Example, c); earlier != nil && sendsLoneValue(earlier) && !sendsPassword(earlier) {
		name := ownValuesOf(earlier)[0]
		if !slices.ContainsFunc(candidates, func(v decode.SentValue) bool { return v.Value != name.Value }) {
			l.Earlier, l.Credentials = []*decode.Call{earlier}, append(l.Credentials, decode.Credential{SentValue: name, Name: "username"})
		}
	}
	if len(candidates) == 0 {
		return l
	}
	// If two values are equally likely to be the username, take the one that comes just before the password.
	order := sentValuesOf(c)
	username := highest(candidates, func(v decode.SentValue) int {
		score := 2 * usernameScore(v)
		if slices.Index(order, v) < slices.Index(order, password) {
			score++
		}
		return score
	})
	l.Credentials = append(l.Credentials, decode.Credential{SentValue: username, Name: "username"})
	for _, v := range values {
		if v != username {
			addSecret(l, v)
		}
	}
	return l
}

// addSecret names a value that is neither the username nor the password after its field.
func addSecret(l *decode.SignIn, v decode.SentValue) {
	name := decode.Identifier(v.Field, "secret")
	for slices.Contains([]string{"username", "basic", "cookie"}, name) || slices.ContainsFunc(l.Credentials, func(c decode.Credential) bool { return c.Name == name }) {
		name += "_2"
	}
	l.Credentials = append(l.Credentials, decode.Credential{SentValue: v, Name: name})
}

// addPage goes on to a page that asks for one more secret, such as a PIN.
func addPage(l *decode.SignIn, next *decode.Call) {
	l.Earlier, l.Call = l.Calls(), next
	addSecret(l, ownValuesOf(next)[0])
}

// highest returns the last of the values with the highest score.
func highest(values []decode.SentValue, score func(decode.SentValue) int) decode.SentValue {
	backward := slices.Clone(values)
	slices.Reverse(backward)
	return slices.MaxFunc(backward, func(a, b decode.SentValue) int { return cmp.Compare(score(a), score(b)) })
}

func points(holds bool, worth int) int {
	if holds {
		return worth
	}
	return 0
}

func passwordScore(v decode.SentValue) int {
	has := func(test func(rune) bool) int { return points(strings.ContainsFunc(v.Value, test), 1) }
	isSymbol := func(r rune) bool { return !words.IsPart(r) && r != '.' && r != '_' }
	kinds := has(unicode.IsLower) + has(unicode.IsUpper) + has(unicode.IsDigit) + has(isSymbol)
	return points(
		InPasswordField(v),
		1000,
	) + points(
		sensitive.MayBeSignInPassword(v.Field),
		100,
	) + points(
		sensitive.IsSecretName(v.Field),
		20,
	) -
		2*usernameScore(
			v,
		) + points(
		kinds >= 3,
		1,
	)
}

var mailAddress = lazyregexp.New(`^[^@\s]+@[^@\s]+\.\pL{2,}$`)

func usernameScore(v decode.SentValue) int {
	field := controlOf(v.Call, v.Field)
	return points(field != nil && field.Is("[autocomplete*=username], [type=email]"), 16) + points(mailAddress().MatchString(v.Value), 8) +
		points(usernameNames.In(v.Field), 4) + points(isRepeated(v), 1)
}
