package download

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const maxCopies = 10_000

// Create makes a new file that only its owner can read, and fails if the name is taken.
func Create(folder *os.Root, name string) (*os.File, error) {
	return folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// CreateNumbered is Create, but numbers a name that is taken, as in "log (2).csv".
func CreateNumbered(folder *os.Root, name string) (*os.File, error) {
	free, extension := name, filepath.Ext(name)
	for n := 2; ; n++ {
		file, err := Create(folder, free)
		if !errors.Is(err, fs.ErrExist) || n > maxCopies {
			return file, err
		}
		free = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), n, extension)
	}
}
