// Package signin is the ways in and out of the console, and the visitor's theme.
package signin

import (
	"encoding/base64"
	"regexp"
	"slices"

	"github.com/wayfare-market/wayfare/marketplace/access"
	"github.com/wayfare-market/wayfare/marketplace/fault"
	"github.com/wayfare-market/wayfare/web/internal/page"
	"github.com/wayfare-market/wayfare/web/internal/ui"
	"github.com/wayfare-market/wayfare/x402/chain"
)

// Path is the sign-in page.
const Path = "/sign-in"

const home = "/account"

// Routes lists the area's pages and actions.
func Routes() []page.Route {
	return []page.Route{
		{Pattern: "GET " + Path, Role: page.Anyone, Serve: offer},
		{Pattern: "POST " + Path, Role: page.Anyone, Serve: bySignature},
		// Opening a link uses nothing up, since a chat program may fetch it for a preview.
		{Pattern: "GET " + access.LinkPath, Role: page.Anyone, Serve: confirmLink},
		{Pattern: "POST " + access.LinkPath, Role: page.Anyone, Serve: byLink},
		{Pattern: "POST /sign-out", Role: page.SignedIn, Serve: signOut},
		{Pattern: "POST /theme", Role: page.Anyone, Serve: setTheme},
	}
}

// localPath leaves out what a browser would read as another host.
var localPath = regexp.MustCompile(`^/([\w-][\w./?&=%:+~-]*)?$`)

func next(path, otherwise string) string {
	if localPath.MatchString(path) {
		return path
	}
	return otherwise
}

// walletMark stands for the address in the message, until the browser's wallet gives it.
const walletMark = "{wallet}"

func offer(v *page.Visit) (page.Answer, error) {
	nonce := v.Access.Challenge()
	return page.Show("Sign in", offerPage(v.PublicURL, nonce, v.Access.Message(walletMark, nonce), v.Query("next")), nil)
}

func bySignature(v *page.Visit) (page.Answer, error) {
	wallet, err := chain.ParseAddress(v.Field("wallet"))
	signature, undecodable := base64.StdEncoding.DecodeString(v.Field("signature"))
	if err != nil || undecodable != nil || len(signature) == 0 {
		return page.Answer{}, fault.Invalid.Errorf("the wallet gave no address or no signature")
	}
	secret, err := v.Access.SignInBySignature(v.Context(), wallet, v.Field("nonce"), signature)
	return signedIn(v, secret, next(v.Field("next"), home), err)
}

func confirmLink(v *page.Visit) (page.Answer, error) {
	wallet, err := v.Access.LinkedWallet(v.Context(), v.Query("token"))
	return page.Show("Sign in", linkPage(wallet, v.Query("token"), v.Person != nil && v.Wallet().String() != wallet), err)
}

// byLink always leads to the account, so that a stranger's link cannot lead to a page with the stranger's proof to publish.
func byLink(v *page.Visit) (page.Answer, error) {
	secret, err := v.Access.SignInByLink(v.Context(), v.Field("token"))
	return signedIn(v, secret, home, err)
}

func signedIn(v *page.Visit, secret, path string, err error) (page.Answer, error) {
	if err == nil && v.Person != nil {
		err = v.Access.SignOut(v.Context(), v.Session)
	}
	return page.Answer{Location: path, Session: &secret}, err
}

func signOut(v *page.Visit) (page.Answer, error) {
	return page.Answer{Location: "/", Notice: "You are signed out.", Session: new("")}, v.Access.SignOut(v.Context(), v.Session)
}

func setTheme(v *page.Visit) (page.Answer, error) {
	if !slices.Contains(ui.Themes, v.Field("theme")) {
		return page.Answer{}, fault.Invalid.Errorf("there is no such theme")
	}
	return page.Answer{Location: next(v.Field("next"), "/"), Theme: v.Field("theme")}, nil
}
