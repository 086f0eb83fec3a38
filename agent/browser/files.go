package browser

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/wayfare-market/wayfare/agent/files"
	"github.com/wayfare-market/wayfare/learn/capture"
	"github.com/wayfare-market/wayfare/replay"
	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill/download"
)

// A Download is a file that a page had the browser save. Its name and type are the site's, and are masked.
type Download struct {
	Name      string `json:"name"`
	Bytes     int64  `json:"bytes"`
	MediaType string `json:"media_type,omitempty"`
	// Path is where the file is. Without one, Status says why.
	Path   string `json:"path,omitempty"`
	Status string `json:"status,omitempty"`
}

const arriving = "still arriving: wait"

// AllowFiles lets a tab upload, and keep its downloads in the home's own folder. The person may name any path, and any
// other caller only those in the allowed folders. A guest's tab gets neither right.
func (l *Launcher) AllowFiles(t *Tab, byPerson bool) {
	if l.home == nil {
		return
	}
	t.home = l.home.Dir
	t.Capture.AllowUploads(func(path string) (*os.File, error) {
		if byPerson {
			return files.Anywhere{}.Open(path)
		}
		settings, err := l.home.Settings()
		if err != nil {
			return nil, err
		}
		file, err := files.Allowed{Folders: settings.FileFolders, Home: l.home.Dir}.Open(path)
		if errors.Is(err, replay.ErrFolderNotAllowed) {
			err = advice.With(err, advice.Remedy{Kind: advice.AllowFolder})
		}
		return file, err
	})
}

// KeepDownloads moves the downloads that have ended out of the browser, and returns all of the tab's, oldest first.
// After the tab has closed, it only returns them.
func (t *Tab) KeepDownloads() []Download {
	for i, d := range t.Capture.Downloads() {
		if i == len(t.downloads) {
			t.downloads = append(t.downloads, Download{Status: arriving})
		}
		if t.downloads[i].Status == arriving {
			t.downloads[i] = t.keep(d)
		}
	}
	return t.downloads
}

func (t *Tab) keep(d capture.Download) Download {
	const maxTypeBytes = 100
	kept := Download{Name: download.SafeName(t.Mask(d.Name)), Bytes: d.Bytes}
	if len(d.MediaType) <= maxTypeBytes {
		kept.MediaType = t.Mask(d.MediaType)
	}
	switch {
	case d.Arriving():
		kept.Status = arriving
	case d.Failure != "":
		kept.Status = "failed: " + d.Failure
	case d.InWindow:
		kept.Path = d.Path
	case t.home == "":
		kept.Status = "not kept: this page may save no file"
	default:
		path, err := files.Keep(t.home, d.Path, kept.Name)
		if err != nil {
			kept.Status = "not kept: " + err.Error()
		} else {
			kept.Name, kept.Path = filepath.Base(path), path
		}
	}
	return kept
}
