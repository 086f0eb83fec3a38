// Package syskey reaches the system's keyring, and gives up on one that does not answer.
package syskey

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/zalando/go-keyring"
)

// A Keyring keeps small secrets for the user.
type Keyring interface {
	Get(service, account string) (string, error)
	Set(service, account, secret string) error
}

// System is the Keychain, the Credential Manager or the Secret Service.
type System struct{}

// ErrNone means that this session has no keyring, or may not use it.
var ErrNone = errors.New("this session has no system keyring")

// Get reads a secret. It waits long enough for a person to unlock the keyring.
func (System) Get(service, account string) (string, error) {
	return within(20*time.Second, func() (string, error) { return keyring.Get(service, account) })
}

// Set saves a secret. It waits only briefly, since its caller has another place to keep one.
func (System) Set(service, account, secret string) error {
	_, err := within(3*time.Second, func() (string, error) { return "", keyring.Set(service, account, secret) })
	return err
}

// A BrowserStore is a place where Chrome or Chromium may keep what it encrypts its cookies with.
type BrowserStore struct {
	Name string
	read func(browser string) (string, error)
}

// Password returns a browser's password. The system may ask the person to allow it.
func (s BrowserStore) Password(browser string) (string, error) {
	return within(time.Minute, func() (string, error) { return s.read(browser) })
}

func within(patience time.Duration, ask func() (string, error)) (string, error) {
	if !present() {
		return "", ErrNone
	}
	var secret string
	answered := make(chan error, 1)
	go func() {
		var err error
		secret, err = ask()
		answered <- err
	}()
	select {
	case err := <-answered:
		return secret, err
	case <-time.After(patience):
		return "", errors.New("the system keyring did not answer")
	}
}

func present() bool {
	if testing.Testing() || os.Getenv("WAYFARE_KEYRING") == "off" {
		return false
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DBUS_SESSION_BUS_ADDRESS") != "" {
		return true
	}
	// With no session bus, the library would start one. A parent program may not have passed the bus's address on,
	// so its usual path is checked too.
	_, err := os.Stat(filepath.Join("/run/user", strconv.Itoa(os.Getuid()), "bus"))
	return err == nil
}
