package plan

import (
	"net/http"
	"slices"

	"github.com/wayfare-market/wayfare/internal/cookies"
	"github.com/wayfare-market/wayfare/internal/words"
	"github.com/wayfare-market/wayfare/learn/answer"
	"github.com/wayfare-market/wayfare/learn/classify"
	"github.com/wayfare-market/wayfare/learn/decode"
	"github.com/wayfare-market/wayfare/learn/locate"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/effects"
	"github.com/wayfare-market/wayfare/skill/extract"
	"github.com/wayfare-market/wayfare/skill/lexicon"
	"github.com/wayfare-market/wayfare/skill/sensitive"
	"github.com/wayfare-market/wayfare/skill/template"
)

var (
	settingNames = lexicon.Named("tasks/settings")
	// appearances are the values of CSS's colour schemes, which scripts note by themselves and which change no data.
	appearances = words.NewSet("light dark auto system")
)

// A choice is a request that may have set something for the session, such as a currency, a branch or a consent.
// No later request takes a value from its response, and yet the site answers differently without it.
type choice struct {
	*decode.Call
	series decode.Series
	// goal is the request that the choice may affect: the task's write, or else its outcome.
	goal *decode.Call
	plan *plan
	task *task
}

// keepChoices adds the steps that made a choice before goal. Only a proof against the site could show that one of
// them makes no difference, so any evidence of a choice keeps it.
func (t *task) keepChoices(p *plan, goal decode.Series) error {
	var kept []decode.Series
	example := goal[0].Example
	for _, c := range example.Calls[max(0, goal[0].Index-decode.MaxExamined):goal[0].Index] {
		if p.steps[c] != nil || example.IsLaterHop(c.Index) || c.Opaque {
			continue
		}
		series := c.Before(goal)
		if series == nil || slices.ContainsFunc(series, func(other *decode.Call) bool { return !hasSamePath(c, other) }) {
			// A later recording, made in the same browser, may have begun with the choice already made.
			if series = (decode.Series{c}); len(series.Carried()) > 0 || !inheritedBy(c, goal) {
				continue
			}
		}
		if reason := (choice{Call: c, series: series, goal: goal[0], plan: p, task: t}).evidence(); reason != "" {
			p.add(series)
			p.reasons.step(series, reason)
			p.chosen[c] = true
			kept = append(kept, series)
		}
	}
	for _, series := range kept {
		if err := p.checkCodes(series); err != nil {
			return err
		}
	}
	return t.sendChoiceCookies(p, goal)
}

// hasSamePath is stricter than SameRoute, which takes /login for /currency since only one segment differs.
func hasSamePath(c, other *decode.Call) bool {
	named := slices.DeleteFunc(slices.Clone(c.Segments()), func(s decode.Slot) bool { return s.Value == "" })
	return len(named) > 1 || c.Example.Mask(c.Address().Path) == other.Example.Mask(other.Address().Path) ||
		len(c.Example.Inputs) > 0 && len(c.Given()) > 0 && slices.Equal(c.Sets, other.Sets)
}

// inheritedBy reports whether goal carries, in every recording, a cookie just as c set it.
func inheritedBy(c *decode.Call, goal decode.Series) bool {
	return slices.ContainsFunc(c.Given(), func(given *http.Cookie) bool {
		return !slices.ContainsFunc(goal, func(g *decode.Call) bool { return cookieValue(g, given.Name) != given.Value })
	})
}

func cookieValue(c *decode.Call, name string) string {
	if at := slices.IndexFunc(c.Cookies, func(sent *http.Cookie) bool { return sent.Name == name }); at >= 0 {
		return c.Cookies[at].Value
	}
	return ""
}

// evidence says why the request counts as a choice. It is empty if nothing shows that it is one.
func (c choice) evidence() string {
	if c.isAboutLogin() || !c.sharesSession() {
		return ""
	}
	switch {
	case c.setsPreference() && (c.Effect.Own != effects.Writes || c.namesSetting()):
		return "it set a cookie that holds a choice, and the task's request carries that cookie"
	case len(c.changedCookies()) > 0 && c.Effect.Cause == decode.ByControl && c.goalWasTurnedAway():
		return "the site turned the task's request away until it had been sent"
	case c.isRepeatedByPlan():
		return ""
	case c.namesSetting() && (c.Effect.Cause != decode.ByScript || c.givesNoContent()):
		return "it names a setting, which the site may keep in the session"
	case c.isGuestsSetting():
		return "a guest's page stored it with the site, which has nothing but the session to keep it in"
	case c.plan.Outcome.SignsIn(c.Call) || c.mayHaveWritten():
		return ""
	case c.givesUnusedInput():
		return "it is the only request that gives the site one of the inputs, which the session may keep"
	case c.Effect.Cause != decode.ByScript && c.givesNoContent(), c.Effect.Cause == decode.ByControl && c.Method != http.MethodGet:
		return "the user sent it, and nothing shows that the answer is the same without it"
	case c.givesNoContent() && len(c.Payload()) > 0 && len(c.changedCookies()) > 0:
		return "it answered only with a cookie, which the task's request carries"
	case (c.Effect.Cause == decode.ByControl || c.givesNoContent()) && c.changedTheAnswer():
		return "the same request gave another answer before it"
	}
	return ""
}

// isAboutLogin reports whether the request was an earlier try at signing in, or sends a password for another reason.
func (c choice) isAboutLogin() bool {
	l := c.Example.Login
	sendsPassword := slices.ContainsFunc(c.Payload(), func(s decode.Slot) bool {
		sent := decode.SentValue{Call: c.Call, Field: s.Name, Value: s.Value}
		return classify.InPasswordField(sent) || sensitive.MayBeSignInPassword(s.Name)
	})
	return sendsPassword || l != nil && c.Method == l.Call.Method && c.RouteKey(nil) == l.Call.RouteKey(nil) && c.Index <= l.Call.Index
}

// sharesSession reports whether the site could tell that the choice and the goal came from one visitor.
func (c choice) sharesSession() bool {
	sharesCookie := slices.ContainsFunc(c.goal.Cookies, func(sent *http.Cookie) bool {
		return slices.Contains(c.Sets, sent.Name) || cookieValue(c.Call, sent.Name) != ""
	})
	sharesToken := slices.ContainsFunc(c.goal.Slots, func(s decode.Slot) bool {
		return s.Place == decode.InHeader && sensitive.IsSecretName(s.Name) && c.Has(s.Name)
	})
	return sharesCookie || sharesToken || c.Effect.CookiesUnknown
}

// changedCookies returns the cookies to which the response gave a new value, and which the goal carries.
func (c choice) changedCookies() []*http.Cookie {
	return slices.DeleteFunc(c.Given(), func(given *http.Cookie) bool {
		isUnchanged := given.Value == cookieValue(c.Call, given.Name)
		return isUnchanged || cookieValue(c.goal, given.Name) == "" || isBookkeeping(given.Name)
	})
}

// isBookkeeping reports whether a cookie only counts visitors or guards forms.
func isBookkeeping(name string) bool {
	return classify.IdleCookie().MatchString(name) && !settingNames.In(name)
}

// isReadable reports whether a cookie's value could be a choice, as EUR could, and is no session's id or a time.
func isReadable(cookie *http.Cookie) bool {
	_, at := decode.ReadTime(cookie.Value)
	return at.IsZero() && !sensitive.HoldsToken(cookie.Value) && !cookies.LooksRandom(cookie.Value) &&
		!sensitive.MayBeSessionCookie(cookie.Name)
}

// setsPreference reports whether the request put a choice in a cookie. The defaults that a plain page hands to
// every guest are no choice: the site uses the same without them.
func (c choice) setsPreference() bool {
	isPlainPage := c.Method == http.MethodGet && c.Effect.Cause != decode.ByScript && !c.givesNoContent() && len(c.Payload()) == 0
	return slices.ContainsFunc(c.changedCookies(), func(given *http.Cookie) bool {
		repeatsRequest := slices.ContainsFunc(c.Slots, func(s decode.Slot) bool {
			return s.Place != decode.InHeader && s.Value != "" && words.Holds(given.Value, s.Value)
		})
		isSetting := settingNames.In(given.Name)
		if !isReadable(given) && !isSetting {
			return false
		}
		if isPlainPage {
			return repeatsRequest || isSetting && (c.Index > 0 || len(c.series.Carried()) > 0)
		}
		return isSetting || repeatsRequest || c.Effect.Cause == decode.ByControl || len(c.Payload()) > 0
	})
}

// isRepeatedByPlan reports whether a step of the plan already tells the site all that this request did,
// as the second page of a search repeats the first.
func (c choice) isRepeatedByPlan() bool {
	payload := slices.DeleteFunc(c.Payload(), func(s decode.Slot) bool { return sensitive.HoldsToken(s.Value) })
	return slices.ContainsFunc(c.plan.steps.calls(), func(step *decode.Call) bool {
		sendsAll := !slices.ContainsFunc(payload, func(s decode.Slot) bool {
			return !slices.ContainsFunc(step.Slots, func(sent decode.Slot) bool { return sent.Value == s.Value })
		})
		isSameRoute := step.RouteKey(nil) == c.RouteKey(nil)
		// A search form often redirects to a tidier address, which holds the whole search.
		carried := decode.Series{step}.Carried()
		isTidied := step.Doc == c.Doc && len(carried) > 0 && len(c.changedCookies()) == 0 && !c.returnsToEarlierPage() &&
			!c.picksBeyond(step)
		return step.Index > c.Index && (isTidied || sendsAll && (isSameRoute || len(payload) > 0 && !c.givesNoContent()))
	})
}

// picksBeyond reports whether a posted form has a menu's value that the address it led to lacks.
func (c choice) picksBeyond(step *decode.Call) bool {
	form := locate.FormPage(c.Example, c.Call)
	return form != nil && slices.ContainsFunc(c.Payload(), func(s decode.Slot) bool {
		control := form.Controls()[s.Name]
		isRepeated := slices.ContainsFunc(step.Slots, func(sent decode.Slot) bool { return sent.Value == s.Value })
		return control != nil && control.Is("select, [type=radio], [type=checkbox]") && !isRepeated
	})
}

// goalWasTurnedAway reports whether the goal's request was redirected to the page on which this one was then sent,
// as it is to a page that asks for consent.
func (c choice) goalWasTurnedAway() bool {
	address := decode.WithoutFragment(c.goal.Address())
	recent := c.Example.Recent(c.Call)
	form := locate.FormPage(c.Example, c.Call)
	return slices.ContainsFunc(recent, func(earlier *decode.Call) bool {
		ledToForm := form != nil && form.Doc == earlier.Doc || earlier.Doc == recent[len(recent)-1].Doc
		return earlier.Redirected && ledToForm && decode.WithoutFragment(earlier.Address()) == address
	})
}

// namesSetting reports whether the request gives a value to something such as a currency.
func (c choice) namesSetting() bool {
	payload := c.Payload()
	if c.Effect.Cause == decode.ByScript && len(payload) > decode.MaxChoiceValues {
		return false
	}
	const longestForm = 5 // A longer form has a country or a language as one field among others.
	inPayload := slices.ContainsFunc(payload, func(s decode.Slot) bool {
		return settingNames.In(s.Name) && !c.goal.Has(s.Name)
	})
	inPath := c.givesNoContent() && settingNames.In(c.Address().Path)
	return len(payload) <= longestForm && (inPayload || inPath)
}

// isGuestsSetting reports whether a guest's script stored a few fixed values. A counter or a tracker is a POST, so one
// of those counts only if a button of the page is labelled with its value.
func (c choice) isGuestsSetting() bool {
	payload, t := c.Payload(), c.Example
	isGuest := t.Login == nil && !slices.ContainsFunc(t.Recent(c.goal), func(page *decode.Call) bool { return page.Doc.OffersSignOut() })
	isFixed := len(c.series.Carried()) == 0 && len(c.IDSegments()) == 0 && !slices.ContainsFunc(c.series.Samples(), decode.Sample.Varies)
	if !isGuest || !isFixed || len(payload) == 0 || len(payload) > decode.MaxChoiceValues || !c.givesNoContent() {
		return false
	}
	if c.Method == http.MethodPut || c.Method == http.MethodPatch {
		return true
	}
	return c.Page != nil && c.Effect.Own != effects.Writes && slices.ContainsFunc(payload, func(s decode.Slot) bool {
		return slices.ContainsFunc(
			c.Page.Doc.Rows(skill.Selector{In: skill.HTML, Rows: "button, option, label"}),
			func(control extract.Node) bool {
				return slices.Equal(words.InText(control.Text()), words.InText(s.Value)) && !decode.IsFlagOrEmpty(s.Value)
			},
		)
	})
}

// mayHaveWritten reports whether there is evidence that the request changed more than this session.
// Whether the task is that write is decided elsewhere.
func (c choice) mayHaveWritten() bool {
	if c.ReadsByItself() {
		return false
	}
	showsAsNew := slices.ContainsFunc(c.series.Carried(), func(name string) bool {
		isSearch := !c.Writes && c.plan.steps.uses(name, false)
		return !isSearch && isNewAndShown(c.Call, name)
	})
	return c.Effect.Own == effects.Writes || c.Effect.Chosen || showsAsNew
}

// isNewAndShown reports whether the answer shows an input that no response had before c sent it.
func isNewAndShown(c *decode.Call, input string) bool {
	value := c.Example.Inputs[input]
	mentionsIt := func(earlier *decode.Call) bool { return locate.Mentions(earlier, value) }
	return words.Holds(c.Example.Answer, value) && !slices.ContainsFunc(c.Example.Calls[:c.Index], mentionsIt)
}

// givesUnusedInput reports whether the request holds an input that no step has. A search whose hit is opened
// does not count, since the plan takes a value from that one.
func (c choice) givesUnusedInput() bool {
	isUnused := func(name string) bool { return !c.plan.steps.uses(name, true) }
	couldKeepIt := c.givesNoContent() || len(c.changedCookies()) > 0 || c.Effect.Cause == decode.ByControl
	return couldKeepIt && slices.ContainsFunc(c.series.Carried(), isUnused) && !c.listsGoal()
}

func (c choice) listsGoal() bool { return leadsTo(c.Call, c.goal) && c.Doc != c.goal.Doc }

// givesNoContent reports whether the request can only have been sent for its effect: it got no more than an
// acknowledgement, or was sent back to a page that the user had already seen.
func (c choice) givesNoContent() bool {
	const longestAcknowledgement = 100
	if c.Redirected {
		return c.returnsToEarlierPage()
	}
	if c.Method == http.MethodGet && c.Doc.Format() == skill.HTML && len(c.Doc.Body) > 0 {
		return false
	}
	hasList := false
	root, _ := c.Doc.Data(c.Doc.Format())
	extract.Walk(root, "", func(_ string, value any) {
		_, isList := value.([]any)
		hasList = hasList || isList
	})
	return len(c.Doc.Body) <= longestAcknowledgement && !hasList
}

func (c choice) returnsToEarlierPage() bool {
	ended := decode.WithoutFragment(c.Doc.URL)
	return c.Redirected && slices.ContainsFunc(c.Example.Recent(c.Call), func(earlier *decode.Call) bool {
		return earlier.Method == http.MethodGet && decode.WithoutFragment(earlier.Address()) == ended
	})
}

// changedTheAnswer reports whether the goal's own request was also sent before the choice, and lacked the answer then.
func (c choice) changedTheAnswer() bool {
	address := decode.WithoutFragment(c.goal.Address())
	for _, earlier := range slices.Backward(c.Example.Recent(c.Call)) {
		if earlier.Method == http.MethodGet && c.goal.Method == http.MethodGet && decode.WithoutFragment(earlier.Address()) == address {
			return c.task.Coverage(earlier) < answer.NearlyAll*c.task.Coverage(c.goal)
		}
	}
	return false
}

// checkCodes refuses a plan whose choice sends a fixed id while an input reaches no request. With one example
// nothing shows that the id stands for that input, and every other value would be looked for under the same id.
func (p *plan) checkCodes(choice decode.Series) error {
	isCode := func(s decode.Sample) bool {
		isFixed := len(template.Refs(p.Situation.Value(s).Template)) == 0
		return s.Place != decode.InHeader && s.Name != "api" && decode.IsID(s.Value) && isFixed
	}
	for _, name := range p.unused() {
		isOther := func(c *decode.Call) bool { return c.Example.Inputs[name] != choice[0].Example.Inputs[name] }
		samples := choice.Samples()
		if at := slices.IndexFunc(samples, isCode); at >= 0 && !slices.ContainsFunc(p.Outcome, isOther) {
			return refusal.New(refusal.CodeInputUnused, "a request's %s may stand for the input %s, and nothing shows what to send "+
				"for another: record the task again with a different %s", samples[at].Label(), name, name)
		}
	}
	return nil
}
