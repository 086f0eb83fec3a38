package child

import (
	"os"
	"os/exec"
)

// Windows has no signal that asks a program to end, so it is killed, alone.

func isolate(*exec.Cmd)                 {}
func terminateGroup(leader *os.Process) { killGroup(leader) }
func killGroup(leader *os.Process)      { _ = leader.Kill() }
