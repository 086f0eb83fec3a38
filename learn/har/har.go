// Package har reads HAR files, as browsers and proxies write them, into recordings.
//
// It reads one entry at a time, so memory follows the bodies that it keeps and
// not the file. Whatever it leaves out is counted by reason. Its errors never
// quote the file, which holds credentials.
package har

import (
	"archive/zip"
	"bufio"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wayfare-market/wayfare/learn/trace"
)

// docs/recording.md states these limits.
const (
	maxFileBytes  int64 = 4 << 30
	maxEntries          = 200_000
	maxDepth            = 1000
	maxEntryBytes       = 64 << 20
	maxBodyBytes        = 16 << 20
	maxKeptBytes        = 256 << 20
)

var (
	errMalformed = errors.New("the file ends early or is not valid JSON: export it again")
	errNotHAR    = errors.New("the file is not a HAR: it has no list at log.entries")
	errFileSize  = fmt.Errorf("the file is larger than %d GiB: record a shorter task", maxFileBytes>>30)
)

// A File is what a HAR held.
type File struct {
	Recording trace.Recording
	// Entries counts every entry, also the skipped ones.
	Entries int
	// Skipped counts the entries that were left out, by reason.
	Skipped map[string]int
	// Incomplete counts the entries that were kept with a part missing, by reason.
	Incomplete map[string]int
}

// ReadFile reads a HAR with the bodies that Playwright saves beside it,
// Playwright's .zip of both, or mitmproxy's compressed .zhar.
func ReadFile(path string) (File, error) {
	f, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer func() { _ = f.Close() }()
	file, err := readOpened(f)
	if err != nil {
		return File{}, fmt.Errorf("read %s: %w", path, err)
	}
	return file, nil
}

func readOpened(f *os.File) (File, error) {
	info, err := f.Stat()
	if err != nil {
		return File{}, err
	}
	if info.Size() > maxFileBytes {
		return File{}, errFileSize
	}
	switch strings.ToLower(filepath.Ext(f.Name())) {
	case ".zip":
		return readArchive(f, info.Size())
	case ".zhar":
		unpacked, err := zlib.NewReader(f)
		if err != nil {
			return File{}, err
		}
		return Read(unpacked)
	}
	// os.Root keeps an attachment's name, such as ../secret, from leading out of the folder.
	folder, err := os.OpenRoot(filepath.Dir(f.Name()))
	if err != nil {
		return Read(f)
	}
	defer func() { _ = folder.Close() }()
	return read(f, folder.FS())
}

func readArchive(f io.ReaderAt, size int64) (File, error) {
	archive, err := zip.NewReader(f, size)
	if err != nil {
		return File{}, err
	}
	names, _ := fs.Glob(archive, "*.har") // The pattern is well formed.
	if len(names) != 1 {
		return File{}, fmt.Errorf("the archive holds %d HAR files at its top, and needs one", len(names))
	}
	inner, err := archive.Open(names[0])
	if err != nil {
		return File{}, err
	}
	defer func() { _ = inner.Close() }()
	return read(inner, archive)
}

// Read reads a HAR in UTF-8, or in UTF-16 with a byte-order mark.
func Read(r io.Reader) (File, error) { return read(r, nil) }

func read(r io.Reader, attachments fs.FS) (File, error) {
	text := transform.NewReader(&sizeLimiter{Reader: r}, unicode.BOMOverride(transform.Nop))
	p := &parser{
		scanner: scanner{in: bufio.NewReaderSize(text, 64<<10)}, attachments: attachments,
		file: File{Skipped: map[string]int{}, Incomplete: map[string]int{}}, credentials: map[string]http.Header{},
	}
	if _, err := p.peek(); errors.Is(err, io.EOF) {
		return File{}, errors.New("the file is empty: export it again")
	}
	err := p.member("log", func() error {
		return p.member("entries", func() error { return p.each('[', ']', p.entry) })
	})
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errMalformed
	}
	if err != nil {
		return File{}, err
	}
	if c, err := p.peek(); err == nil && c == '{' {
		return File{}, errors.New("the file holds more than one HAR: give each as a file of its own")
	}
	slices.SortStableFunc(p.file.Recording.Exchanges, func(a, b trace.Exchange) int { return a.Started.Compare(b.Started) })
	// By default, Chrome exports a signed-in recording as though it had no cookies.
	p.file.Recording.WithoutCookies = p.fromChrome && !slices.ContainsFunc(p.file.Recording.Exchanges, func(x trace.Exchange) bool {
		return x.RequestHeader.Get("Cookie")+x.RequestHeader.Get("Authorization")+x.ResponseHeader.Get("Set-Cookie") != ""
	})
	return p.file, nil
}

type parser struct {
	scanner
	// attachments is nil when the HAR came alone.
	attachments fs.FS
	file        File
	keptBytes   int
	scriptBytes int
	fromChrome  bool
	// credentials are by site.
	credentials map[string]http.Header
	// latest is the time of the last entry that had one.
	latest time.Time
}

func (p *parser) entry() error {
	if p.file.Entries++; p.file.Entries > maxEntries {
		return fmt.Errorf("the file has more than %d entries", maxEntries)
	}
	var e entry
	if err := p.decode(&e); err != nil {
		return err
	}
	p.fromChrome = p.fromChrome || e.Priority != ""
	if reason := p.skipReason(&e); reason != "" {
		p.file.Skipped[reason]++
		p.keepScript(&e)
		return nil
	}
	if !utf8.Valid(p.value) {
		p.note(errNotUTF8)
	}
	exchange := p.exchange(&e)
	p.noteCredentials(exchange)
	if p.keptBytes += size(exchange); p.keptBytes > maxKeptBytes {
		return fmt.Errorf("the file's pages and data come to more than %d MiB: record a shorter task", maxKeptBytes>>20)
	}
	p.file.Recording.Exchanges = append(p.file.Recording.Exchanges, exchange)
	return nil
}

// note counts the reason, if any, why a part of the entry is missing.
func (p *parser) note(reason error) {
	if reason != nil {
		p.file.Incomplete[reason.Error()]++
	}
}

func size(e trace.Exchange) int {
	// Each item counts for some bytes besides its text, so that the limit also stops millions of empty items.
	const itemBytes = 32
	total := len(e.URL) + len(e.RequestBody) + len(e.ResponseBody)
	for _, frame := range e.Frames {
		total += itemBytes + len(frame.Data)
	}
	for _, header := range []http.Header{e.RequestHeader, e.ResponseHeader} {
		for name, values := range header {
			for _, value := range values {
				total += itemBytes + len(name) + len(value)
			}
		}
	}
	return total
}
