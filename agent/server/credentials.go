package server

import (
	"context"
	"fmt"

	"al.essio.dev/pkg/shellescape"

	"github.com/wayfare-market/wayfare/agent/login"
	"github.com/wayfare-market/wayfare/agent/server/loginform"
	"github.com/wayfare-market/wayfare/agent/vault"
)

const listedSites = 50

// credentialTools report on logins and ask the person for them. They never see a secret.
type credentialTools struct{ logins *login.Service }

type loginOutput struct {
	login.State
	Next string `json:"next"`
}

// withNext adds what the caller should do about a login in that state.
func withNext(state login.State) loginOutput {
	out := loginOutput{State: state}
	command := fmt.Sprintf("run `wayfare vault set %s --username NAME` in their own terminal", shellescape.Quote(state.Origin))
	switch state.Status {
	case vault.LoginOwnerOnly:
		out.Next = "Only the person can use this login, with `wayfare run` in their own terminal."
	case vault.LoginSaved:
		out.Next = "Go on with the task. If the site refuses the login, have the person " + command + "."
	case vault.LoginNone:
		out.Next = "Request the login, or have the person " + command + "."
	case login.Declined:
		out.Next = "The person declined. Go on without this login."
	case login.Pending:
		if state.FormOpened {
			command = "fill in the form that has opened in their browser, or " + command
		}
		out.Next = "Have the person " + command + ", then check the status. Never ask for the password in the conversation."
	}
	return out
}

type credentialInput struct {
	Origin string `json:"origin,omitempty" jsonschema:"Such as https://example.com. Leave it out to list those with a login or a skill."`
}

type credentialOutput struct {
	Login   *loginOutput `json:"login,omitempty"`
	Sites   []siteLogin  `json:"sites"`
	Omitted int          `json:"omitted,omitempty" jsonschema:"How many sites are left out. Ask for one by its origin."`
}

type siteLogin struct {
	Site       string   `json:"site"`
	Login      string   `json:"login" jsonschema:"One of none, saved and owner-only."`
	Origins    []string `json:"origins,omitempty" jsonschema:"Those of its origins that have a saved login."`
	Session    string   `json:"session" jsonschema:"One of none, kept, imported and expired."`
	NeedsLogin bool     `json:"needs_login"`
	Skills     int      `json:"skills"`
}

// credentialStatus lists the sites with a login or a skill. It only counts those whose login is owner-only or came in a
// password manager's export, since that would tell a model every place where the person has an account.
func (s credentialTools) credentialStatus(_ context.Context, in credentialInput) (credentialOutput, error) {
	out, asked := credentialOutput{Sites: []siteLogin{}}, ""
	if in.Origin != "" {
		state, err := s.logins.Status(in.Origin)
		if err != nil {
			return out, err
		}
		if asked, err = siteNamed(state.Origin); err != nil {
			return out, err
		}
		out.Login = new(withNext(state))
	}
	sites, err := s.logins.Sites()
	for _, site := range sites {
		listedUnasked := asked == "" && len(site.Skills)+len(site.Named) > 0 && len(out.Sites) < listedSites
		switch {
		case site.Site == asked || listedUnasked:
			out.Sites = append(out.Sites, siteLogin{
				Site: site.Site, Login: site.Login, Origins: site.Named, Session: site.Session,
				NeedsLogin: site.NeedsLogin, Skills: len(site.Skills),
			})
		case asked == "" && (len(site.Skills) > 0 || site.Login != vault.LoginNone):
			out.Omitted++
		}
	}
	return out, err
}

type originInput struct {
	Origin string `json:"origin" jsonschema:"Such as https://example.com."`
}

func (s credentialTools) requestCredential(ctx context.Context, in originInput) (loginOutput, error) {
	state, err := s.logins.Request(ctx, in.Origin, loginform.Show)
	return withNext(state), err
}
