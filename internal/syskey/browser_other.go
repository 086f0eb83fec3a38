//go:build !linux

package syskey

import "github.com/zalando/go-keyring"

func browserPassword(browser string) (string, error) {
	return keyring.Get(browser+" Safe Storage", browser)
}
