//go:build unix

package chromium

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// passPipes gives the browser descriptors 3 and 4, and a process group that Ctrl-C does not reach.
func passPipes(cmd *exec.Cmd, reads, writes *os.File) error {
	cmd.ExtraFiles = []*os.File{reads, writes}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return nil
}

func killTree(browser *os.Process) {
	_ = syscall.Kill(-browser.Pid, syscall.SIGKILL) // It fails when the group is already gone.
}

// watcher waits for the end of its input, which comes when this process dies. It
// gives the browser a moment to save its profile, kills what is left and removes the folder.
const watcher = `read -r _; sleep 2; kill -s KILL -- "-$1"; sleep 1; rm -rf "$2"`

// watch arranges the clean-up that this process cannot do after a kill -9.
func watch(browser *os.Process, dir string) (dismiss func(), err error) {
	cmd := exec.Command("/bin/sh", "-c", watcher, "wayfare-browser-watcher", strconv.Itoa(browser.Pid), dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// cmd holds the pipe open until Wait.
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}, nil
}
