package chromium

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
)

// packageManagers holds, for each family of systems, the commands that install Chromium.
var packageManagers = [][][]string{
	{{"apt-get", "update"}, {"apt-get", "install", "-y", "--no-install-recommends", "chromium"}},
	{{"dnf", "install", "-y", "chromium"}},
	{{"zypper", "--non-interactive", "install", "chromium"}},
	{{"pacman", "-S", "--noconfirm", "chromium"}},
	{{"apk", "add", "chromium"}},
}

// Install returns the browser that Find finds. With none, it installs the
// system's package when run as root, and otherwise downloads rod's build.
func Install(ctx context.Context, progress io.Writer) (string, error) {
	bin, err := Find()
	if !errors.Is(err, ErrNotFound) {
		return bin, err
	}
	if commands := packageCommands(); commands != nil && os.Geteuid() == 0 {
		_, _ = fmt.Fprintln(progress, "Installing Chromium from the system's packages")
		if bin, err = installPackage(ctx, commands); err == nil {
			return bin, nil
		}
		_, _ = fmt.Fprintln(progress, err)
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	_, _ = fmt.Fprintln(progress, "Downloading Chromium")
	if bin, err = installDownload(ctx, progress); err != nil {
		return "", fmt.Errorf("download Chromium: %w\nInstead, %s", err, Advice())
	}
	return bin, nil
}

func installPackage(ctx context.Context, commands [][]string) (string, error) {
	for _, args := range commands {
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Env = append(os.Environ(), "DEBIAN_FRONTEND=noninteractive")
		if output, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, lastLines(output))
		}
	}
	bin, err := Find()
	if err != nil {
		return "", err
	}
	return bin, checkStarts(ctx, bin)
}

func installDownload(ctx context.Context, progress io.Writer) (string, error) {
	download, err := newDownload(ctx)
	if err != nil {
		return "", err
	}
	download.Logger = log.New(progress, "", 0)
	// Unpacked aside and moved once it runs, so that Find never returns half a browser.
	root, dir, bin := download.RootDir, download.Dir(), download.BinPath()
	if err := os.MkdirAll(root, 0o755); err != nil {
		return "", err
	}
	if download.RootDir, err = os.MkdirTemp(root, "partial-"); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(download.RootDir) }()
	if err := download.Download(); err != nil {
		return "", err
	}
	if err := checkStarts(ctx, download.BinPath()); err != nil {
		return "", err
	}
	return bin, os.Rename(download.Dir(), dir)
}

// checkStarts catches a build whose shared libraries are missing, or a package that is only a stub.
func checkStarts(ctx context.Context, bin string) error {
	if runtime.GOOS != "linux" {
		return nil
	}
	if output, err := exec.CommandContext(ctx, bin, "--version").CombinedOutput(); err != nil {
		return fmt.Errorf("%s does not start: %w\n%s", bin, err, lastLines(output))
	}
	return nil
}

func packageCommands() [][]string {
	for _, commands := range packageManagers {
		if _, err := exec.LookPath(commands[0][0]); err == nil {
			return commands
		}
	}
	return nil
}

// Advice says how a person installs the browser on this system.
func Advice() string {
	how := "install Chromium or Chrome"
	switch commands := packageCommands(); {
	case runtime.GOOS == "darwin":
		how = "run `brew install --cask google-chrome`"
	case runtime.GOOS == "windows":
		how = "run `winget install Google.Chrome`"
	case commands != nil:
		var lines []string
		for _, args := range commands {
			lines = append(lines, "sudo "+strings.Join(args, " "))
		}
		how = "run `" + strings.Join(lines, " && ") + "`"
	}
	return how + ", or set " + setting + " to the browser's path"
}

func lastLines(output []byte) string {
	lines := slices.Collect(strings.Lines(strings.TrimSpace(string(output))))
	return strings.Join(lines[max(0, len(lines)-5):], "")
}
