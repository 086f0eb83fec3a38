package child

import (
	"fmt"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// noSetuidFixup is SECBIT_NO_SETUID_FIXUP; see capabilities(7).
const noSetuidFixup = 1 << 2

// start must be called on a locked thread.
func start(cmd *exec.Cmd) error {
	if cmd.SysProcAttr.Pdeathsig == 0 {
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	}
	if len(cmd.SysProcAttr.AmbientCaps) == 0 {
		return cmd.Start()
	}
	// access(2) ignores the capabilities of a user other than root unless this
	// bit is set. SysProcAttr has no field for it, so it is inherited from the thread.
	bits, err := unix.PrctlRetInt(unix.PR_GET_SECUREBITS, 0, 0, 0, 0)
	if err == nil {
		err = setSecureBits(bits | noSetuidFixup)
	}
	if err != nil {
		return fmt.Errorf("pass on capabilities: %w", err)
	}
	defer func() { _ = setSecureBits(bits) }() // The same call has just succeeded.
	return cmd.Start()
}

func setSecureBits(bits int) error {
	return unix.Prctl(unix.PR_SET_SECUREBITS, uintptr(bits), 0, 0, 0)
}
