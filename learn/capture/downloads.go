package capture

import (
	"fmt"
	"mime"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/skill/download"
)

// These bound what the pages of one session can put on the disk.
const (
	maxDownloads     = 20
	maxDownloadBytes = 1 << 30
)

// A Download is a file that a page had the browser save.
type Download struct {
	// Name is the site's name for the file, which may be hostile.
	Name, MediaType string
	// Bytes counts what has arrived.
	Bytes int64
	// Path is where the whole file is until the session closes. It is empty while the file arrives, or if it failed.
	Path string
	// InWindow says that a person's window saved the file where it usually does, so that Path lasts.
	InWindow bool
	// Failure says why the file did not arrive.
	Failure string

	id, url string
	began   time.Time
}

// Arriving reports whether the download has yet to end.
func (d Download) Arriving() bool { return d.Path == "" && d.Failure == "" }

// downloads are those of one session, oldest first.
type downloads struct {
	// folder is where the browser puts them, under names of its own. It is empty if a person's window chooses.
	folder string
	all    []Download
}

// watchDownloads makes the session's folder for files, and has the browser report its downloads.
func (s *Session) watchDownloads() (err error) {
	if s.files, err = s.process.NewFolder("wff"); err != nil {
		return fmt.Errorf("make a folder for the browser's files: %w", err)
	}
	behavior := proto.BrowserSetDownloadBehavior{Behavior: proto.BrowserSetDownloadBehaviorBehaviorDefault, EventsEnabled: true}
	if !s.options.Visible {
		behavior.Behavior, behavior.DownloadPath = proto.BrowserSetDownloadBehaviorBehaviorAllowAndName, s.files.Dir
		s.recorder.locked(func() { s.recorder.downloads.folder = s.files.Dir })
	}
	return behavior.Call(s.browser)
}

func (ds *downloads) handle(r *recorder, event *cdp.Event) {
	switch event.Method {
	case "Browser.downloadWillBegin":
		on(event, func(_ string, e struct{ GUID, URL, SuggestedFilename string }) {
			d := Download{id: e.GUID, url: e.URL, Name: e.SuggestedFilename, InWindow: ds.folder == "", began: time.Now()}
			if len(ds.all) >= maxDownloads {
				ds.stop(r, &d, fmt.Sprintf("a page may download %d files", maxDownloads))
			}
			// The first one past the limit is kept, to be reported.
			if len(ds.all) <= maxDownloads {
				ds.all = append(ds.all, d)
			}
		})
	case "Browser.downloadProgress":
		on(event, func(_ string, e downloadProgress) { ds.progress(r, e) })
	}
}

type downloadProgress struct {
	GUID, State, FilePath     string
	TotalBytes, ReceivedBytes float64
}

func (ds *downloads) progress(r *recorder, e downloadProgress) {
	at := slices.IndexFunc(ds.all, func(d Download) bool { return d.id == e.GUID })
	if at < 0 || ds.all[at].Failure != "" {
		// A small file may be whole before the order to stop it arrives.
		if ds.folder != "" && e.State == "completed" {
			_ = os.Remove(filepath.Join(ds.folder, filepath.Base(e.GUID))) // It goes with the folder in any case.
		}
		return
	}
	d := &ds.all[at]
	d.Bytes = int64(e.ReceivedBytes)
	total := max(0, int64(e.TotalBytes)-d.Bytes)
	for _, other := range ds.all {
		if other.Failure == "" {
			total += other.Bytes
		}
	}
	switch {
	case total > maxDownloadBytes && ds.folder != "":
		ds.stop(r, d, fmt.Sprintf("a page may download %d GiB in all", maxDownloadBytes>>30))
		ds.progress(r, e)
	case e.State == "canceled":
		d.Failure = "the site refused the file or stopped sending it, or the disk is full"
	case e.State == "completed" && ds.folder != "":
		d.Path = filepath.Join(ds.folder, filepath.Base(e.GUID))
	case e.State == "completed":
		if d.Path = e.FilePath; d.Path == "" {
			d.Failure = "the window saved it, and did not say where"
		}
	}
}

func (ds *downloads) stop(r *recorder, d *Download, limit string) {
	if d.Failure = "it was stopped: " + limit; ds.folder != "" {
		go r.send("", proto.BrowserCancelDownload{GUID: d.id})
	}
}

// Downloads returns the session's downloads, oldest first.
func (s *Session) Downloads() (all []Download) {
	s.recorder.locked(func() {
		all = slices.Clone(s.recorder.downloads.all)
		for i, d := range all {
			if h := s.recorder.traffic.lastTo(d.url); h != nil {
				all[i].MediaType = download.MediaType(h.ResponseHeader)
			}
			if all[i].MediaType == "" {
				all[i].MediaType, _, _ = mime.ParseMediaType(mime.TypeByExtension(filepath.Ext(d.Name)))
			}
		}
	})
	return all
}
