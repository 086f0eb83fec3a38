package testdb_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testdb"
)

func countTables(t *testing.T, url string) (n int) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	require.NoError(t, conn.QueryRow(t.Context(), `SELECT count(*) FROM pg_tables WHERE schemaname = 'public'`).Scan(&n))
	return n
}

func TestOnlyTheEmptyDatabaseLacksTheMigrations(t *testing.T) {
	require.Positive(t, countTables(t, testdb.URL(t)))
	require.Zero(t, countTables(t, testdb.EmptyURL(t)))
}

func TestTestsDoNotSeeEachOther(t *testing.T) {
	for i := range 8 {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			_, err := testdb.New(t).Exec(t.Context(), `CREATE TABLE mine ()`)
			require.NoError(t, err)
		})
	}
}

func TestNothingIsLeftAfterAPanic(t *testing.T) {
	const crash = "TESTDB_CRASH"
	if os.Getenv(crash) != "" {
		fmt.Println(testdb.URL(t))
		go panic("on purpose")
		select {}
	}
	temp := t.TempDir()
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), crash+"=1", "TMPDIR="+temp)
	url, err := cmd.Output()
	require.Error(t, err)
	require.Contains(t, string(url), "postgres://")

	require.Eventually(t, func() bool {
		left, err := os.ReadDir(temp)
		return err == nil && len(left) == 0
	}, time.Minute, 20*time.Millisecond)
	_, err = pgx.Connect(t.Context(), strings.TrimSpace(string(url)))
	require.ErrorContains(t, err, "connection refused")
}

func BenchmarkURL(b *testing.B) {
	testdb.URL(b)
	for b.Loop() {
		testdb.URL(b)
	}
}
