package home

import (
	"bytes"
	"io/fs"
	"os"
	"sync"
	"time"
)

const (
	// maxDecoded bounds what a long-lived agent keeps in memory.
	maxDecoded = 256
	// clockTick is longer than the step of any file system's timestamps. Two versions of a file that were written within
	// one step can have the same time, so a file is compared by its content until it is this old.
	clockTick = 3 * time.Second
)

// DecodedFiles caches what files decode to, so that a warm run does not decode its skill and the vault again. A file is
// still checked each time, so another process's change counts at once. The values are shared, and must not be changed.
type DecodedFiles[T any] struct {
	mu    sync.Mutex
	files map[string]decodedFile[T]
}

type decodedFile[T any] struct {
	data  []byte
	value T
	// settled describes the file, if it was older than clockTick when it was read. Any later write changes its time.
	settled fs.FileInfo
}

// Read calls decode unless the file at path is as it was last time.
func (d *DecodedFiles[T]) Read(path string, decode func([]byte) (T, error)) (value T, err error) {
	// The file is described before it is read, so a change between the two is found by the next call.
	info, err := os.Stat(path)
	if err != nil {
		return value, err
	}
	isSettled := time.Since(info.ModTime()) > clockTick
	d.mu.Lock()
	file, known := d.files[path]
	d.mu.Unlock()
	if file.settled != nil && isSameVersion(file.settled, info) {
		return file.value, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if !known || !bytes.Equal(data, file.data) {
		if file.value, err = decode(data); err != nil {
			return file.value, err
		}
	}
	if file.data, file.settled = data, nil; isSettled {
		file.settled = info
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.files == nil || !known && len(d.files) >= maxDecoded {
		d.files = map[string]decodedFile[T]{}
	}
	d.files[path] = file
	return file.value, nil
}

func isSameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && a.Mode() == b.Mode()
}
