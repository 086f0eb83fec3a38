package apps

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"os/user"
	"path/filepath"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/provision"
)

// Gitea has a public repository of the account's for each station. Each repair is an issue there, in the order of
// Data.Repairs, with its fault as a label.
var Gitea = Product{
	Name: "gitea",
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		prefix, err := provision.Conda(ctx, progress, "gitea", "gitea=1.25.5")
		return filepath.Join(prefix, "bin"), err
	},
	prepare:  prepareGitea,
	seedLive: seedGitea,
}

// giteaSettings leave Gitea's pages as they come, and turn off whatever would call another host.
const giteaSettings = `RUN_USER = %s
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true

[server]
HTTP_ADDR = ` + host + `
HTTP_PORT = %d
ROOT_URL = %s/
OFFLINE_MODE = true
DISABLE_SSH = true

[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL

[security]
INSTALL_LOCK = true

[indexer]
; The default indexer works in the background, so a search could miss an issue that was just seeded.
ISSUE_INDEXER_TYPE = db

[cron.update_checker]
ENABLED = false

[log]
LEVEL = Warn
`

func prepareGitea(ctx context.Context, in *Installation) (*exec.Cmd, error) {
	me, err := user.Current()
	if err != nil {
		return nil, err
	}
	if err := in.write("app.ini", fmt.Sprintf(giteaSettings, me.Username, in.Port, in.PublicURL)); err != nil {
		return nil, err
	}
	gitea := func(args ...string) *exec.Cmd {
		return in.command("gitea", append([]string{"--work-path", in.Dir, "--config", in.path("app.ini")}, args...)...)
	}
	if err := child.Run(ctx, gitea("migrate")); err != nil {
		return nil, err
	}
	return gitea("web"), child.Run(ctx, gitea("admin", "user", "create", "--username", in.Data.Username,
		"--password", in.Data.Password, "--email", in.Data.Username+"@weather.test", "--must-change-password=false"))
}

// A giteaObject has the fields of a token, a repository or a label that seeding sends or reads.
type giteaObject struct {
	ID     int      `json:"id,omitempty"`
	Name   string   `json:"name,omitempty"`
	Scopes []string `json:"scopes,omitempty"`
	Token  string   `json:"sha1,omitempty"`
	Color  string   `json:"color,omitempty"`
}

type giteaIssue struct {
	Title  string `json:"title"`
	Body   string `json:"body"`
	Labels []int  `json:"labels"`
}

func seedGitea(ctx context.Context, in *Installation) error {
	client := NewClient(in.URL + "/api/v1")
	defer client.Close()
	// Gitea hashes a password anew for each request, which would take most of the seeding's time.
	client.UseBasicAuth(in.Data)
	granted, err := PostJSON[giteaObject](ctx, client, "/users/"+in.Data.Username+"/tokens",
		giteaObject{Name: "seeding", Scopes: []string{"all"}})
	if err != nil {
		return err
	}
	client.Header.Set("Authorization", "token "+granted.Token)
	for _, station := range in.Data.Stations {
		if err := seedGiteaRepository(ctx, client, in.Data, station); err != nil {
			return err
		}
	}
	return nil
}

func seedGiteaRepository(ctx context.Context, client *Client, d Data, station string) error {
	if _, err := PostJSON[giteaObject](ctx, client, "/user/repos", giteaObject{Name: station}); err != nil {
		return err
	}
	repository := "/repos/" + d.Username + "/" + station
	labels := map[string]int{}
	for _, fault := range d.Faults {
		label, err := PostJSON[giteaObject](ctx, client, repository+"/labels", giteaObject{Name: fault, Color: "#b8860b"})
		if err != nil {
			return err
		}
		labels[fault] = label.ID
	}
	for _, r := range d.Like(Repair{Station: station}) {
		issue := giteaIssue{Title: r.Title, Body: r.Report, Labels: []int{labels[r.Fault]}}
		if _, err := PostJSON[giteaObject](ctx, client, repository+"/issues", issue); err != nil {
			return err
		}
	}
	return nil
}
