package replay

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/download"
	"github.com/wayfare-market/wayfare/skill/extract"
)

// A saver streams a run's download into a hidden file, and gives that its name only once the run has succeeded.
// A run with no Files, such as the market's check, has no folder: the download is then measured and not kept.
type saver struct {
	folder *os.Root
	// name is the caller's name for the file. It is empty if the caller named only a folder.
	name string
	// awaited is set while the step whose response is the download is under way.
	awaited bool
	// partial is the name of the hidden file.
	partial  string
	received *savedFile
}

type savedFile struct {
	Path      string `json:"path,omitempty"`
	Name      string `json:"name"`
	Bytes     int64  `json:"bytes"`
	MediaType string `json:"media_type"`
	SHA256    string `json:"sha256"`
	// givenName is the name as the site spelt it.
	givenName string
}

// open checks the place that the caller gave, so that a wrong one ends the run before any request.
func (s *saver) open(sk *skill.Skill, call Call) error {
	switch downloads := sk.Outcome.As == skill.AsFile; {
	case !downloads && call.SaveTo != "":
		return fail(CodeInvalidInput, "the skill's result is no file, so there is nothing to save")
	case !downloads, call.SaveTo == "" && (call.Files == nil || call.DryRun):
		return nil
	case call.SaveTo == "":
		f := fail(CodeInvalidInput, "the skill's result is a file, and the call does not say where to save it")
		f.next = advice.Of(advice.SayWhereToSave)
		return f
	case call.Files == nil:
		return fail(CodeInvalidInput, "this run may save no file")
	}
	var err error
	if s.folder, err = call.Files.OpenFolder(call.SaveTo); err == nil {
		return nil
	}
	folder, name := filepath.Split(call.SaveTo)
	if name == "" || name == "." || name == ".." {
		return fileFailure("the place to save", err)
	}
	if strings.HasPrefix(name, ".") {
		// Programs run or trust many hidden files, such as .bashrc and .env.
		return fail(CodeInvalidInput, "a download cannot be saved as a hidden file")
	}
	if s.folder, err = call.Files.OpenFolder(cmp.Or(folder, ".")); err != nil {
		return fileFailure("the place to save", err)
	}
	if _, err := s.folder.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
		return fail(CodeInvalidInput, "%q cannot be a new file, and no file is ever overwritten", call.SaveTo)
	}
	s.name = name
	return nil
}

// takes reports whether a response is the download. It looks at the start of the body, since some sites send a page,
// such as an error, under the file's type.
func (s *saver) takes(response *http.Response) bool {
	// The other successes have no content, only a part of it, or a promise of it.
	isWhole := response.StatusCode == http.StatusOK || response.StatusCode == http.StatusCreated
	if !s.awaited || !isWhole || !download.Is(response.Header) {
		return false
	}
	buffered := bufio.NewReader(response.Body)
	response.Body = struct {
		io.Reader
		io.Closer
	}{buffered, response.Body}
	head, _ := buffered.Peek(512) // An error comes again when the body is read.
	start := strings.ToLower(strings.TrimSpace(string(head)))
	isPage := strings.HasPrefix(start, "<!doctype html") || strings.HasPrefix(start, "<html")
	media := download.MediaType(response.Header)
	// An export for a spreadsheet is often an HTML table.
	mayBePage := strings.Contains(media, "html") || strings.Contains(media, "ms-excel") ||
		strings.Contains(strings.ToLower(response.Header.Get("Content-Disposition")), ".htm")
	return !isPage || mayBePage
}

// receive streams the download, and returns the response without its body. unkeptLimit bounds one that is only measured.
func (s *saver) receive(address *url.URL, response *http.Response, unkeptLimit int64) (*extract.Doc, error) {
	s.discard()
	limit, hash := unkeptLimit, sha256.New()
	if s.folder != nil {
		limit = MaxFileBytes
	}
	tooLarge := fail(CodeTooLarge, "the file is larger than %d bytes", limit)
	if response.ContentLength > limit {
		return nil, tooLarge
	}
	size, err := s.store(io.TeeReader(io.LimitReader(response.Body, limit+1), hash))
	if onDisk, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fail(CodeInvalidInput, "the file cannot be saved there: %v", onDisk.Err)
	}
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, tooLarge
	}
	name := download.GivenName(address, response.Header)
	s.received = &savedFile{
		Name: download.SafeName(name), givenName: name, Bytes: size,
		MediaType: download.MediaType(response.Header), SHA256: fmt.Sprintf("%x", hash.Sum(nil)),
	}
	return extract.NewDoc(address, response.StatusCode, response.Header, nil), nil
}

func (s *saver) store(content io.Reader) (int64, error) {
	if s.folder == nil {
		return io.Copy(io.Discard, content)
	}
	s.partial = ".wayfare-" + rand.Text() + ".part"
	file, err := download.Create(s.folder, s.partial)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(file, content)
	return size, cmp.Or(err, file.Close())
}

// finish names the download, and makes it the run's result. mask hides the secrets that a site may put in a name.
func (s *saver) finish(doc *extract.Doc, mask func(string) string, result *Result) error {
	if s.received == nil {
		return diagnose(doc, errors.New("the response is a page or a message, and not a file"))
	}
	saved := *s.received
	saved.Name, saved.MediaType = download.SafeName(mask(saved.Name)), mask(saved.MediaType)
	if s.folder != nil {
		name, err := s.reserve(saved.Name)
		if err == nil {
			err = s.folder.Rename(s.partial, name)
		}
		if err != nil {
			return fail(CodeInvalidInput, "the file cannot be saved there: %v", err)
		}
		s.partial, saved.Name, saved.Path = "", name, filepath.Join(s.folder.Name(), name)
	}
	result.Result, _ = json.Marshal(saved) // Strings and numbers always encode.
	result.Empty, result.Reason, result.Next = saved.Bytes == 0, "the site sent a file", advice.Plain("Use the result.")
	return nil
}

// reserve creates an empty file under a name that is free, for the download to replace. The site's name is numbered
// if it is taken, and the caller's is not.
func (s *saver) reserve(sitesName string) (string, error) {
	create, name := download.CreateNumbered, sitesName
	if s.name != "" {
		create, name = download.Create, s.name
	}
	file, err := create(s.folder, name)
	if err != nil {
		return "", err
	}
	return filepath.Base(file.Name()), file.Close()
}

// discard removes a download that has not been given its name.
func (s *saver) discard() {
	if s.partial != "" {
		_ = s.folder.Remove(s.partial) // At worst a hidden file stays.
	}
	s.partial, s.received = "", nil
}

func (s *saver) close() {
	if s.discard(); s.folder != nil {
		_ = s.folder.Close()
	}
}
