package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/wayfare-market/wayfare/skill/download"
)

// maxKeptBytes bounds the agent's own folder, since any page can start a download.
const maxKeptBytes = 4 << 30

// OwnFolder returns the absolute path of the one folder in a home that a model may use, and creates it if it can.
// Downloads land there, so that one can be saved before the person has allowed any other folder.
func OwnFolder(home string) string {
	folder := filepath.Join(home, "files")
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
	}
	_ = os.Mkdir(folder, 0o700) // Whoever uses the folder reports that it is missing.
	return folder
}

// OwnFolderIfRoom returns OwnFolder, or "" if that is full, so that the caller is asked for another place.
func OwnFolderIfRoom(home string) string {
	if folder := OwnFolder(home); sizeOf(folder) < maxKeptBytes {
		return folder
	}
	return ""
}

// Keep copies a file that a browser downloaded into the home's own folder, and returns its path there. The site's name
// for it is made safe, and is numbered if it is taken.
func Keep(home, downloaded, sitesName string) (path string, err error) {
	folder := OwnFolder(home)
	defer func() {
		if onDisk, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("it cannot be saved in %s: %w", folder, onDisk.Err)
		}
	}()
	source, err := os.Open(downloaded)
	if err != nil {
		return "", err
	}
	defer func() { _ = source.Close() }()
	if info, err := source.Stat(); err != nil || info.Size()+sizeOf(folder) > maxKeptBytes {
		return "", fmt.Errorf("%s may hold %d GiB: move some files out of it, then download again", folder, maxKeptBytes>>30)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	kept, err := download.CreateNumbered(root, download.SafeName(sitesName))
	if err != nil {
		return "", err
	}
	_, err = io.Copy(kept, source)
	if err = errors.Join(err, kept.Close()); err != nil {
		_ = os.Remove(kept.Name()) // The error that matters is the first.
		return "", err
	}
	return kept.Name(), nil
}

func sizeOf(folder string) (bytes int64) {
	entries, _ := os.ReadDir(folder) // Saving in a folder that cannot be read fails with a better error.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}
