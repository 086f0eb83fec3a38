package provision

import (
	"fmt"
	"io"
	"time"
)

// reminderEvery keeps a slow download from looking like a hang.
const reminderEvery = 15 * time.Second

// Step runs work, telling progress, which may be nil, that it has begun, that
// it is still going and how long it took. work must not write to progress.
func Step(progress io.Writer, title string, work func() error) error {
	if progress == nil {
		return work()
	}
	fmt.Fprintf(progress, "%s ...\n", title)
	began := time.Now()
	result := make(chan error, 1)
	go func() { result <- work() }()
	for {
		select {
		case <-time.After(reminderEvery):
			fmt.Fprintf(progress, "  still working after %.0f s\n", time.Since(began).Seconds())
		case err := <-result:
			if err == nil {
				fmt.Fprintf(progress, "  done in %.1f s\n", time.Since(began).Seconds())
			}
			return err
		}
	}
}
