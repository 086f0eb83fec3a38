package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/pause"
)

const (
	startTimeout = time.Minute
	startPoll    = 20 * time.Millisecond
)

// A daemon is a wayfared process that can be killed and started again, by one goroutine at a time.
type daemon struct {
	program, logPath string
	args             []string
	process          *child.Process
}

// start returns once the process has logged a line that matches ready, and gives that match.
func (d *daemon) start(ctx context.Context, ready *regexp.Regexp) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	log, err := os.OpenFile(d.logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	earlier, err := log.Stat()
	if err != nil {
		return nil, err
	}
	cmd := command(d.program, d.args...)
	cmd.Stdout, cmd.Stderr = log, log
	if d.process, err = child.Start(cmd); err != nil {
		return nil, err
	}
	for {
		ended := !d.Running()
		output, err := os.ReadFile(d.logPath)
		if err != nil {
			return nil, err
		}
		output = output[earlier.Size():]
		if ended {
			return nil, fmt.Errorf("wayfared ended as it started: %s", output)
		}
		if match := ready.FindSubmatch(output); match != nil {
			return match, nil
		}
		if err := pause.For(ctx, startPoll); err != nil {
			d.Kill()
			return nil, fmt.Errorf("wait for wayfared: %w: %s", err, output)
		}
	}
}

// Running reports whether the process is alive.
func (d *daemon) Running() bool {
	if d.process == nil {
		return false
	}
	select {
	case <-d.process.Done():
		return false
	default:
		return true
	}
}

// Kill is kill -9. It returns once the process is gone.
func (d *daemon) Kill() {
	if d.process != nil {
		d.process.StopWith(syscall.SIGKILL)
	}
}

// command keeps the settings of a real market, which may be in the environment, away from the rig's.
func command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool { return strings.HasPrefix(setting, "WAYFARED_") })
	return cmd
}
