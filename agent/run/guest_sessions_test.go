package run

import (
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/home"
)

func TestTheOldestGuestSessionMakesRoomForANewOne(t *testing.T) {
	v := guestSessions{home.New(t.TempDir())}
	require.NoError(t, os.Mkdir(v.home.Path("visits"), 0o700))
	for i := range maxGuestSessions {
		require.NoError(t, os.WriteFile(v.path("a.example", strconv.Itoa(i)), nil, 0o600))
	}
	oldest := v.path("a.example", "7")
	require.NoError(t, os.Chtimes(oldest, time.Time{}, time.Now().Add(-time.Hour)))
	require.NoError(t, v.SaveSession("a.example", "new", []byte("session")))
	left, err := os.ReadDir(v.home.Path("visits"))
	require.NoError(t, err)
	require.Len(t, left, maxGuestSessions)
	require.NoFileExists(t, oldest)
}
