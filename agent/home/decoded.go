package home

import (
	"bytes"
	"os"
	"sync"
)

// maxDecoded bounds what a long-lived agent keeps in memory.
const maxDecoded = 256

// DecodedFiles caches what files decode to, so that a warm run does not decode its skill and the vault again. A file is
// still read each time, so another process's change counts at once. The values are shared, and must not be changed.
type DecodedFiles[T any] struct {
	mu    sync.Mutex
	files map[string]decodedFile[T]
}

type decodedFile[T any] struct {
	data  []byte
	value T
}

// Read calls decode unless the file at path is as it was last time.
func (d *DecodedFiles[T]) Read(path string, decode func([]byte) (T, error)) (value T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	d.mu.Lock()
	last, known := d.files[path]
	d.mu.Unlock()
	if known && bytes.Equal(data, last.data) {
		return last.value, nil
	}
	if value, err = decode(data); err != nil {
		return value, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.files == nil || len(d.files) >= maxDecoded {
		d.files = map[string]decodedFile[T]{}
	}
	d.files[path] = decodedFile[T]{data, value}
	return value, nil
}
