package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/agent/vault"
)

type siteList struct {
	Sites []vault.SiteStatus `json:"sites"`
}

func (g vaultCommands) sitesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "sites",
		Short:   "Show each site's login, session and skills",
		Example: "  wayfare sites",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			sites, err := g.logins.Sites()
			if err != nil {
				return err
			}
			if len(sites) == 0 {
				return g.term.print(siteList{sites}, "No site has a skill or a login yet.")
			}
			rows := []string{"SITE\tLOGIN\tSESSION\tSKILLS"}
			for _, s := range sites {
				login := s.Login
				if s.NeedsLogin && login == vault.LoginNone && s.Session != vault.SessionImported {
					login += " (needed)"
				}
				rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s", plain(s.Site), login, s.Session, listOf(s.Skills)))
			}
			return g.term.print(siteList{sites}, table(rows))
		},
	}
}
