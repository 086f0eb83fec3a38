package apps

import (
	"context"
	"io"
	"os/exec"
	"strconv"

	"github.com/wayfare-market/wayfare/internal/provision"
)

// Mercurial serves a repository for each station. Each repair is a changeset by its crew, in the order of Data.Repairs,
// which adds its report as INSTRUMENT/CODE.txt and as a line of INSTRUMENT/journal.txt. Its branch is the fault, its
// tag the code and its bookmark the serial. There are no accounts.
var Mercurial = Product{
	Name: "mercurial",
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		return provision.Python(ctx, progress, "mercurial", "mercurial==7.2.4")
	},
	prepare: func(ctx context.Context, in *Installation) (*exec.Cmd, error) {
		if err := in.write("web.conf", "[paths]\n/ = repositories/*\n"); err != nil {
			return nil, err
		}
		err := in.runPython(ctx, mercurialSeed)
		return in.command("hg", "serve", "--web-conf", "web.conf", "--address", host, "--port", strconv.Itoa(in.Port)), err
	},
}

const mercurialSeed = `
from pathlib import Path
from mercurial import dispatch, initialization, main_script
initialization.init()

def hg(*args):
    if dispatch.dispatch(main_script.request([b"--quiet"] + [str(a).encode() for a in args])):
        sys.exit(f"hg {args} failed")

for r in repairs:
    root = Path("repositories", r["station"])
    if not root.exists():
        hg("init", root)
    folder = root / r["instrument"]
    folder.mkdir(exist_ok=True)
    (folder / (r["code"] + ".txt")).write_text(r["report"] + "\n")
    with open(folder / "journal.txt", "a") as journal:
        print(r["report"], file=journal)
    hg("-R", root, "branch", "--force", r["fault"])
    hg("-R", root, "commit", "--addremove", "--user", r["crew"], "--message", r["title"])
    hg("-R", root, "tag", "--local", r["code"])
    hg("-R", root, "bookmark", "--inactive", r["serial"])
`
