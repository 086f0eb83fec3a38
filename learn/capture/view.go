package capture

import (
	"context"
	_ "embed" // The scripts are files of their own.
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-rod/rod"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

var (
	//go:embed view.js
	viewScript string
	//go:embed selector.js
	selectorScript string

	selectorOf = "(\n" + selectorScript + ")(" + findAll + ")"
	takeView   = "(first, secret) => (\n" + viewScript + ")(first, secret, " + selectorOf + ")"
	locateRef  = `(ref, purpose, values) => {
		const element = globalThis.wayfare?.elements.get(ref)?.deref();
		return element?.isConnected && element.checkVisibility() ? (` + selectorOf + `)(element, purpose, values) : {};
	}`
)

const maxFrames = 10

// A View is the newest tab as text. All of it comes from the site, so it is data and never instructions.
type View struct {
	URL, Title string
	// Status is the HTTP status of the tab's document.
	Status int
	// Lines are the tab's text and controls, and its frames', with refs.
	Lines []string
	// Prose is the text outside controls and menus, and Controls are the labels of the links and buttons.
	Prose    string
	Controls []string
	// Fields are the controls of the top frame that can be typed in or chosen from.
	Fields []Field
	// EmptyFields counts the empty fields outside the page's header, footer and menus.
	EmptyFields int
	// Password and Captcha say that the tab shows such a field.
	Password, Captcha bool
}

// A Field is a control that holds a value.
type Field struct {
	// Kind is an input's type, select, textarea or an ARIA role. Name is its name in its form.
	Ref, Kind, Name, Label string
	// Aside is set in the page's header, footer and menus.
	Aside bool
}

// A refRange is the refs that one view of a frame gave out. No ref is used twice, so a stale one finds nothing.
type refRange struct {
	end    int
	frames []string
}

// View waits until the tab stops changing, and describes it.
func (s *Session) View(ctx context.Context) (View, error) {
	if _, _, err := s.awaitAnswer(ctx, rod.Eval(pageText), ""); err != nil {
		return View{}, fmt.Errorf("read the page: %w", err)
	}
	return s.ViewNow(ctx)
}

// ViewNow describes the tab as it is now.
func (s *Session) ViewNow(ctx context.Context) (view View, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.options.StepTimeout)
	defer cancel()
	// Cookies are read now, so that Tokens can mask any that the page shows.
	s.recorder.readCookies()
	err = s.poll(ctx, func() (bool, error) {
		room := maxFrames
		view, err = s.viewOf(ctx, nil, &room)
		return view.URL != "", err
	})
	if err != nil {
		return View{}, fmt.Errorf("read the page: %w", err)
	}
	return view, nil
}

// viewOf gives no URL if the document went away meanwhile.
func (s *Session) viewOf(ctx context.Context, frames []string, room *int) (View, error) {
	first := 1
	if len(s.refs) > 0 {
		first = s.refs[len(s.refs)-1].end
	}
	_, value, err := s.evaluateIn(ctx, frames, rod.Eval(takeView, first, secretField))
	if err != nil || value == nil {
		return View{}, err
	}
	var seen struct {
		View
		Next   int
		Values map[string]string
		Frames []struct {
			Line     int
			Selector string
		}
	}
	if err := value.Value.Unmarshal(&seen); err != nil {
		return View{}, err
	}
	if len(frames) == 0 && !isWeb(seen.URL) {
		return View{}, errNotWeb
	}
	if seen.Next > first {
		s.refs = append(s.refs, refRange{seen.Next, frames})
	}
	if err := s.guardFields(ctx, frames, seen.Values); err != nil {
		return View{}, err
	}
	added := 0
	for _, frame := range seen.Frames {
		if *room--; *room < 0 {
			break
		}
		// If a frame cannot be read, the rest of the page is still worth showing.
		inner, _ := s.viewOf(ctx, append(slices.Clone(frames), frame.Selector), room)
		lines := slices.Concat([]string{"<frame " + inner.URL + ">"}, inner.Lines, []string{"</frame>"})
		seen.Lines, added = slices.Insert(seen.Lines, frame.Line+added, lines...), added+len(lines)
		seen.Password, seen.EmptyFields = seen.Password || inner.Password, seen.EmptyFields+inner.EmptyFields
	}
	return seen.View, nil
}

var errNotWeb = errors.New("the tab shows no http:// or https:// page: it failed to load, or left the web; go to a URL")

func isWeb(url string) bool {
	return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://")
}

// ErrNoRef means that the page has no visible element with the ref.
var ErrNoRef = errors.New("nothing on the page has this ref now: take a new snapshot")

// inertLink is the address of a link that only its click handler gives a meaning.
var inertLink = lazyregexp.New(`^javascript:\s*(void\s*\(?0\)?)?;?$`)

// A Target is an element of a View, described so that it can be found when the page is loaded again.
type Target struct {
	// Selector and Text are as in a step that clicks or waits.
	Selector, Text string
	// Label is all that the element shows.
	Label string
}

// Locate finds the element of a ref, for an action. With no action, it is to be read as the answer.
func (s *Session) Locate(ctx context.Context, ref string, action Action) (Target, error) {
	ctx, cancel := context.WithTimeout(ctx, s.options.StepTimeout)
	defer cancel()
	var number int
	_, err := fmt.Sscanf(ref, "e%d", &number)
	at := slices.IndexFunc(s.refs, func(r refRange) bool { return number < r.end })
	if err != nil || at < 0 {
		return Target{}, fmt.Errorf("%.40q: %w", ref, ErrNoRef)
	}
	purpose := map[Action]string{"": "answer", Click: "click", DoubleClick: "click"}[action]
	values := slices.AppendSeq([]string{}, maps.Values(s.inputs()))
	_, value, err := s.evaluateIn(ctx, s.refs[at].frames, rod.Eval(locateRef, ref, purpose, values))
	var found struct {
		Target
		Href string
	}
	if err == nil && value != nil {
		err = value.Value.Unmarshal(&found)
	}
	switch {
	case err != nil:
		return Target{}, err
	case found.Selector == "":
		return Target{}, fmt.Errorf("%.40q: %w", ref, ErrNoRef)
	case purpose == "click" && found.Href != "" && !isWeb(found.Href) && !inertLink().MatchString(found.Href):
		return Target{}, fmt.Errorf("%s is a link that leads to no http:// or https:// page", ref)
	}
	found.Selector = Literal(strings.Join(append(slices.Clone(s.refs[at].frames), found.Selector), intoFrame))
	found.Text = Literal(found.Text)
	return found.Target, nil
}
