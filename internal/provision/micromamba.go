package provision

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const micromambaRelease = "https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0"

// condaPlatforms gives conda's name for each of Go's platforms.
var condaPlatforms = map[string]string{
	"linux/amd64":   "linux-64",
	"linux/arm64":   "linux-aarch64",
	"darwin/amd64":  "osx-64",
	"darwin/arm64":  "osx-arm64",
	"windows/amd64": "win-64",
}

// fetchMicromamba returns the path of the micromamba published under release.
func fetchMicromamba(ctx context.Context, progress io.Writer, release string) (string, error) {
	program := "micromamba"
	if runtime.GOOS == "windows" {
		program += ".exe"
	}
	dir, err := Once(ctx, "micromamba", release, func(dir string) error {
		return Step(progress, "Downloading micromamba", func() error {
			return downloadMicromamba(ctx, release, filepath.Join(dir, program))
		})
	})
	if err != nil {
		return "", fmt.Errorf("%w\nCheck the connection (behind a proxy, set HTTPS_PROXY), or put micromamba, mamba or conda on PATH, "+
			`for example with: "${SHELL}" <(curl -L https://micro.mamba.pm/install.sh)`, err)
	}
	return filepath.Join(dir, program), nil
}

func downloadMicromamba(ctx context.Context, release, path string) error {
	platform, ok := condaPlatforms[runtime.GOOS+"/"+runtime.GOARCH]
	if !ok {
		return fmt.Errorf("there is no release for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	url := release + "/micromamba-" + platform
	var checksum strings.Builder
	if err := fetch(ctx, url+".sha256", &checksum, defaultPatience); err != nil {
		return err
	}
	digest, _, _ := strings.Cut(strings.TrimSpace(checksum.String()), " ")
	if err := (File{URL: url, SHA256: digest}).Download(ctx, path); err != nil {
		return err
	}
	return os.Chmod(path, 0o755)
}
