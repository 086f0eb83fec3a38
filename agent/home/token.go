package home

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"strings"
)

// TokenPath is the private file that holds the local API's token, once Token has made one.
func (h *Home) TokenPath() string { return h.Path("token") }

// Token returns the home's own token for the local API.
func (h *Home) Token() (token string, err error) {
	err = h.Locked("token", func() error {
		saved, err := os.ReadFile(h.TokenPath())
		unreadable := err != nil && !errors.Is(err, fs.ErrNotExist)
		if token = strings.TrimSpace(string(saved)); token != "" || unreadable {
			return err
		}
		token = rand.Text()
		return WritePrivate(h.TokenPath(), []byte(token+"\n"))
	})
	return token, err
}
