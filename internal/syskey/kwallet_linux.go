package syskey

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
)

// kwalletDaemons are those of Plasma 6 and 5. The first also answers to the second's name on some systems.
var kwalletDaemons = []string{"kwalletd6", "kwalletd5"}

var errNoKWallet = errors.New("KWallet is not running")

func kwalletPassword(browser string) (password string, err error) {
	bus, err := dbus.SessionBus()
	if err != nil {
		return "", err
	}
	for _, daemon := range kwalletDaemons {
		password, err = readKWallet(bus.Object("org.kde."+daemon, dbus.ObjectPath("/modules/"+daemon)), browser)
		if failure, ok := errors.AsType[dbus.Error](err); !ok || failure.Name != "org.freedesktop.DBus.Error.ServiceUnknown" {
			return password, err
		}
	}
	return "", errNoKWallet
}

// CheckKWallet says why KWallet cannot be asked, if this is a desktop on which a browser uses it. It opens no wallet.
func CheckKWallet() error {
	if !onKDE() {
		return nil
	}
	_, err := within(3*time.Second, func() (string, error) {
		bus, err := dbus.SessionBus()
		if err != nil {
			return "", err
		}
		for _, list := range []string{"ListNames", "ListActivatableNames"} {
			var names []string
			if err := bus.BusObject().Call("org.freedesktop.DBus."+list, 0).Store(&names); err != nil {
				return "", err
			}
			if slices.ContainsFunc(kwalletDaemons, func(d string) bool { return slices.Contains(names, "org.kde."+d) }) {
				return "", nil
			}
		}
		return "", errNoKWallet
	})
	return err
}

func onKDE() bool {
	return slices.Contains(strings.Split(os.Getenv("XDG_CURRENT_DESKTOP"), ":"), "KDE")
}

// A kwallet is KDE's daemon.
type kwallet interface {
	Call(method string, flags dbus.Flags, args ...any) *dbus.Call
}

// readKWallet reads the one entry that the browser keeps in the wallet for network passwords.
func readKWallet(daemon kwallet, browser string) (password string, _ error) {
	const api, caller, noWindow = "org.kde.KWallet.", "Wayfare", int64(0)
	var wallet string
	if err := daemon.Call(api+"networkWallet", 0).Store(&wallet); err != nil {
		return "", err
	}
	var handle int32
	if err := daemon.Call(api+"open", 0, wallet, noWindow, caller).Store(&handle); err != nil {
		return "", err
	}
	if handle < 0 {
		return "", errors.New("KWallet was not unlocked")
	}
	// Not forced, so the wallet stays open for the programs that use it.
	defer daemon.Call(api+"close", 0, handle, false, caller)
	err := daemon.Call(api+"readPassword", 0, handle, browser+" Keys", browser+" Safe Storage", caller).Store(&password)
	if err == nil && password == "" {
		err = errors.New("KWallet has no key of " + browser + "'s")
	}
	return password, err
}
