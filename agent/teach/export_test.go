package teach

import (
	"time"
)

// StartEmpty starts a session that has no browser, which the bookkeeping does not touch.
func (ps *Pages) StartEmpty(failure error) (id string, _ error) {
	p := new(Session)
	err := ps.start(p, func() error { return failure })
	return p.ID, err
}

func (ps *Pages) SetIdle(idle time.Duration) { ps.idle = idle }
