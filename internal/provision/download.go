package provision

import (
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

// stallLimit is how long a server may stay silent, before or during its answer.
// A slow link is given all the time it needs.
const stallLimit = 30 * time.Second

var errStalled = errors.New("the server stopped answering")

// Download saves url as path, and fails unless the contents have the SHA-256
// digest given in hex. It is for use inside Once, which discards a failure's file.
func Download(ctx context.Context, url, path, digest string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	hash := sha256.New()
	if err := errors.Join(fetch(ctx, url, io.MultiWriter(file, hash), stallLimit), file.Close()); err != nil {
		return err
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != digest {
		return fmt.Errorf("download %s: its SHA-256 is %s, not the expected %.64q", url, got, digest)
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
