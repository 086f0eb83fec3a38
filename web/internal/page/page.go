// Package page is what the console's areas are written against. An area lists
// routes; the server checks the role and the form's origin before any of them runs.
package page

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/wayfare-market/wayfare/ledger/usdc"
	"github.com/wayfare-market/wayfare/marketplace"
	"github.com/wayfare-market/wayfare/marketplace/access"
	"github.com/wayfare-market/wayfare/marketplace/api"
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
	Serve       func(*Visit) (Answer, error)
}

// A Visit is one request.
type Visit struct {
	*marketplace.Market
	Request *http.Request
	// Person is nil only on a route for Anyone.
	Person *access.Person
	// Session is the secret of Person's session.
	Session string
}

// Context is the request's.
func (v *Visit) Context() context.Context { return v.Request.Context() }

// Wallet is the signed-in one, or the zero key, which owns nothing.
func (v *Visit) Wallet() chain.Address {
	if v.Person == nil {
		return chain.Address{}
	}
	return v.Person.Wallet
}

// Path returns a wildcard of the pattern.
func (v *Visit) Path(name string) string { return v.Request.PathValue(name) }

// Query returns a parameter of the address, trimmed.
func (v *Visit) Query(name string) string { return strings.TrimSpace(v.Request.URL.Query().Get(name)) }

// Before returns the number that a list's cursor holds, or zero on its first page.
func (v *Visit) Before() (int64, error) {
	before, err := strconv.ParseInt(cmp.Or(v.Query(ui.After), "0"), 10, 64)
	if err != nil {
		return 0, fault.Invalid.Errorf("the cursor is not one that this market gave")
	}
	return before, nil
}

// After returns a list's cursor, which is empty on its first page.
func (v *Visit) After() string { return v.Query(ui.After) }

// BountyQuery returns the filter and the cursor of a list of bounties.
func (v *Visit) BountyQuery() api.BountyQuery {
	return api.BountyQuery{State: api.BountyState(v.Query("state")), Site: v.Query("site"), Cursor: v.After()}
}

// Field returns a value of the posted form, trimmed.
func (v *Visit) Field(name string) string { return strings.TrimSpace(v.Request.PostFormValue(name)) }

// Dollars reads a posted amount.
func (v *Visit) Dollars(name string) (usdc.Amount, error) {
	amount, err := usdc.Parse(v.Field(name))
	if err != nil {
		return 0, fault.Invalid.Errorf("%s: %v", strings.ReplaceAll(name, "_", " "), err)
	}
	return amount, nil
}

// Once is the same whenever one drawn form is posted by this wallet. An action that must not repeat uses it as its key.
func (v *Visit) Once() string {
	return ui.Digest(v.Wallet().String(), v.Request.URL.Path, v.Field(ui.OnceField))
}

// An Answer is made by Show, Done or Download.
type Answer struct {
	Title string
	Body  templ.Component
	// ReplacesForm keeps a second press from overwriting a Body that cannot be shown again.
	ReplacesForm bool

	Location, Notice string

	Filename string
	Rows     [][]string

	// Session, if not nil, replaces the visitor's. An empty one signs out.
	Session *string
	// Theme, if set, becomes the visitor's.
	Theme string
}

// Show answers with a page whose heading is title, unless err is set.
func Show(title string, body templ.Component, err error) (Answer, error) {
	return Answer{Title: title, Body: body}, err
}

// Done ends an action, unless err is set, by going to a path that then shows notice.
func Done(path, notice string, err error) (Answer, error) {
	return Answer{Location: path, Notice: notice}, err
}

// MaxRows is the most that one file holds.
const MaxRows = 10_000

// Download answers with a CSV file, unless err is set. No cell can become a formula.
func Download(filename string, rows [][]string, err error) (Answer, error) {
	return Answer{Filename: filename, Rows: rows}, err
}
