package provision

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"
)

// defaultPatience bounds a server's silence, not a download: a slow link is
// given all the time it needs.
const defaultPatience = 30 * time.Second

var errStalled = errors.New("the server stopped answering")

// File is something to download.
type File struct {
	URL string
	// SHA256 is the digest, in hex, that the contents must have.
	SHA256 string
	// Unpinned accepts any contents, for a file that the user chose.
	Unpinned bool
	// Patience is how long the server may stay silent; 30 seconds if zero.
	Patience time.Duration
}

// Download saves f as path. It is for use inside Once, which discards what a failure leaves.
func (f File) Download(ctx context.Context, path string) error {
	saved, err := os.Create(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	err = fetch(ctx, f.URL, io.MultiWriter(saved, hash), cmp.Or(f.Patience, defaultPatience))
	if err := errors.Join(err, saved.Close()); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); !f.Unpinned && got != f.SHA256 {
		return fmt.Errorf("download %s: its SHA-256 is %s, not the expected %.64q", f.URL, got, f.SHA256)
	}
	return nil
}

func fetch(ctx context.Context, url string, to io.Writer, patience time.Duration) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() { cancel(errStalled) })
	defer watchdog.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return fmt.Errorf("download: %w", err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("download: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("download %s: %s", url, response.Status)
	}
	if _, err := io.Copy(io.MultiWriter(to, heartbeat{watchdog, patience}), response.Body); err != nil {
		return fmt.Errorf("download %s: %w", url, err)
	}
	return nil
}

// heartbeat postpones a watchdog whenever bytes arrive.
type heartbeat struct {
	watchdog *time.Timer
	patience time.Duration
}

func (h heartbeat) Write(p []byte) (int, error) {
	h.watchdog.Reset(h.patience)
	return len(p), nil
}
