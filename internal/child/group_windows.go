package child

import (
	"os"
	"os/exec"
	"syscall"
)

func isolate(*exec.Cmd) {}

// signalGroup kills the leader alone: Windows has no signal that asks a program to end.
func signalGroup(leader *os.Process, _ syscall.Signal) { _ = leader.Kill() }
