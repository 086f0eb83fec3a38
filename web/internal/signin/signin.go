// Package signin is the pages that sign a person in and out of the console, and the action that sets the theme.
package signin

import (
	"context"
	"encoding/base64"
	"errors"
	"regexp"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/auth"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Path is the sign-in page.
const Path = "/sign-in"

const home = "/account"

// Pages holds the use cases that the area calls.
type Pages struct {
	PublicURL string
	Sessions  Sessions
}

// Sessions signs people in and out.
type Sessions interface {
	Challenge() (nonce string)
	Message(address, nonce string) string
	SignInBySignature(ctx context.Context, wallet chain.Address, nonce string, signature []byte) (secret string, _ error)
	LinkedWallet(ctx context.Context, token string) (string, error)
	SignInByLink(ctx context.Context, token string) (secret string, _ error)
	SignOut(ctx context.Context, secret string) error
}

// Routes lists the area's pages and actions.
func (p Pages) Routes() []page.Route {
	return []page.Route{
		{Pattern: "GET " + Path, Role: page.Anyone, Serve: p.offer},
		{Pattern: "POST " + Path, Role: page.Anyone, Serve: p.bySignature},
		// Opening a link only asks for confirmation. A chat program may fetch it for a preview, which must not use it up.
		{Pattern: "GET " + auth.LinkPath, Role: page.Anyone, Serve: p.confirmLink},
		{Pattern: "POST " + auth.LinkPath, Role: page.Anyone, Serve: p.byLink},
		{Pattern: "POST /sign-out", Role: page.SignedIn, Serve: p.signOut},
		{Pattern: "POST /theme", Role: page.Anyone, Serve: p.setTheme},
	}
}

// localPath matches a path on this host. It refuses those that a browser reads as another host, such as //a.example.
var localPath = regexp.MustCompile(`^/([\w-][\w./?&=%:+~-]*)?$`)

func next(path, otherwise string) string {
	if localPath.MatchString(path) {
		return path
	}
	return otherwise
}

// walletPlaceholder stands for the address in the message, until the browser's wallet gives it.
const walletPlaceholder = "{wallet}"

func (p Pages) offer(r *page.Request) (page.Answer, error) {
	nonce := p.Sessions.Challenge()
	return page.Show("Sign in", offerPage(p.PublicURL, nonce, p.Sessions.Message(walletPlaceholder, nonce), r.Query("next")), nil)
}

func (p Pages) bySignature(r *page.Request) (page.Answer, error) {
	wallet, err := chain.ParseAddress(r.Field("wallet"))
	signature, undecodable := base64.StdEncoding.DecodeString(r.Field("signature"))
	if err != nil || undecodable != nil || len(signature) == 0 {
		return page.Answer{}, fault.Invalid.Errorf("the wallet gave no address or no signature")
	}
	secret, err := p.Sessions.SignInBySignature(r.Context(), wallet, r.Field("nonce"), signature)
	return p.signedIn(r, secret, next(r.Field("next"), home), err)
}

func (p Pages) confirmLink(r *page.Request) (page.Answer, error) {
	wallet, err := p.Sessions.LinkedWallet(r.Context(), r.Query("token"))
	return page.Show("Sign in", linkPage(wallet, r.Query("token"), r.Person != nil && r.Wallet().String() != wallet),
		withLinkAdvice(err))
}

// byLink always goes to the account page, and takes no "next". Otherwise an attacker could send a site's owner a link
// that signs in as the attacker and opens a claim's page, and the owner might publish the attacker's proof.
func (p Pages) byLink(r *page.Request) (page.Answer, error) {
	secret, err := p.Sessions.SignInByLink(r.Context(), r.Field("token"))
	return p.signedIn(r, secret, home, withLinkAdvice(err))
}

func withLinkAdvice(err error) error {
	if errors.Is(err, auth.ErrLinkGone) {
		return fault.WithAdvice(err, "; get another with `wayfare console`")
	}
	return err
}

func (p Pages) signedIn(r *page.Request, secret, path string, err error) (page.Answer, error) {
	if err == nil && r.Person != nil {
		err = p.Sessions.SignOut(r.Context(), r.Session)
	}
	return page.Answer{Location: path, Session: &secret}, err
}

func (p Pages) signOut(r *page.Request) (page.Answer, error) {
	return page.Answer{Location: "/", Notice: "You are signed out.", Session: new("")}, p.Sessions.SignOut(r.Context(), r.Session)
}

func (p Pages) setTheme(r *page.Request) (page.Answer, error) {
	if !slices.Contains(ui.Themes, r.Field("theme")) {
		return page.Answer{}, fault.Invalid.Errorf("there is no such theme")
	}
	return page.Answer{Location: next(r.Field("next"), "/"), Theme: r.Field("theme")}, nil
}
