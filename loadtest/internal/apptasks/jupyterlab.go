package apptasks

import (
	"context"
	"net/url"
	"slices"

	"github.com/wayfare-market/wayfare/dev/apps"
)

func jupyterLab(d apps.Data) Suite {
	const (
		// Without "reset", JupyterLab would open whatever the last visit left open.
		start = "/lab?reset"
		file  = ".jp-DirListing-itemText"
	)
	openFolder := []string{"wait " + file, "wait-gone #jupyterlab-splash", "doubleclick " + file + " with {folder}"}
	folderCase := func(mark func(apps.Repair) string) func(int) Case {
		return func(n int) Case {
			station := Subject(d, n).Station
			return Reading(d, Inputs{"folder": station}, mark, apps.Repair{Station: station})
		}
	}
	return Suite{
		Product: apps.JupyterLab,
		SignIn: SignIn{
			// Signing in leads to a small page, since the task then loads the application itself.
			Start: "/login?next=/api/status", Steps: []string{"login", "press Enter", "wait-gone input[type=password]"},
			ByHand: func(ctx context.Context, c *apps.Client) error {
				page, err := c.Get(ctx, "/login", nil)
				if err != nil {
					return err
				}
				_, err = c.PostForm(ctx, "/login?next=/api/status",
					url.Values{"_xsrf": {between(page, `name="_xsrf" value="`, `"`)}, "password": {d.Password}})
				return err
			},
		},
		Tasks: []Task{{
			Name: "folder", Intent: "List the files in a folder", NeedsLogin: true,
			Start: start, Steps: slices.Concat(openFolder, []string{"wait " + file + " with journal.txt"}), Answer: file,
			Case: folderCase(code),
			ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
				return c.Get(ctx, "/api/contents/"+in["folder"], nil)
			},
		}, {
			Name: "file", Intent: "Read the journal in a folder", NeedsLogin: true,
			Start: start, Steps: slices.Concat(openFolder, []string{"doubleclick " + file + " with journal.txt"}),
			Answer: ".cm-content with Replaced",
			Case:   folderCase(serial),
			ByHand: func(ctx context.Context, c *apps.Client, in Inputs) (string, error) {
				return c.Get(ctx, "/api/contents/"+in["folder"]+"/journal.txt", nil)
			},
		}},
	}
}
