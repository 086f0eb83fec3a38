package rig

import (
	"context"
	"regexp"
	"sync/atomic"
)

var servingLine = regexp.MustCompile(`"serving","address":"(.+?)","metrics":"(.+?)"`)

// A Replica is one `wayfared serve`. One goroutine at a time may start and kill it.
type Replica struct {
	daemon
	MetricsAddress string

	// address is nil while the replica is down.
	address atomic.Pointer[string]
}

// Start returns once the replica serves, on a new port.
func (r *Replica) Start(ctx context.Context) error {
	match, err := r.start(ctx, servingLine)
	if err != nil {
		return err
	}
	r.MetricsAddress = string(match[2])
	r.address.Store(new(string(match[1])))
	return nil
}

// Kill is kill -9. It returns once the process is gone.
func (r *Replica) Kill() {
	r.address.Store(nil)
	r.daemon.Kill()
}
