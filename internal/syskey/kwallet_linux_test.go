package syskey

import (
	"strings"
	"testing"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/require"
)

// A wallet answers the calls of org.kde.KWallet that have its signatures.
type wallet struct {
	handle  int32
	entries map[string]string
	isOpen  bool
}

func (w *wallet) Call(method string, _ dbus.Flags, args ...any) *dbus.Call {
	var answer any
	switch strings.TrimPrefix(method, "org.kde.KWallet.") + " " + dbus.SignatureOf(args...).String() {
	case "networkWallet ":
		answer = "kdewallet"
	case "open sxs":
		answer, w.isOpen = w.handle, w.handle >= 0
	case "readPassword isss":
		answer = w.entries[args[1].(string)+"/"+args[2].(string)]
	case "close ibs":
		answer, w.isOpen = int32(0), false
	default:
		return &dbus.Call{Err: dbus.ErrMsgUnknownMethod}
	}
	return &dbus.Call{Body: []any{answer}}
}

func TestKWalletGivesTheBrowsersKey(t *testing.T) {
	w := &wallet{handle: 7, entries: map[string]string{"Chrome Keys/Chrome Safe Storage": "k1tt1wake"}}
	password, err := readKWallet(w, "Chrome")
	require.NoError(t, err)
	require.Equal(t, "k1tt1wake", password)
	require.False(t, w.isOpen)

	_, err = readKWallet(w, "Chromium")
	require.ErrorContains(t, err, "no key of Chromium's")
	_, err = readKWallet(&wallet{handle: -1}, "Chrome")
	require.ErrorContains(t, err, "not unlocked")
}

func TestKWalletIsAskedFirstOnKDE(t *testing.T) {
	for desktop, first := range map[string]string{"KDE": "KWallet", "ubuntu:GNOME": "the Secret Service"} {
		t.Setenv("XDG_CURRENT_DESKTOP", desktop)
		require.Len(t, BrowserStores(), 2)
		require.Equal(t, first, BrowserStores()[0].Name)
	}
}
