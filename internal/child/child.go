// Package child runs other programs so that none outlives its owner. Each runs
// in a process group of its own, which ends with it. On Linux the kernel also
// ends the program when this process dies, even by SIGKILL.
package child

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"time"
)

const (
	// stopGrace is how long a program may take to shut down by itself.
	stopGrace = 10 * time.Second
	// outputGrace bounds the wait for output pipes that a descendant holds open.
	outputGrace = time.Second
)

// Process is a started program.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

// Start starts cmd and waits for it in the background, so the caller must not
// call cmd.Wait. A Pdeathsig that cmd already has is kept; the default is SIGKILL.
func Start(cmd *exec.Cmd) (*Process, error) {
	isolate(cmd)
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = outputGrace
	}
	p := &Process{cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends Pdeathsig when the starting thread ends, not the process,
		// so this goroutine keeps its thread for as long as the program runs.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := start(cmd)
		started <- err
		if err != nil {
			return
		}
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			p.err = err
		}
		signalGroup(cmd.Process, syscall.SIGKILL)
		close(p.done)
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", filepath.Base(cmd.Path), err)
	}
	return p, nil
}

// Done is closed once the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait blocks until the program has ended, and returns what exec.Cmd.Wait would.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stop asks the program's group to end, kills it after ten seconds, and returns
// once the program is gone. It may be called again, and concurrently.
func (p *Process) Stop() { p.StopWith(syscall.SIGTERM) }

// StopWith is Stop for a program that shuts down on another signal than SIGTERM.
func (p *Process) StopWith(signal syscall.Signal) { p.stop(signal, stopGrace) }

func (p *Process) stop(signal syscall.Signal, grace time.Duration) {
	select {
	case <-p.done:
		return // Its id may belong to another process by now.
	default:
	}
	signalGroup(p.cmd.Process, signal)
	select {
	case <-p.done:
	case <-time.After(grace):
		signalGroup(p.cmd.Process, syscall.SIGKILL)
		<-p.done
	}
}
