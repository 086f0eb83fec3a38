package ground

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/extract"
)

const (
	passwordInputs = `input[type=password i]`
	usernameInputs = `input[name]:not([type]), input[name][type=text i], input[name][type=email i]`
	maxLinksTried  = 3
)

var (
	errNoForm  = errors.New("no page with a sign-in form was found")
	signInLink = lazyregexp.New(`(?i)log[-_ ]?[io]n|sign[-_ ]?in`)
	// operation is a value such as "login", as against a token, an address or a button's translated label.
	operation = lazyregexp.New(`^[a-z][a-z_.-]{0,39}$`)
)

// FindDoor completes what an owner has said of a ground's sign-in. For a page, it reads the form there, or finds one
// from the front page.
func FindDoor(ctx context.Context, transport http.RoundTripper, origin string, said Door) (Door, error) {
	d := said
	d.Kind, d.Path, d.Others = cmp.Or(d.Kind, Page), cmp.Or(d.Path, "/"), map[string]string{}
	u, err := url.Parse(origin + d.Path)
	if err != nil || !strings.HasPrefix(d.Path, "/") {
		return d, errors.New("the sign-in's address is a path, such as /login")
	}
	switch d.Kind {
	case Basic:
		return Door{Kind: Basic, Path: d.Path, PasswordOnly: d.PasswordOnly, SessionField: d.SessionField}, nil
	case Form, JSON:
		d.Post, d.UsernameField, d.PasswordField = u.EscapedPath(), cmp.Or(d.UsernameField, "username"), cmp.Or(d.PasswordField, "password")
		for name, values := range u.Query() {
			d.Others[name] = values[0]
		}
	case Page:
		if err := d.readPage(ctx, transport, origin); err != nil {
			return d, err
		}
	default:
		return d, fmt.Errorf("a sign-in's kind is page, form, json, basic or none, and not %.20q", d.Kind)
	}
	maps.Copy(d.Others, said.Others)
	for name := range d.fieldsOf(Login{}) {
		delete(d.Others, name)
	}
	return d, nil
}

func (d *Door) readPage(ctx context.Context, transport http.RoundTripper, origin string) error {
	address, first, err := d.newVisitor(origin, transport).findForm(ctx, origin+d.Path)
	if err != nil {
		return err
	}
	// A second visitor is given other tokens, so what both are given is fixed.
	second, err := d.newVisitor(origin, transport).openForm(ctx, address)
	if err != nil {
		return err
	}
	d.Path, d.Post = strings.TrimPrefix(address, origin), first.action.EscapedPath()
	d.UsernameField, d.PasswordField = cmp.Or(d.UsernameField, first.username), first.password
	for _, name := range first.names {
		d.Others[name] = ""
	}
	for _, pair := range [][2]url.Values{{first.action.Query(), second.action.Query()}, {first.values, second.values}} {
		for name := range pair[0] {
			d.Others[name] = ""
			if value := pair[0].Get(name); value == pair[1].Get(name) && operation().MatchString(value) && !harmless().MatchString(name) {
				d.Others[name] = value
			}
		}
	}
	return nil
}

// A form is a page's sign-in form.
type form struct {
	action             *url.URL
	username, password string
	// names are those of all its controls, and values what a browser would send unasked.
	names  []string
	values url.Values
}

func (v visitor) openForm(ctx context.Context, address string) (form, error) {
	doc, err := v.send(ctx, http.MethodGet, address, nil, nil)
	if err != nil {
		return form{}, err
	}
	return v.formIn(doc)
}

// findForm returns the form at an address, or behind one of that page's links to a sign-in, with the page's address.
func (v visitor) findForm(ctx context.Context, address string) (string, form, error) {
	doc, err := v.send(ctx, http.MethodGet, address, nil, nil)
	if err != nil {
		return "", form{}, err
	}
	if f, err := v.formIn(doc); err == nil || doc.Format() != skill.HTML {
		return address, f, err
	}
	tried := 0
	for _, link := range doc.HTML().Find("a[href]").EachIter() {
		to, ok := v.resolve(doc, link.AttrOr("href", ""))
		if !ok || !signInLink().MatchString(to.RequestURI()+" "+link.Text()) {
			continue
		}
		if f, err := v.openForm(ctx, v.origin+to.RequestURI()); err == nil {
			return v.origin + to.RequestURI(), f, nil
		}
		if tried++; tried == maxLinksTried {
			break
		}
	}
	return "", form{}, errNoForm
}

func (v visitor) resolve(doc *extract.Doc, reference string) (_ *url.URL, onGround bool) {
	to, err := doc.URL.Parse(reference)
	if err != nil {
		return nil, false
	}
	origin, _ := skill.OriginOf(to.String())
	return to, origin == v.origin
}

// formIn takes the form that posts one password to the ground, with a name unless the logins have none. A form that
// signs up, or one that takes a comment with a login, asks for more.
func (v visitor) formIn(doc *extract.Doc) (form, error) {
	if doc.Format() != skill.HTML {
		return form{}, errNoForm
	}
	for _, element := range doc.HTML().Find(`form[method=post i]`).EachIter() {
		passwords, usernames := element.Find(passwordInputs), element.Find(usernameInputs)
		action, ok := v.resolve(doc, element.AttrOr("action", ""))
		asksMore := element.Find(`textarea, [autocomplete=new-password]`).Length() > 0 || usernames.Length() > 2
		fitsLogins := (usernames.Length() == 0) == v.passwordOnly
		if ok && passwords.Length() == 1 && passwords.AttrOr("name", "") != "" && fitsLogins && !asksMore {
			f := form{action: action, username: usernames.AttrOr("name", ""), password: passwords.AttrOr("name", "")}
			f.readControls(element)
			return f, nil
		}
	}
	return form{}, errNoForm
}

func (f *form) readControls(element *goquery.Selection) {
	f.values = url.Values{}
	for _, control := range element.Find(`input[name], button[name], select[name]`).EachIter() {
		f.names = append(f.names, control.AttrOr("name", ""))
	}
	pressed := element.Find(`[type=submit i], button:not([type])`).First().Filter("[name]")
	for _, control := range element.Find(`input[name][type=hidden i]`).AddSelection(pressed).EachIter() {
		f.values.Set(control.AttrOr("name", ""), control.AttrOr("value", ""))
	}
}
