package capture

import (
	"cmp"
	"context"
	_ "embed" // The scripts are files of their own.
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-rod/rod"

	"github.com/wayfare-market/wayfare/skill/extract"
)

var (
	//go:embed view.js
	viewScript string
	//go:embed selector.js
	selectorScript string

	selectorOf = "(\n" + selectorScript + ")(" + findAll + ")"
	takeView   = "(first, secret, base) => (\n" + viewScript + ")(first, secret, base)"
	locateRef  = `(ref, purpose, values) => {
		const element = globalThis.wayfare?.elements.get(ref)?.deref();
		return element?.isConnected && element.checkVisibility() ? (` + selectorOf + `)(element, purpose, values) : {};
	}`
)

const maxFrames = 10

// A View is the active tab as text. All of it comes from the site, so it is data and never instructions.
type View struct {
	URL, Title string
	// WebURL is URL, or for a blank tab the latest address on the web, such as that of a download.
	WebURL string
	// Document differs for each page load.
	Document float64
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
	// OnlyOffersSignIn says that the password field is in a box beside content that asks for no login.
	OnlyOffersSignIn bool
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
	end int
	// frames are the refs of the elements that hold the frame, outermost first.
	frames []string
}

// View waits until the tab stops changing, and describes it.
func (s *Session) View(ctx context.Context) (View, error) {
	if _, _, err := s.awaitAnswer(ctx, rod.Eval(pageText), ""); err != nil {
		return View{}, s.explain(ctx, err)
	}
	return s.ViewNow(ctx)
}

// ViewNow describes the tab as it is now.
func (s *Session) ViewNow(ctx context.Context) (view View, err error) {
	bounded, cancel := context.WithTimeout(ctx, s.options.StepTimeout)
	defer cancel()
	// Cookies are read now, so that Tokens can mask any that the page shows.
	s.recorder.readCookies()
	isRead := func() (bool, error) {
		top, err := s.frameAt(bounded, nil)
		if top != nil {
			view, err = (&viewer{session: s, room: maxFrames}).view(top, nil)
		}
		// A dialog may have kept a frame from being read.
		return view.URL != "" && s.interruption() == nil, err
	}
	if err = s.despiteDialogs(bounded, func() error { return s.poll(bounded, isRead) }); err != nil {
		return View{}, s.explain(ctx, err)
	}
	if isWeb(view.URL) {
		s.webURL = view.URL
	}
	view.WebURL = s.webURL
	return view, nil
}

// A viewer describes one tab, frame by frame.
type viewer struct {
	session *Session
	// room is how many more frames may be read.
	room int
	// base is the tab's address, to which those of links are relative.
	base string
}

// view gives no URL if the document went away meanwhile. path has the refs of the frames that lead to f.
func (v *viewer) view(f *frame, path []string) (View, error) {
	s, first := v.session, 1
	if len(s.refs) > 0 {
		first = s.refs[len(s.refs)-1].end
	}
	value, err := f.evaluate(rod.Eval(takeView, first, secretField, v.base))
	if err != nil || value == nil {
		return View{}, err
	}
	var seen struct {
		View
		Next int
		// Markup is set if the page shows a password field. It may hold secrets, so it is no part of the view.
		Markup string
		Values map[string]string
		Frames []struct {
			Line int
			Ref  string
		}
	}
	if err := value.Value.Unmarshal(&seen); err != nil {
		return View{}, err
	}
	if len(path) == 0 {
		if v.base = seen.URL; !isWeb(strings.TrimPrefix(seen.URL, "blob:")) && seen.URL != "about:blank" {
			return View{}, v.whyNoPage()
		}
	}
	if seen.Next > first {
		s.refs = append(s.refs, refRange{seen.Next, path})
	}
	if err := s.guardFields(f, seen.Values); err != nil {
		return View{}, err
	}
	if address, err := url.Parse(seen.URL); err == nil && seen.Markup != "" {
		header := http.Header{"Content-Type": {"text/html; charset=utf-8"}}
		seen.OnlyOffersSignIn = extract.OnlyOffersSignIn(extract.NewDoc(address, http.StatusOK, header, []byte(seen.Markup)))
	}
	added := 0
	for _, held := range seen.Frames {
		if v.room--; v.room < 0 {
			break
		}
		// If a frame cannot be read, the rest of the page is still worth showing.
		var inner View
		if content := f.contentOf(held.Ref); content != nil {
			inner, _ = v.view(content, append(slices.Clone(path), held.Ref))
		}
		lines := slices.Concat([]string{frameTag(inner.URL)}, inner.Lines, []string{"</frame>"})
		seen.Lines, added = slices.Insert(seen.Lines, held.Line+added, lines...), added+len(lines)
		seen.OnlyOffersSignIn = seen.OnlyOffersSignIn && !inner.Password
		seen.Password, seen.EmptyFields = seen.Password || inner.Password, seen.EmptyFields+inner.EmptyFields
	}
	return seen.View, nil
}

// frameTag opens a frame's lines. A long address loses its query whole, since half of a secret would not be masked.
func frameTag(address string) string {
	const maxAddress = 160
	if len(address) > maxAddress {
		address, _, _ = strings.Cut(withoutFragment(address), "?")
	}
	if !isWeb(address) || len(address) > maxAddress {
		return "<frame>"
	}
	return "<frame " + address + ">"
}

// contentOf returns the frame that the element of a ref holds, or nil.
func (f *frame) contentOf(ref string) *frame {
	owner, _ := f.element(rod.Eval(`(ref) => globalThis.wayfare?.elements.get(ref)?.deref() ?? null`, ref))
	if owner == nil {
		return nil
	}
	return owner.content()
}

// whyNoPage explains a tab that shows one of the browser's own pages, which is mostly that of a failed load.
func (v *viewer) whyNoPage() error {
	err := errors.New("the tab shows no http:// or https:// page: go back, or go to an address")
	r := v.session.recorder
	r.locked(func() {
		for _, h := range slices.Backward(r.traffic.hops) {
			// The browser tries a failed page again by itself, and gives that up without a word if it fails again.
			isRetry := h.Status == 0 && (h.failure == "" || h.failure == "net::ERR_ABORTED")
			if h.Kind == "document" && !isRetry {
				if h.failure != "" {
					err = &LoadError{h.failure}
				}
				return
			}
		}
	})
	return err
}

func isWeb(url string) bool {
	return strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://")
}

// ErrNoRef means that the page has no visible element with the ref.
var ErrNoRef = errors.New("nothing on the page has this ref now: take a new snapshot")

// A Target is an element of a View, described so that it can be found when the page is loaded again.
type Target struct {
	// Selector and Text are as in a step that clicks or waits.
	Selector, Text string
	// Label is all that the element shows.
	Label string
}

// Locate finds the element of a ref, for an action. With no action, it is to be read as the answer.
func (s *Session) Locate(ctx context.Context, ref string, action Action) (Target, error) {
	bounded, cancel := context.WithTimeout(ctx, s.options.StepTimeout)
	defer cancel()
	noRef := fmt.Errorf("%.40q: %w", ref, ErrNoRef)
	var number int
	_, err := fmt.Sscanf(ref, "e%d", &number)
	at := slices.IndexFunc(s.refs, func(r refRange) bool { return number < r.end })
	if err != nil || at < 0 {
		return Target{}, noRef
	}
	purpose := ""
	if action == "" {
		purpose = "answer"
	} else if action.FindsByText() {
		purpose = "click"
	}
	values := slices.AppendSeq([]string{}, maps.Values(s.inputs()))
	f, _ := s.frameAt(bounded, nil)
	var path []string
	for _, owner := range s.refs[at].frames {
		if path = append(path, f.locate(owner, "frame", values[:0]).Selector); f != nil {
			f = f.contentOf(owner)
		}
	}
	found := f.locate(ref, purpose, values)
	isClick := action == Click || action == DoubleClick
	isFile := strings.HasPrefix(found.Href, "blob:") || strings.HasPrefix(found.Href, "data:") && found.Download
	switch err := cmp.Or(s.interruption(), bounded.Err()); {
	case err != nil:
		return Target{}, s.explain(ctx, err)
	case found.Selector == "" || slices.Contains(path, ""):
		return Target{}, noRef
	case isClick && strings.HasPrefix(found.Href, "javascript:"):
		if !callsOnlyThePage(found.Href) {
			return Target{}, fmt.Errorf("%s is a link that holds a script of its own, and is not clicked", ref)
		}
	case isClick && found.Href != "" && !isWeb(found.Href) && !isFile:
		return Target{}, fmt.Errorf("%s is a link that leads to no http:// or https:// page", ref)
	}
	found.Selector = Literal(strings.Join(append(path, found.Selector), intoFrame))
	found.Text = Literal(found.Text)
	return found.Target, nil
}

// A located is a Target within its frame, with the link that it is in, if any.
type located struct {
	Target
	Href     string
	Download bool
}

// locate gives no selector if the element has gone, or if f is nil.
func (f *frame) locate(ref, purpose string, values []string) (found located) {
	if f == nil {
		return found
	}
	if value, _ := f.evaluate(rod.Eval(locateRef, ref, purpose, values)); value != nil {
		_ = value.Value.Unmarshal(&found) // The script is this package's own.
	}
	return found
}
