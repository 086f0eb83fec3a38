package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent"
)

type siteList struct {
	Sites []agent.SiteStatus `json:"sites"`
}

func sitesCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "sites",
		Short:   "Show each site's login, session and skills",
		Example: "  wayfare sites",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			ag, err := a.agent()
			if err != nil {
				return err
			}
			sites, err := ag.Sites()
			if err != nil {
				return err
			}
			if len(sites) == 0 {
				return a.print(siteList{sites}, "No site has a skill or a login yet.")
			}
			rows := []string{"SITE\tLOGIN\tSESSION\tSKILLS"}
			for _, s := range sites {
				login := s.Login
				if s.NeedsLogin && login == agent.LoginNone && s.Session != agent.SessionImported {
					login += " (needed)"
				}
				rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s", plain(s.Site), login, s.Session, listOf(s.Skills)))
			}
			return a.print(siteList{sites}, table(rows))
		},
	}
}
