// Package chromium finds, installs and launches the browser. A launched browser
// answers only its parent, over pipes, and does not outlive it.
package chromium

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/go-rod/rod/lib/launcher"

	"github.com/wayfare-market/wayfare/internal/provision"
)

const setting = "WAYFARE_CHROMIUM"

// ErrNotFound means that no browser is installed, and that Install may help.
var ErrNotFound = errors.New("no Chromium or Chrome was found")

// Find returns the browser that WAYFARE_CHROMIUM names, else one from PATH or
// the usual places, else one that Install downloaded.
func Find() (string, error) {
	if name := os.Getenv(setting); name != "" {
		bin, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("%s must name a Chromium or Chrome program: %w", setting, err)
		}
		return bin, nil
	}
	// rod's list mixes names with absolute paths, so it would let /usr/bin outrank PATH.
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"} {
		if bin, err := exec.LookPath(name); err == nil {
			return bin, nil
		}
	}
	if bin, found := launcher.LookPath(); found {
		return bin, nil
	}
	if download, err := newDownload(context.Background()); err == nil {
		if bin, err := exec.LookPath(download.BinPath()); err == nil {
			return bin, nil
		}
	}
	return "", fmt.Errorf("%w: %s", ErrNotFound, Advice())
}

// newDownload describes rod's build of Chromium, kept in the user's cache folder.
func newDownload(ctx context.Context) (*launcher.Browser, error) {
	cache, err := provision.Cache()
	if err != nil {
		return nil, err
	}
	download := launcher.NewBrowser()
	download.Context = ctx
	download.RootDir = filepath.Join(cache, "chromium")
	// Only the makers' hosts: rod would also race a third party's mirror.
	download.Hosts = []launcher.Host{launcher.HostGoogle, launcher.HostPlaywright}
	return download, nil
}
