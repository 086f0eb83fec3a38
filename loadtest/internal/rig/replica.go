package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/pause"
)

const (
	startTimeout = time.Minute
	startPoll    = 20 * time.Millisecond
)

var servingLine = regexp.MustCompile(`"serving","address":"(.+?)","metrics":"(.+?)"`)

// A Replica is one `wayfared serve`. One goroutine at a time may start and kill it.
type Replica struct {
	MetricsAddress string

	program, logPath string
	args             []string
	process          *child.Process
	// address is nil while the replica is down.
	address atomic.Pointer[string]
}

// Start returns once the replica serves, on a new port.
func (r *Replica) Start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	log, err := os.OpenFile(r.logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	earlier, err := log.Stat()
	if err != nil {
		return err
	}
	cmd := command(r.program, r.args...)
	cmd.Stdout, cmd.Stderr = log, log
	if r.process, err = child.Start(cmd); err != nil {
		return err
	}
	for {
		ended := !r.Running()
		output, err := os.ReadFile(r.logPath)
		if err != nil {
			return err
		}
		output = output[earlier.Size():]
		if ended {
			return fmt.Errorf("wayfared ended as it started: %s", output)
		}
		if match := servingLine.FindSubmatch(output); match != nil {
			r.MetricsAddress = string(match[2])
			r.address.Store(new(string(match[1])))
			return nil
		}
		if err := pause.For(ctx, startPoll); err != nil {
			r.Kill()
			return fmt.Errorf("wait for wayfared: %w: %s", err, output)
		}
	}
}

// Running reports whether the replica's process is alive.
func (r *Replica) Running() bool {
	if r.process == nil {
		return false
	}
	select {
	case <-r.process.Done():
		return false
	default:
		return true
	}
}

// Kill is kill -9. It returns once the process is gone.
func (r *Replica) Kill() {
	r.address.Store(nil)
	if r.process != nil {
		r.process.StopWith(syscall.SIGKILL)
	}
}

// command keeps the settings of a real market, which may be in the environment, away from the rig's.
func command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "WAYFARED_") })
	return cmd
}
