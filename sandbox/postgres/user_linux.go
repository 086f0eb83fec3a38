package postgres

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const nobody = 65534

// processAttributes makes PostgreSQL, which refuses root, run as nobody in
// root's place. It keeps root's access to files and no other privilege, because
// its programs and data usually lie under /root, which only root may enter.
// A user namespace would do the same, but containers forbid those by default.
func processAttributes() *syscall.SysProcAttr {
	// On SIGQUIT the server ends its sessions and frees its shared memory at once.
	attributes := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		attributes.AmbientCaps = []uintptr{unix.CAP_DAC_OVERRIDE}
	}
	return attributes
}

// explain adds the remedy to the errors of a root that may not become nobody.
func explain(err error) error {
	if os.Geteuid() == 0 && (errors.Is(err, syscall.EPERM) || errors.Is(err, syscall.EINVAL)) {
		return fmt.Errorf("%w\nPostgreSQL cannot run as root, and this root may not switch to user %d. "+
			"Run as an ordinary user, or allow the capabilities SETUID, SETGID, SETPCAP, KILL and DAC_OVERRIDE", err, nobody)
	}
	return err
}
