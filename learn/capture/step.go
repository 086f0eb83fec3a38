package capture

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An Action is the verb of a step.
type Action string

// The actions, with what each makes of a step's selector and value.
const (
	Goto        Action = "goto"        // opens the URL in Value
	Back        Action = "back"        // goes to the tab's previous page
	Fill        Action = "fill"        // gives a field the Value: its text, its option, or true or false for a box
	Type        Action = "type"        // adds Value to the field's text, key by key
	Select      Action = "select"      // chooses the option whose value or label is Value
	SelectMany  Action = "select-many" // chooses the options in Values, and no others
	Upload      Action = "upload"      // gives the files in Values to a file field, or to the chooser that the element opens
	Click       Action = "click"       // clicks the element, which must show Value if there is one
	DoubleClick Action = "doubleclick" // is Click, twice in quick succession
	Hover       Action = "hover"       // moves the mouse onto the element, which is found as for Click
	Drag        Action = "drag"        // drags the element, which is found as for Click, to the one in Onto
	Wait        Action = "wait"        // waits for the element, which must show Value if there is one
	WaitGone    Action = "wait-gone"   // waits until Wait would find nothing
	Press       Action = "press"       // presses the key in Value, such as Enter or Control+a, in the element if one is named
	Accept      Action = "accept"      // agrees to a dialog, with Value as the text of a prompt
	Dismiss     Action = "dismiss"     // declines a dialog
	NewTab      Action = "new-tab"     // opens the URL in Value in a new tab
	SwitchTab   Action = "tab"         // turns to the tab whose number, from 1, is Value
	CloseTab    Action = "close-tab"   // closes that tab, or with no Value the active one
	Login       Action = "login"       // fills the saved login into the element's form, or with no selector into the page's
)

func (a Action) isOneOf(actions ...Action) bool { return slices.Contains(actions, a) }

func (a Action) entersValue() bool { return a.isOneOf(Fill, Type, Select) || a.takesList() }

func (a Action) takesList() bool { return a.isOneOf(SelectMany, Upload) }

func (a Action) takesNoSelector() bool {
	return a.isOneOf(Goto, Back, Accept, Dismiss, NewTab, SwitchTab, CloseTab)
}

// OpensURL reports whether the step's value is an address to open.
func (a Action) OpensURL() bool { return a.isOneOf(Goto, NewTab) }

// AnswersDialog reports whether the step is the answer to an alert, a confirm, a prompt or a question before leaving.
func (a Action) AnswersDialog() bool { return a.isOneOf(Accept, Dismiss) }

// FindsByText reports whether the step's value, if it has one, is text that its element shows.
func (a Action) FindsByText() bool { return a.isOneOf(Click, DoubleClick, Hover, Drag, Wait, WaitGone) }

// TouchesPage reports whether the step uses the page, as against waiting for it or turning to another.
func (a Action) TouchesPage() bool {
	return !a.isOneOf(Goto, Back, NewTab, SwitchTab, CloseTab, Wait, WaitGone) && !a.AnswersDialog()
}

// movesOn reports whether the step carries the task further, as against looking around or tidying up.
func (a Action) movesOn() bool { return a.OpensURL() || a.TouchesPage() && a != Hover }

// A Step is one thing that a person could do. In its selectors and values, {name}
// stands for an input, escaped for its place, and {{name}} for the text {name}.
type Step struct {
	Action Action `json:"action"`
	// Selector is CSS. The step acts on the first visible match in the active tab.
	// "FRAME >>> SELECTOR" looks inside a frame, and a final :nth-match(N) takes the Nth match.
	Selector string   `json:"selector,omitempty"`
	Value    string   `json:"value,omitempty"`
	Values   []string `json:"values,omitempty"`
	// Onto and OntoText find where a drag ends, as Selector and Value find where it starts.
	Onto     string `json:"onto,omitempty"`
	OntoText string `json:"onto_text,omitempty"`
}

// listSeparator stands between the values of a written step.
const listSeparator = " | "

// ParseStep reads one of:
//
//	goto URL, new-tab URL, back, tab NUMBER, close-tab [NUMBER]
//	fill SELECTOR with TEXT, and likewise type and select
//	select-many SELECTOR with OPTION | OPTION
//	upload SELECTOR with PATH | PATH
//	click SELECTOR [with TEXT], and likewise doubleclick, hover, wait and wait-gone
//	drag SELECTOR [with TEXT] onto SELECTOR [with TEXT]
//	press [SELECTOR with] KEY
//	accept [TEXT], dismiss
//	login [SELECTOR]
//
// The first "with" outside quotes and brackets ends the selector. It may be left
// out before a lone input, as in "fill form .search {word}".
func ParseStep(text string) (Step, error) {
	verb, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	step, rest := Step{Action: Action(strings.ToLower(verb))}, strings.TrimSpace(rest)
	if at := strings.LastIndex(rest, " onto "); step.Action == Drag && at >= 0 {
		step.Onto, step.OntoText, _ = splitSelector(strings.TrimSpace(rest[at+len(" onto "):]))
		rest = strings.TrimSpace(rest[:at])
	}
	hasValue := rest != ""
	if step.Action.takesNoSelector() || step.Action == Press && !strings.Contains(rest, " with ") {
		step.Value = rest
	} else {
		step.Selector, step.Value, hasValue = splitSelector(rest)
	}
	if step.Action.takesList() && step.Value != "" {
		step.Value, step.Values = "", strings.Split(step.Value, listSeparator)
	}
	err := step.checkForm()
	if err == nil && !hasValue && step.Action.entersValue() {
		err = fmt.Errorf("write it as %q", string(step.Action)+" SELECTOR with TEXT")
	}
	if err != nil {
		return Step{}, fmt.Errorf("step %q: %w", text, err)
	}
	return step, nil
}

// String writes the step as ParseStep reads it.
func (s Step) String() string {
	parts := []string{string(s.Action), s.Selector}
	if s.Action.entersValue() || s.Selector != "" && s.Value != "" {
		parts = append(parts, "with")
	}
	parts = append(parts, s.Value, strings.Join(s.Values, listSeparator))
	if s.Onto != "" {
		parts = append(parts, "onto", s.Onto)
	}
	if s.OntoText != "" {
		parts = append(parts, "with", s.OntoText)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// selectors and values return the places of the step that may hold inputs. The step gets its own copy of Values.
func (s *Step) selectors() []*string { return []*string{&s.Selector, &s.Onto} }

func (s *Step) values() []*string {
	s.Values = slices.Clone(s.Values)
	places := []*string{&s.Value, &s.OntoText}
	for i := range s.Values {
		places = append(places, &s.Values[i])
	}
	return places
}

// Check finds the mistakes that need no browser, so that a script can be refused before its first step acts.
func (s Step) Check(inputs map[string]string) error {
	if _, err := s.Filled(inputs); err != nil {
		return fmt.Errorf("step %q: %w", s, err)
	}
	return nil
}

// maxTypedKeys keeps typing within a step's time.
const maxTypedKeys = 1000

func (s Step) checkForm() error {
	switch s.Action {
	case Goto, NewTab:
		if s.Value == "" {
			return errors.New("it needs a URL")
		}
	case Press:
		_, err := parseKeys(s.Value)
		return err
	case SwitchTab, CloseTab:
		if number, _ := strconv.Atoi(s.Value); number < 1 && (s.Value != "" || s.Action == SwitchTab) {
			return errors.New("it needs the number of a tab, from 1")
		}
	case Back, Dismiss:
		if s.Value != "" {
			return errors.New("it takes no value")
		}
	case Upload:
		if len(s.Values) == 0 {
			return errors.New("it needs the path of a file")
		}
	case Login, Accept:
	case Fill, Type, Select, SelectMany, Click, DoubleClick, Hover, Drag, Wait, WaitGone:
		switch {
		case s.Selector == "":
			return errors.New("it needs a CSS selector")
		case s.Action == Drag && s.Onto == "":
			return errors.New(`write it as "drag SELECTOR onto SELECTOR"`)
		case s.Action == Type && utf8.RuneCountInString(s.Value) > maxTypedKeys:
			return fmt.Errorf("at most %d keys can be typed at once: fill the field", maxTypedKeys)
		}
	default:
		return errors.New("a step starts with goto, back, click, doubleclick, hover, drag, fill, type, select, select-many, " +
			"upload, press, wait, wait-gone, accept, dismiss, tab, new-tab, close-tab or login")
	}
	return nil
}

// Filled returns the step with the inputs in their places.
func (s Step) Filled(inputs map[string]string) (_ Step, err error) {
	if err := s.checkForm(); err != nil {
		return Step{}, err
	}
	s = s.withItems(inputs)
	escape := func(value string) string { return value }
	if s.Action.OpensURL() {
		// %20 means a space in both a path and a query.
		escape = func(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }
	}
	for _, value := range s.values() {
		if *value, err = expand(*value, inputs, escape); err != nil {
			return Step{}, err
		}
	}
	for _, selector := range s.selectors() {
		if *selector, err = expand(*selector, inputs, escapeCSS); err != nil {
			return Step{}, err
		}
	}
	if s.Action.OpensURL() {
		// file: and javascript: would let a script read the machine or run in the page.
		if u, err := url.Parse(s.Value); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return Step{}, errors.New("the URL must start with http:// or https:// and a host")
		}
	}
	return s, nil
}

// withItems makes a step that chooses or fills in a list input choose each of its items.
func (s Step) withItems(inputs map[string]string) Step {
	list := func(value string) (items []string, isList bool) {
		for name, text := range inputs {
			if value == "{"+name+"}" && template.IsList(text) {
				for _, item := range template.Items(text) {
					items = append(items, Literal(item))
				}
				return items, true
			}
		}
		return []string{value}, false
	}
	if items, isList := list(s.Value); isList && s.Action.isOneOf(Select, Fill) {
		s.Action, s.Value, s.Values = SelectMany, "", items
	} else if s.Action == SelectMany {
		var values []string
		for _, value := range s.Values {
			items, _ := list(value)
			values = append(values, items...)
		}
		s.Values = values
	}
	return s
}

// inputPattern matches {name}, for any name that a skill's input may have.
const inputPattern = `\{[\pL_][\pL\pM\pN_-]*(?: [\pL\pM\pN_-]+)*\}`

var (
	asciiName   = lazyregexp.New(`^[\w-]+$`)
	placeholder = lazyregexp.New(`\{` + inputPattern + `\}|` + inputPattern)
	loneInput   = lazyregexp.New(`^(.*\S)\s+(` + inputPattern + `)$`)
)

func splitSelector(text string) (selector, value string, hasValue bool) {
	padded := " " + text + " "
	depth, quote := 0, byte(0)
	for i := 0; i < len(padded); i++ {
		switch c := padded[i]; {
		case c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '[' || c == '(':
			depth++
		case c == ']' || c == ')':
			depth--
		case depth == 0 && strings.HasPrefix(padded[i:], " with "):
			return strings.TrimSpace(padded[:i]), strings.TrimSpace(padded[i+len(" with "):]), true
		}
	}
	if match := loneInput().FindStringSubmatch(text); match != nil {
		return match[1], match[2], true
	}
	return text, "", false
}

func expand(template string, inputs map[string]string, escape func(string) string) (string, error) {
	var err error
	text := placeholder().ReplaceAllStringFunc(template, func(match string) string {
		name := match[1 : len(match)-1]
		if name[0] == '{' {
			return name
		}
		value, given := inputs[name]
		// Text such as {see below} is more likely meant as it stands, and stored scripts may hold it.
		if !given && !asciiName().MatchString(name) {
			return match
		}
		if !given {
			err = fmt.Errorf("no input is named %q", name)
		}
		return escape(value)
	})
	return text, err
}

// escapeCSS writes every character as an escape, which is valid in both a name and a string.
func escapeCSS(value string) string {
	var escaped strings.Builder
	for _, r := range value {
		fmt.Fprintf(&escaped, `\%x `, r)
	}
	return escaped.String()
}
