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
// Data.Repairs, with its fault as a label. LookUp takes a path of the API.
//
// Furnished, each repository belongs to its crew, an organisation that both accounts own. An issue then has its
// instrument as the milestone, each report is also the file INSTRUMENT/CODE.txt, and there is a release and a wiki page.
var Gitea = Product{
	Name: "gitea",
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		prefix, err := provision.Conda(ctx, progress, "gitea", "gitea=1.25.5")
		return filepath.Join(prefix, "bin"), err
	},
	prepare:  prepareGitea,
	seedLive: seedGitea,
	lookUp: func(ctx context.Context, in *Installation, path string) (string, error) {
		client := NewClient(in.URL + "/api/v1")
		defer client.Close()
		client.UseBasicAuth(in.Data)
		return client.Get(ctx, path, nil)
	},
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
	for _, account := range in.Data.Accounts() {
		if err := child.Run(ctx, gitea("admin", "user", "create", "--username", account.Username,
			"--password", account.Password, "--email", account.Email(), "--must-change-password=false")); err != nil {
			return nil, err
		}
	}
	return gitea("web"), nil
}
