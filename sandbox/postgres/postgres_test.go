package postgres

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

// ownerDir makes the test binary a program that runs a server until it is killed.
const ownerDir = "POSTGRES_TEST_OWNER_DIR"

func TestMain(m *testing.M) {
	dir := os.Getenv(ownerDir)
	if dir == "" {
		os.Exit(m.Run())
	}
	server, err := Start(context.Background(), Config{Dir: dir})
	if err != nil {
		panic(err)
	}
	fmt.Println(server.URL)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func start(t *testing.T, config Config) *Server {
	t.Helper()
	server, err := Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	return server
}

// ask leaves its session open, as a program that is stopped or killed would.
func ask(t *testing.T, url, query string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	results, err := conn.PgConn().Exec(t.Context(), query).ReadAll()
	require.NoError(t, err)
	return string(results[len(results)-1].Rows[0][0])
}

const (
	write = `CREATE TABLE kept AS SELECT 'still here' AS note; SELECT 1`
	read  = `SELECT note FROM kept`
)

func TestServesVectorsOnLoopbackBehindAPassword(t *testing.T) {
	t.Parallel()
	private := t.TempDir()
	require.NoError(t, os.Chmod(private, 0o700))
	dir := filepath.Join(private, "a folder's name")
	server := start(t, Config{Dir: dir})

	require.Equal(t, "5", ask(t, server.URL, `CREATE EXTENSION vector; SELECT '[0,0]'::vector <-> '[3,4]'`))
	require.Equal(t, "é", ask(t, server.URL, `SELECT lower('É')`))
	require.Equal(t, "127.0.0.1", ask(t, server.URL, `SHOW listen_addresses`))
	require.Equal(t, "off", ask(t, server.URL, `SHOW fsync`))

	_, err := pgx.Connect(t.Context(), strings.Replace(server.URL, server.cluster.password, "guess", 1))
	require.ErrorContains(t, err, "password authentication failed")
	info, err := os.Stat(filepath.Join(dir, passwordFile))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), info.Mode())
}

func TestDataSurvivesACleanStop(t *testing.T) {
	t.Parallel()
	config := Config{Dir: t.TempDir(), Durable: true}
	server := start(t, config)
	require.Equal(t, "on", ask(t, server.URL, `SHOW fsync`))
	ask(t, server.URL, write)
	server.Stop()
	require.NoError(t, server.process.Wait(), "open sessions must not force a kill")
	require.Equal(t, "still here", ask(t, start(t, config).URL, read))
}

func TestRecoversFromAKilledServerWhoseIDWasReused(t *testing.T) {
	t.Parallel()
	config := Config{Dir: t.TempDir()}
	server := start(t, config)
	ask(t, server.URL, write)

	pidFile := filepath.Join(config.Dir, dataDir, "postmaster.pid")
	contents, err := os.ReadFile(pidFile)
	require.NoError(t, err)
	first, rest, _ := strings.Cut(string(contents), "\n")
	pid, err := strconv.Atoi(first)
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
	<-server.Done()
	server.Stop()

	bystander := exec.CommandContext(t.Context(), "sleep", "600")
	bystander.SysProcAttr = processAttributes()
	require.NoError(t, bystander.Start())
	require.NoError(t, os.WriteFile(pidFile, fmt.Appendf(nil, "%d\n%s", bystander.Process.Pid, rest), 0o600))

	require.Equal(t, "still here", ask(t, start(t, config).URL, read))
}

func TestRecoversFromAKilledOwner(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	owner := exec.CommandContext(t.Context(), os.Args[0])
	owner.Env = append(os.Environ(), ownerDir+"="+dir)
	owner.Stderr = os.Stderr
	_, err := owner.StdinPipe()
	require.NoError(t, err)
	output, err := owner.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, owner.Start())
	url, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	ask(t, strings.TrimSpace(url), write)

	require.NoError(t, owner.Process.Kill())
	require.Error(t, owner.Wait())
	require.Equal(t, "still here", ask(t, start(t, Config{Dir: dir}).URL, read))
}

func TestASecondServerOnAFolderIsRefused(t *testing.T) {
	t.Parallel()
	config := Config{Dir: t.TempDir()}
	first := start(t, config)
	_, err := Start(t.Context(), config)
	require.ErrorContains(t, err, "choose another folder")
	require.Equal(t, "1", ask(t, first.URL, `SELECT 1`))
}

func TestAnInterruptedFirstStartIsDoneAgain(t *testing.T) {
	t.Parallel()
	config := Config{Dir: t.TempDir()}
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		for ctx.Err() == nil {
			if _, err := os.Stat(filepath.Join(config.Dir, dataDir+".new", "PG_VERSION")); err == nil {
				interrupt()
			}
			time.Sleep(time.Millisecond)
		}
	}()
	_, err := Start(ctx, config)
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, "1", ask(t, start(t, config).URL, `SELECT 1`))
}

func TestADamagedFolderIsExplained(t *testing.T) {
	t.Parallel()
	config := Config{Dir: t.TempDir()}
	start(t, config).Stop()

	require.NoError(t, os.WriteFile(filepath.Join(config.Dir, passwordFile), []byte("other"), 0o600))
	_, err := Start(t.Context(), config)
	require.ErrorContains(t, err, "restore that file")

	require.NoError(t, os.WriteFile(filepath.Join(config.Dir, dataDir, "PG_VERSION"), []byte("12\n"), 0o600))
	_, err = Start(t.Context(), config)
	require.ErrorContains(t, err, "initialized by PostgreSQL version 12")
}
