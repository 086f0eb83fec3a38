package child

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// family is a script that starts a grandchild, says so, and waits.
const family = "sleep 600 & echo ready; wait"

// watch starts cmd and waits for its first line. The function that it returns
// requires the end of every process that inherited cmd's output.
func watch(t *testing.T, cmd *exec.Cmd) (p *Process, requireAllGone func()) {
	t.Helper()
	read, write, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _ = read.Close() })
	require.NoError(t, read.SetDeadline(time.Now().Add(30*time.Second)))
	cmd.Stdout = write
	p, err = Start(cmd)
	require.NoError(t, err)
	t.Cleanup(p.Stop)
	require.NoError(t, write.Close())
	output := bufio.NewReader(read)
	_, err = output.ReadString('\n')
	require.NoError(t, err)
	return p, func() {
		t.Helper()
		_, err := io.ReadAll(output)
		require.NoError(t, err, "a process is still running")
	}
}

func shell(script string) *exec.Cmd { return exec.Command("/bin/sh", "-c", script) }

func TestStopLetsTheWholeGroupEndCleanly(t *testing.T) {
	p, requireAllGone := watch(t, shell("trap 'exit 0' TERM; "+family))
	p.Stop()
	require.NoError(t, p.Wait())
	requireAllGone()
}

func TestStopKillsWhatIgnoresTheSignal(t *testing.T) {
	p, requireAllGone := watch(t, shell("trap '' TERM; "+family))
	p.stop(syscall.SIGTERM, time.Millisecond)
	require.ErrorContains(t, p.Wait(), "killed")
	requireAllGone()
}

func TestAGroupEndsWithItsLeader(t *testing.T) {
	p, requireAllGone := watch(t, shell("sleep 600 & echo ready"))
	<-p.Done()
	requireAllGone()
}

func TestAChildDiesWithAKilledParent(t *testing.T) {
	const asParent = "CHILD_TEST_PARENT"
	if os.Getenv(asParent) != "" {
		cmd := shell("echo ready; exec sleep 600")
		cmd.Stdout = os.Stdout
		require.NoError(t, Run(t.Context(), cmd))
		return
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), asParent+"=1")
	_, requireAllGone := watch(t, parent)
	require.NoError(t, parent.Process.Kill())
	requireAllGone()
}

func TestAChildOutlivesTheThreadThatStartedIt(t *testing.T) {
	// Several, because Go never ends the main thread, on which one may land.
	for range 8 {
		cmd := shell("sleep 0.05")
		var p *Process
		started := make(chan error)
		go func() {
			runtime.LockOSThread() // Never unlocked, so the thread ends with the goroutine.
			var err error
			p, err = Start(cmd)
			started <- err
		}()
		require.NoError(t, <-started)
		require.NoError(t, p.Wait())
	}
}

func TestRunExplainsAFailure(t *testing.T) {
	err := Run(t.Context(), shell("seq 100000; echo the cause >&2; exit 3"))
	require.ErrorContains(t, err, "exit status 3")
	require.ErrorContains(t, err, "the cause")
	require.Less(t, len(err.Error()), 2*tailBytes)

	require.ErrorIs(t, Run(t.Context(), exec.Command("/no/such/program")), os.ErrNotExist)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, Run(ctx, shell("sleep 600")), context.Canceled)
}
