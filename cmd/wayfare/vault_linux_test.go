package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/wayfare-market/wayfare/replay"
)

// atTerminal runs a command line on a new terminal, at which the lines have been typed.
func atTerminal(t *testing.T, code int, typed string, args ...string) string {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer func() { _ = keyboard.Close() }()
	require.NoError(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer func() { _ = terminal.Close() }()
	// A question too many gets empty lines, and does not wait for ever.
	_, err = keyboard.WriteString(typed + "\n\n\n")
	require.NoError(t, err)
	var out strings.Builder
	require.Equal(t, code, execute(t.Context(), args, terminal, &out, &out), out.String())
	return out.String()
}

func TestAPersonAtATerminalGivesALoginAndThenKeepsItToThemselves(t *testing.T) {
	const password, passphrase = "tern-and-gull-7", "correct horse\n"
	t.Setenv("WAYFARE_HOME", t.TempDir())
	t.Setenv("WAYFARE_MARKET", "")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name, given, _ := r.BasicAuth(); name != "mara" || given != password {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, `{"balance":"9 crowns, for %s"}`, password)
	}))
	defer site.Close()
	har := filepath.Join(t.TempDir(), "a.har")
	require.NoError(t, os.WriteFile(har, fmt.Appendf(nil, `{"log":{"entries":[{"request":{"method":"GET","url":"http://mara:%s@%s/balance"},
		"response":{"status":200,"content":{"text":"{\"balance\":\"5 crowns\"}"}}}]}}`, password, site.Listener.Addr()), 0o600))
	examples := filepath.Join(t.TempDir(), "examples.json")
	require.NoError(t, os.WriteFile(examples, []byte(`[{"answer":"5 crowns"}]`), 0o600))
	id := jsonOf[learnReport](t, 0, "learn", har, "--intent", "Read my balance", "--examples", examples).Skill

	const answer = "9 crowns, for [from vault]"
	require.NotContains(t, atTerminal(t, exitFailed, "", "run", id, "--json"), "Type")
	require.Contains(t, atTerminal(t, 0, "mara\n"+password+"\n", "run", id), answer)
	require.Contains(t, atTerminal(t, exitFailed, passphrase+"another horse\n", "vault", "lock", site.URL), "differ")
	atTerminal(t, 0, passphrase+passphrase, "vault", "lock", site.URL)
	require.Contains(t, atTerminal(t, 0, passphrase, "run", id), answer)
	require.Contains(t, atTerminal(t, 0, passphrase, "resolve", "read my balance"), answer)
	require.Contains(t, jsonOf[replay.Result](t, exitFailed, "run", id).Reason, "owner-only")
}
