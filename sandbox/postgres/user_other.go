//go:build !linux

package postgres

import (
	"fmt"
	"os"
	"syscall"
)

func processAttributes() *syscall.SysProcAttr { return nil }

// explain adds the remedy to the errors that root gets.
func explain(err error) error {
	if os.Geteuid() == 0 {
		return fmt.Errorf("%w\nPostgreSQL cannot run as root; run as an ordinary user", err)
	}
	return err
}
