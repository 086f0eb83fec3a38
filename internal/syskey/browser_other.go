//go:build !linux

package syskey

import "github.com/zalando/go-keyring"

// BrowserStores lists the stores, of which this system has one.
func BrowserStores() []BrowserStore {
	return []BrowserStore{{"the system keyring", func(browser string) (string, error) {
		return keyring.Get(browser+" Safe Storage", browser)
	}}}
}
