package plan

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/text/currency"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/template"
)

var consentNames = lexicon.Named("notices/consent")

// sendChoiceCookies makes the goal's step carry the choices that no step of the plan sets: those that a script wrote
// straight into a cookie, and those that the browser had kept from before. Without them the site would give its default.
func (t *task) sendChoiceCookies(p *plan, goal decode.Series) error {
	var names []string
	for _, c := range goal {
		for _, cookie := range c.Cookies {
			if !p.steps.set(cookie.Name, c, goal[0]) && t.holdsChoice(p, c, cookie) {
				names = append(names, cookie.Name)
			}
		}
	}
	for _, name := range words.SortedSet(names) {
		value, err := cookieTemplate(goal, name)
		if err != nil {
			return err
		}
		// The earlier steps saw the choice too, and may list other rows for it.
		for c, step := range p.steps {
			if cookieValue(c, name) == cookieValue(goal[0], name) {
				step.Headers = append(step.Headers, skill.Pair{Name: name, Value: value, Cookie: true})
			}
		}
		sample := decode.Sample{Slot: decode.Slot{Place: decode.InHeader, Name: name}, Series: goal, Names: []string{name}}
		p.reasons.value(sample, value, []string{"it is a cookie that holds a choice, and no step sets it"})
	}
	return nil
}

// set reports whether a step gives the cookie its value. The steps are those of the first recording, whose goal is model.
func (steps stepsByCall) set(name string, goal, model *decode.Call) bool {
	sent := &http.Cookie{Name: name, Value: cookieValue(model, name)}
	return cookieValue(goal, name) != "" && slices.ContainsFunc(steps.calls(), func(c *decode.Call) bool {
		return c.Index < model.Index && gave(c, sent)
	})
}

// gave reports whether a response set the cookie. A script may have changed a default that an earlier page set.
func gave(c *decode.Call, cookie *http.Cookie) bool {
	setsAnother := slices.ContainsFunc(cookies.SetBy(c.Doc.Header), func(set *http.Cookie) bool {
		return set.Name == cookie.Name && set.Value != cookie.Value
	})
	return slices.Contains(c.Sets, cookie.Name) && !setsAnother
}

// holdsChoice reports whether one of a goal's cookies holds something that the user picked.
func (t *task) holdsChoice(p *plan, goal *decode.Call, cookie *http.Cookie) bool {
	value, err := url.QueryUnescape(cookie.Value)
	isSent := slices.ContainsFunc(goal.Slots, func(s decode.Slot) bool { return strings.EqualFold(s.Value, value) })
	if err != nil || isSent || !isReadable(cookie) || isBookkeeping(cookie.Name) || appearances.In(value) {
		return false
	}
	for _, c := range slices.Backward(goal.Example.Calls[:goal.Index]) {
		if gave(c, cookie) {
			// The request is no step, so some recording lacks it. A consent is asked only once, and picks no answer.
			made := choice{Call: c, series: decode.Series{c}, goal: goal, plan: p, task: t}
			isPick := c.Effect.Cause == decode.ByControl && made.givesNoContent() || made.namesSetting()
			return isPick && made.setsPreference() && !made.isAboutLogin() && !consentNames.Within(cookie.Name+" "+c.Address().Path)
		}
	}
	wasThere := cookieValue(goal.Example.Calls[0], cookie.Name) == cookie.Value
	return wasPicked(goal, cookie.Name, value, wasThere)
}

// wasPicked tells the user's choice from what a script notes by itself, such as the time zone.
func wasPicked(goal *decode.Call, name, value string, wasThere bool) bool {
	t := goal.Example
	if decode.IsFlagOrEmpty(value) {
		return false
	}
	isInput := slices.ContainsFunc(t.InputNames(), func(input string) bool {
		return strings.EqualFold(t.Inputs[input], value) && !slices.Contains(decode.Series{goal}.Carried(), input)
	})
	isOffered := slices.ContainsFunc(t.Recent(goal), func(page *decode.Call) bool { return decode.OfferedValues(page.Doc)[value] })
	isNamed := words.Holds(t.Teaching.Intent, value)
	_, err := currency.ParseISO(value)
	switch {
	case isInput, err == nil && (value == strings.ToUpper(value) || settingNames.In(name)):
		return true
	case settingNames.In(name):
		// A store or a branch that a script sets during the task was picked, even from a menu that the script drew.
		return isOffered || isNamed || !wasThere && !notedByScripts.In(name)
	default:
		// A script also notes sizes and counts, and the last thing that was searched for.
		return isOffered && (isNamed || !wasThere && !decode.IsID(value))
	}
}

// notedByScripts are the settings that a script copies from the browser, or keeps for itself.
var notedByScripts = words.NewSet("timezone tz lang language locale consent cookies preferences preference prefs")

// cookieTemplate returns what to send in a cookie: the one value that all the recordings had, or the input that it follows.
func cookieTemplate(goal decode.Series, name string) (string, error) {
	t := goal[0].Example
	values := make([]string, len(goal))
	for i, c := range goal {
		values[i] = cookieValue(c, name)
	}
	if httpguts.ValidHeaderFieldName(name) && !t.HoldsData(name) {
		for _, input := range t.InputNames() {
			for _, filters := range [][]string{{"percent"}, {"lower", "percent"}, {"upper", "percent"}} {
				ref := template.Ref{Scope: template.Input, Name: input, Filters: filters}
				if !slices.ContainsFunc(goal, func(c *decode.Call) bool {
					spelt, _ := ref.Apply(c.Example.Inputs[input]) // These filters accept any text.
					return spelt != cookieValue(c, name)
				}) {
					return ref.String(), nil
				}
			}
		}
		if decode.AllEqual(values) && !t.Private.IsIn(values[0]) {
			return template.Literal(values[0]), nil
		}
	}
	return "", refusal.New(refusal.CodeUnsupported, "the cookie %s holds a choice that is not made in every recording, or that "+
		"no input explains: record the task again, and make the same choices each time", cookieLabel(t, name))
}
