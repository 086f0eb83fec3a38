package capture

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// An Action is the verb of a step.
type Action string

// The actions, with what each makes of a step's selector and value.
const (
	Goto        Action = "goto"        // opens the URL in Value
	Fill        Action = "fill"        // replaces the field's text with Value
	Select      Action = "select"      // chooses the option whose value or label is Value
	Click       Action = "click"       // clicks the element, which must show Value if there is one
	Wait        Action = "wait"        // waits for the element, which must show Value if there is one
	DoubleClick Action = "doubleclick" // is Click, twice in quick succession
	WaitGone    Action = "wait-gone"   // waits until Wait would find nothing
	Press       Action = "press"       // presses the key in Value, such as Enter or Control+a
	Login       Action = "login"       // fills the saved login into the element's form, or with no selector into the page's
)

func (a Action) entersValue() bool { return a == Fill || a == Select }

// A Step is one thing that a person could do. In its selector and value, {name}
// stands for an input, escaped for its place, and {{name}} for the text {name}.
type Step struct {
	Action Action `json:"action"`
	// Selector is CSS. The step acts on the first visible match in the newest tab.
	// "FRAME >>> SELECTOR" looks inside a frame, and a final :nth-match(N) takes the Nth match.
	Selector string `json:"selector,omitempty"`
	Value    string `json:"value,omitempty"`
}

// ParseStep reads one of:
//
//	goto URL
//	fill SELECTOR with TEXT
//	select SELECTOR with OPTION
//	click SELECTOR [with TEXT]
//	doubleclick SELECTOR [with TEXT]
//	wait SELECTOR [with TEXT]
//	wait-gone SELECTOR [with TEXT]
//	press KEY
//	login [SELECTOR]
//
// The first "with" outside quotes and brackets ends the selector. It may be left
// out before a lone input, as in "fill form .search {word}".
func ParseStep(text string) (Step, error) {
	verb, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	step, rest := Step{Action: Action(strings.ToLower(verb))}, strings.TrimSpace(rest)
	hasValue := rest != ""
	if step.Action == Goto || step.Action == Press {
		step.Value = rest
	} else {
		step.Selector, step.Value, hasValue = splitSelector(rest)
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
	switch {
	case s.Selector == "":
		return strings.TrimSpace(string(s.Action) + " " + s.Value)
	case s.Value == "" && !s.Action.entersValue():
		return string(s.Action) + " " + s.Selector
	}
	return string(s.Action) + " " + s.Selector + " with " + s.Value
}

// Check finds the mistakes that need no browser, so that a script can be refused before its first step acts.
func (s Step) Check(inputs map[string]string) error {
	if _, err := s.Filled(inputs); err != nil {
		return fmt.Errorf("step %q: %w", s, err)
	}
	return nil
}

func (s Step) checkForm() error {
	switch s.Action {
	case Goto:
		if s.Value == "" {
			return errors.New("it needs a URL")
		}
	case Press:
		_, err := parseKeys(s.Value)
		return err
	case Login:
	case Fill, Select, Click, DoubleClick, Wait, WaitGone:
		if s.Selector == "" {
			return errors.New("it needs a CSS selector")
		}
	default:
		return errors.New("a step starts with goto, fill, select, click, doubleclick, wait, wait-gone, press or login")
	}
	return nil
}

// Filled returns the step with the inputs in their places.
func (s Step) Filled(inputs map[string]string) (_ Step, err error) {
	if err := s.checkForm(); err != nil {
		return Step{}, err
	}
	escape := func(value string) string { return value }
	if s.Action == Goto {
		// %20 means a space in both a path and a query.
		escape = func(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }
	}
	if s.Value, err = expand(s.Value, inputs, escape); err != nil {
		return Step{}, err
	}
	if s.Selector, err = expand(s.Selector, inputs, escapeCSS); err != nil {
		return Step{}, err
	}
	if s.Action == Goto {
		// file: and javascript: would let a script read the machine or run in the page.
		if u, err := url.Parse(s.Value); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return Step{}, errors.New("the URL must start with http:// or https:// and a host")
		}
	}
	return s, nil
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
