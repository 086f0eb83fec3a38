package chain

import "syscall"

// Kill ends the adapter as kill -9 does.
func (c *Chain) Kill() {
	c.process.StopWith(syscall.SIGKILL)
}
