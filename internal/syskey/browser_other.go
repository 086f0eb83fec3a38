//go:build !linux

package syskey

import "github.com/zalando/go-keyring"

// BrowserStores lists the stores, of which this system has one.
func BrowserStores() []BrowserStore {
	return []BrowserStore{{"the system keyring", func(browser string) (string, error) {
		return keyring.Get(browser+" Safe Storage", browser)
	}}}
}

// CheckKWallet finds nothing wrong, since no browser uses KWallet on this system.
func CheckKWallet() error { return nil }
