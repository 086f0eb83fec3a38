package agent

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// TokenPath is the private file that holds the local API's token, once Token has made one.
func (a *Agent) TokenPath() string { return filepath.Join(a.home, "token") }

// Token returns the home's own token for the local API.
func (a *Agent) Token() (token string, err error) {
	err = a.locked("token", func() error {
		saved, err := os.ReadFile(a.TokenPath())
		if token = strings.TrimSpace(string(saved)); token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		token = rand.Text()
		return writePrivate(a.TokenPath(), []byte(token+"\n"))
	})
	return token, err
}
