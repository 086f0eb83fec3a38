package api

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// A ListedGround is the proving ground on which a listed skill passed.
type ListedGround struct {
	Origin string `json:"origin"`
	// Vouched is set while an admin vouches for the ground. Without that, a pass there is only its owner's word.
	Vouched bool `json:"vouched"`
	// PasswordOnly is set if the skill signs in or writes, and the ground's sign-in has no username. It then passed in two
	// sessions, which may be of one account.
	PasswordOnly bool `json:"password_only,omitempty"`
}

// A GroundOffer offers an origin for tests, or replaces the logins of one that the wallet offers already.
type GroundOffer struct {
	Origin string `json:"origin"`
	// SignIn may be left out if the origin's front page has a sign-in form or links to one, or to keep what was given before.
	SignIn GroundSignIn `json:"sign_in,omitzero"`
	// Logins are two throwaway accounts. No answer ever holds them. If the sign-in takes a password alone, both have no
	// username and may share the password. A ground of the kind none has no logins.
	Logins []GroundLogin `json:"logins"`
}

// A GroundLogin is one account of a proving ground.
type GroundLogin struct {
	Username string `json:"username"`
	Password string `json:"password"`
}

// A GroundSignIn says where a ground takes a login. The market sends its passwords nowhere else.
type GroundSignIn struct {
	// Kind is page (the default) for a page with a form, form or json for a POST that no page shows, or basic.
	// It is none for a product with no accounts, where only guests' reads are verified.
	Kind string `json:"kind,omitempty"`
	// Path, with any query, is the page, the address of the POST, or an address that checks HTTP Basic authentication.
	Path string `json:"path,omitempty"`
	// UsernameField and PasswordField default to username and password in a POST. Nested JSON is named as in user.name.
	UsernameField string `json:"username_field,omitempty"`
	PasswordField string `json:"password_field,omitempty"`
	// SessionField names a field or a header that carries the session, if neither its name nor the ground's pages show so.
	SessionField string `json:"session_field,omitempty"`
	// OtherFields are the rest of what a sign-in may send. A field must have the value that is given, unless that is empty.
	OtherFields map[string]string `json:"other_fields,omitempty"`
}

// A Ground is a proving ground, as its owner and admins see it.
type Ground struct {
	Origin    string       `json:"origin"`
	Owner     string       `json:"owner"`
	SignIn    GroundSignIn `json:"sign_in"`
	OfferedAt time.Time    `json:"offered_at"`
	Vouched   bool         `json:"vouched"`
	// LockedOutAt is set while a login is refused. LockedOutAfter is the skill that had just run, if the logins worked before it.
	LockedOutAt    *time.Time `json:"locked_out_at,omitempty"`
	LockedOutAfter string     `json:"locked_out_after,omitempty"`
	// WritesToday counts the writes of this UTC day.
	WritesToday int `json:"writes_today"`
}

// Grounds are proving grounds, by origin.
type Grounds struct {
	Grounds []Ground `json:"grounds"`
}

// A ReadBack says how the market sees that a write took effect. It names either a Page or a Skill.
//
// Its values, like the probe's, may hold {fresh} or {fresh:NAME} for a value that is new in each run, {account} for the
// name of the account that is signed in, and {made:POINTER} for a value of the setup's result.
type ReadBack struct {
	// Page is a path of the installation, with any query.
	Page string `json:"page,omitempty"`
	// Skill is a listed read of the same ground, and Inputs are its inputs.
	Skill  string            `json:"skill,omitempty"`
	Inputs map[string]string `json:"inputs,omitempty"`
	// Setup is a listed write that first makes the record which the skill changes or deletes.
	Setup       string            `json:"setup,omitempty"`
	SetupInputs map[string]string `json:"setup_inputs,omitempty"`
	// Gone says that the skill takes the setup's fresh values out of the read.
	Gone bool `json:"gone,omitempty"`
}

// OfferGround offers a proving ground, or replaces its logins. The market tries both before it accepts them.
func (o SiteOwnerClient) OfferGround(ctx context.Context, offer GroundOffer) (Ground, error) {
	return signed[Ground](ctx, o.client, http.MethodPost, "/v1/grounds", offer)
}

// Grounds lists the wallet's proving grounds.
func (o SiteOwnerClient) Grounds(ctx context.Context) (Grounds, error) {
	return signed[Grounds](ctx, o.client, http.MethodGet, "/v1/grounds", nil)
}

// WithdrawGround ends a proving ground and erases its logins. It returns the wallet's grounds that are left.
func (o SiteOwnerClient) WithdrawGround(ctx context.Context, origin string) (Grounds, error) {
	return signed[Grounds](ctx, o.client, http.MethodDelete, "/v1/grounds?origin="+url.QueryEscape(origin), nil)
}
