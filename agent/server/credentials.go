package server

import (
	"context"

	"github.com/wayfare-market/wayfare/agent"
)

const listedSites = 50

type credentialInput struct {
	Origin string `json:"origin,omitempty" jsonschema:"Such as https://example.com. Leave it out to list the sites that have a skill."`
}

type credentialOutput struct {
	Login   *agent.LoginRequest `json:"login,omitempty"`
	Sites   []siteLogin         `json:"sites"`
	Omitted int                 `json:"omitted,omitempty" jsonschema:"How many sites are left out. Ask for one by its origin."`
}

type siteLogin struct {
	Site       string `json:"site"`
	Login      string `json:"login" jsonschema:"One of none, saved and owner-only."`
	Session    string `json:"session" jsonschema:"One of none, kept, imported and expired."`
	NeedsLogin bool   `json:"needs_login"`
	Skills     int    `json:"skills"`
}

// credentialStatus lists only sites with a skill, since where else the person has accounts is their own business.
func (s *Service) credentialStatus(_ context.Context, in credentialInput) (credentialOutput, error) {
	out, asked := credentialOutput{Sites: []siteLogin{}}, ""
	if in.Origin != "" {
		login, err := s.agent.LoginStatus(in.Origin)
		if err != nil {
			return out, err
		}
		if asked, err = siteNamed(login.Origin); err != nil {
			return out, err
		}
		out.Login = &login
	}
	sites, err := s.agent.Sites()
	for _, site := range sites {
		if site.Site == asked || asked == "" && len(site.Skills) > 0 {
			out.Sites = append(out.Sites, siteLogin{site.Site, site.Login, site.Session, site.NeedsLogin, len(site.Skills)})
		}
	}
	if len(out.Sites) > listedSites {
		out.Sites, out.Omitted = out.Sites[:listedSites], len(out.Sites)-listedSites
	}
	return out, err
}

type originInput struct {
	Origin string `json:"origin" jsonschema:"Such as https://example.com."`
}

func (s *Service) requestCredential(ctx context.Context, in originInput) (agent.LoginRequest, error) {
	return s.agent.RequestLogin(ctx, in.Origin)
}
