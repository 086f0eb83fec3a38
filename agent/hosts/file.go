package hosts

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/natefinch/atomic"
)

const (
	byteOrderMark = "\ufeff"
	// maxFileBytes leaves room for Claude Code, which keeps its history beside its settings.
	maxFileBytes = 256 << 20
)

// A file is a host's file as it was read.
type file struct {
	// target is where the path's links lead. Writing there keeps them.
	target           string
	mark, text       string
	absent, readOnly bool
}

func readFile(path string) (file, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return file{target: path, absent: true}, nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return file{}, fmt.Errorf("its path leads nowhere: %w", err)
	}
	info, err := os.Stat(target)
	if err != nil {
		return file{}, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return file{}, fmt.Errorf("it is not a plain file of up to %d MiB", maxFileBytes>>20)
	}
	data, err := os.ReadFile(target)
	if err != nil {
		return file{}, err
	}
	if !utf8.Valid(data) {
		return file{}, errors.New("it is not saved as UTF-8")
	}
	text := strings.TrimPrefix(string(data), byteOrderMark)
	return file{target: target, mark: string(data[:len(data)-len(text)]), text: text, readOnly: info.Mode()&0o200 == 0}, nil
}

var errReadOnly = errors.New("it is read-only")

// write replaces the file whole, and keeps its permissions. A new one is private.
func (f file) write(text string) error {
	if err := os.MkdirAll(filepath.Dir(f.target), 0o700); err != nil {
		return err
	}
	// A running host may save its settings at any time, so the file is read again just before it is replaced.
	if now, err := readFile(f.target); err != nil || now != f {
		return errors.New("another program changed it meanwhile")
	}
	return atomic.WriteFile(f.target, strings.NewReader(f.mark+text))
}

// missingFolders lists what writing path would create, innermost first.
func missingFolders(path string) (folders []string) {
	for dir := filepath.Dir(path); !exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folders = append(folders, dir)
	}
	return folders
}
