package apps

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/wayfare-market/wayfare/internal/provision"
)

// JupyterLab has a folder for each station. It holds a file for each repair, named by its code, and journal.txt with
// all their reports. Everything needs the account's password, and there is no username. LookUp lists the
// files that match a pattern.
var JupyterLab = Product{
	Name: "jupyterlab", PasswordOnly: true,
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		prefix, err := provision.Conda(ctx, progress, "jupyterlab", "jupyterlab=4.6.4", "python=3.12")
		return filepath.Join(prefix, "bin"), err
	},
	prepare: prepareJupyterLab,
	lookUp: func(_ context.Context, in *Installation, pattern string) (string, error) {
		paths, err := fs.Glob(os.DirFS(in.path("files")), pattern)
		return strings.Join(paths, "\n"), err
	},
}

func prepareJupyterLab(_ context.Context, in *Installation) (*exec.Cmd, error) {
	for _, station := range in.Data.Stations {
		var journal strings.Builder
		for _, r := range in.Data.Like(Repair{Station: station}) {
			fmt.Fprintln(&journal, r.Report)
			if err := in.write(filepath.Join("files", station, r.Code+".txt"), r.Title); err != nil {
				return nil, err
			}
		}
		if err := in.write(filepath.Join("files", station, "journal.txt"), journal.String()); err != nil {
			return nil, err
		}
	}
	const salt = "weather"
	hashed := fmt.Sprintf("sha256:%s:%x", salt, sha256.Sum256([]byte(in.Data.Password+salt)))
	return in.command("jupyter-lab", "--no-browser", "--allow-root", "--log-level=WARN",
		"--ip="+host, "--port="+strconv.Itoa(in.Port), "--ServerApp.port_retries=0",
		"--ServerApp.root_dir="+in.path("files"), "--PasswordIdentityProvider.hashed_password="+hashed,
		// These would call other hosts.
		"--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
		"--LabApp.extension_manager=readonly",
		// The check for a stale build runs Node.js at each page load, where that is installed.
		`--LabApp.tornado_settings={"page_config_data": {"buildCheck": False, "buildAvailable": False}}`,
	), nil
}
