// Package page has the types that the console's areas share: a route, its request and its answer. An area lists its
// routes, and the server checks the person's role and the form's origin before any of them runs.
package page

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace/api"
	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/web/internal/ui"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// A Role is who may use a route. The zero value is the strictest.
type Role int

// The roles.
const (
	Admin Role = iota
	SignedIn
	Anyone
)

// A Route is one page or action.
type Route struct {
	// Pattern is http.ServeMux's, with GET or POST.
	Pattern string
	Role    Role
	// Menu and Label, if set, put it in the navigation.
	Menu, Label string
	Serve       func(*Request) (Answer, error)
}

// A Request is one HTTP request to the console, and who sent it.
type Request struct {
	HTTP *http.Request
	// Person is nil only on a route for Anyone.
	Person *auth.Person
	// Session is the secret of Person's session.
	Session string
}

// Context is the request's.
func (r *Request) Context() context.Context { return r.HTTP.Context() }

// Wallet is the signed-in one, or the zero key, which owns nothing.
func (r *Request) Wallet() chain.Address {
	if r.Person == nil {
		return chain.Address{}
	}
	return r.Person.Wallet
}

// Path returns a wildcard of the pattern.
func (r *Request) Path(name string) string { return r.HTTP.PathValue(name) }

// Query returns a parameter of the address, trimmed.
func (r *Request) Query(name string) string { return strings.TrimSpace(r.HTTP.URL.Query().Get(name)) }

// Before returns the number that a list's cursor holds, or zero on its first page.
func (r *Request) Before() (int64, error) {
	before, err := strconv.ParseInt(cmp.Or(r.Query(ui.After), "0"), 10, 64)
	if err != nil {
		return 0, fault.Invalid.Errorf("the cursor is not one that this market gave")
	}
	return before, nil
}

// After returns a list's cursor, which is empty on its first page.
func (r *Request) After() string { return r.Query(ui.After) }

// BountyQuery returns the filter and the cursor of a list of bounties.
func (r *Request) BountyQuery() api.BountyQuery {
	return api.BountyQuery{State: api.BountyState(r.Query("state")), Site: r.Query("site"), Cursor: r.After()}
}

// Field returns a value of the posted form, trimmed.
func (r *Request) Field(name string) string { return strings.TrimSpace(r.HTTP.PostFormValue(name)) }

// Dollars reads a posted amount.
func (r *Request) Dollars(name string) (usdc.Amount, error) {
	amount, err := usdc.Parse(r.Field(name))
	if err != nil {
		return 0, fault.Invalid.Errorf("%s: %v", strings.ReplaceAll(name, "_", " "), err)
	}
	return amount, nil
}

// IdempotencyKey is the same each time this wallet posts one rendering of a form, as after a double click.
// Loading the page again gives a new key.
func (r *Request) IdempotencyKey() string {
	return ui.Digest(r.Wallet().String(), r.HTTP.URL.Path, r.Field(ui.OnceField))
}

// An Answer is made by Show, Done or Download.
type Answer struct {
	Title string
	Body  templ.Component
	// ReplacesForm shows Body in place of the form, so that a second click cannot overwrite a Body that is shown only
	// once, such as a new key's secret.
	ReplacesForm bool

	Location, Notice string

	Filename string
	Rows     [][]string

	// Session, if not nil, replaces the session's secret in the browser. An empty one signs out.
	Session *string
	// Theme, if set, is stored in the browser.
	Theme string
}

// Show answers with a page whose heading is title, unless err is set.
func Show(title string, body templ.Component, err error) (Answer, error) {
	return Answer{Title: title, Body: body}, err
}

// Done ends an action, unless err is set, by redirecting to path. That page shows notice.
func Done(path, notice string, err error) (Answer, error) {
	return Answer{Location: path, Notice: notice}, err
}

// MaxRows is the most that one file holds.
const MaxRows = 10_000

// Download answers with a CSV file, unless err is set. No cell can become a formula.
func Download(filename string, rows [][]string, err error) (Answer, error) {
	return Answer{Filename: filename, Rows: rows}, err
}
