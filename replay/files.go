package replay

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/replay/advice"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// Files decides which of the machine's files a run may touch. It is given only paths that the caller named.
type Files interface {
	// Open opens a file to upload.
	Open(path string) (*os.File, error)
	// OpenFolder opens a folder to save a download in.
	OpenFolder(path string) (*os.Root, error)
}

// ErrFolderNotAllowed is how Files refuses a path that the person has not opened to this caller.
var ErrFolderNotAllowed = errors.New("the path is not in a folder that the person has allowed")

// MaxFileBytes is the size of the largest file that a run sends or saves.
const MaxFileBytes int64 = 2 << 30

// The renderer asks its lookup for a file part's name and type with these. No skill can use them, as they are no filters.
const (
	askFileName  = ":name"
	askMediaType = ":type"
)

// An upload is an open file that a run will send.
type upload struct {
	file            *os.File
	name, mediaType string
	size            int64
	// marker stands for the content in a rendered body. It is random, so no other value can hold it.
	marker string
	// content is read only if a step embeds it.
	content string
	// described is what a dry run shows in place of the content.
	described string
}

// uploads are a run's open files, by the name of their input.
type uploads map[string]upload

// openUploads opens each file input, so that a wrong path ends the run before any request.
// It returns the files that are open also with an error.
func openUploads(s *skill.Skill, call Call) (uploads, error) {
	if !s.MovesFiles() {
		return nil, nil
	}
	opened := uploads{}
	for _, in := range s.Inputs {
		if in.Type != skill.TypeFile {
			continue
		}
		if call.Files == nil {
			return opened, fail(CodeInvalidInput, "input %s is a file, and this run may read none", in.Name)
		}
		file, err := call.Files.Open(call.Inputs[in.Name])
		if err != nil {
			return opened, fileFailure("input "+in.Name, err)
		}
		u := upload{file: file, name: filepath.Base(call.Inputs[in.Name])}
		opened[in.Name] = u
		info, err := file.Stat()
		switch {
		case err != nil || !info.Mode().IsRegular():
			return opened, fail(CodeInvalidInput, "input %s must be the path of an ordinary file", in.Name)
		case info.Size() > MaxFileBytes:
			return opened, fail(CodeTooLarge, "input %s is larger than %d GiB", in.Name, MaxFileBytes>>30)
		}
		head := make([]byte, 512)
		n, _ := file.ReadAt(head, 0) // A short file gives an error too, and one that cannot be read fails when it is sent.
		u.size, u.mediaType = info.Size(), mediaTypeOf(u.name, head[:n])
		u.marker = fmt.Sprintf("[the file's %d bytes %s]", u.size, rand.Text())
		if call.DryRun {
			u.described = fmt.Sprintf("[the file %s, %d bytes]", call.Inputs[in.Name], u.size)
		}
		if err := u.readIfEmbedded(s, in.Name); err != nil {
			return opened, err
		}
		opened[in.Name] = u
	}
	return opened, nil
}

// openFiles opens what the call names. closeFiles must be called also after an error.
func (x *run) openFiles() (closeFiles func(), err error) {
	if x.uploads, err = openUploads(x.skill, x.call); err == nil {
		err = x.saver.open(x.skill, x.call)
	}
	return func() {
		x.uploads.close()
		x.saver.close()
	}, err
}

// fileTimeoutFor returns the default time for a run that sends or saves a file, and zero for any other.
func fileTimeoutFor(s *skill.Skill, call Call) time.Duration {
	if call.Files == nil || !s.MovesFiles() {
		return 0
	}
	return 15 * time.Minute
}

func (all uploads) close() {
	for _, u := range all {
		_ = u.file.Close() // It was only read.
	}
}

func mediaTypeOf(name string, head []byte) string {
	media, _, _ := mime.ParseMediaType(cmp.Or(mime.TypeByExtension(filepath.Ext(name)), http.DetectContentType(head)))
	return media
}

// value returns what an input's placeholder stands for. given is the input's own value.
func (all uploads) value(s *skill.Skill, ref template.Ref, given string) string {
	in, _ := s.Input(ref.Name)
	u, isFile := all[ref.Name], in.Type == skill.TypeFile
	if isFile {
		// A preview opens no file, and its reads must not tell the site the folders either.
		u.name = filepath.Base(given)
	} else if ref.Has(askFileName) || ref.Has(askMediaType) {
		u.name = in.FileName()
		u.mediaType = mediaTypeOf(u.name, []byte(given))
	}
	switch {
	case ref.Has(askFileName):
		return u.name
	case ref.Has(askMediaType):
		return u.mediaType
	case !isFile:
		return given
	case !ref.Has(skill.ContentFilter):
		return u.fact(skill.FileFact(ref))
	case u.described != "":
		return u.described
	case skill.Embedding(ref) != "":
		return u.embedded(skill.Embedding(ref))
	default:
		return u.marker
	}
}

// attach gives a request the rendered body with each file's content in place of its marker. The files are read as
// they are sent. The body cannot be rewound, so net/http never sends it a second time.
func (all uploads) attach(req *http.Request, body string) {
	var parts []io.Reader
	var length int64
	for {
		at, next := len(body), upload{}
		for _, u := range all {
			if found := strings.Index(body, u.marker); found >= 0 && found < at {
				at, next = found, u
			}
		}
		if next.file == nil {
			break
		}
		parts = append(parts, strings.NewReader(body[:at]), io.NewSectionReader(next.file, 0, next.size))
		length, body = length+int64(at)+next.size, body[at+len(next.marker):]
	}
	if len(parts) == 0 {
		return
	}
	req.Body, req.GetBody = io.NopCloser(io.MultiReader(append(parts, strings.NewReader(body))...)), nil
	if req.ContentLength = length + int64(len(body)); req.ContentLength == 0 {
		req.Body = http.NoBody
	}
}

// ask returns the name or the media type of the file that an input is sent as.
func (r *renderer) ask(input, what string) string {
	answer, _ := r.lookup(template.Ref{Scope: template.Input, Name: input, Filters: []string{what}}) // Inputs never fail.
	return answer
}

// A browser escapes a part's names so.
var partNameEscaper = strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A")

// writePart writes a filled field of a multipart body. from is the field as the skill has it.
func (r *renderer) writePart(writer *multipart.Writer, from, filled skill.Pair) error {
	input, isFile := skill.ContentOf(from.Value)
	if !isFile {
		return writer.WriteField(filled.Name, filled.Value)
	}
	part, err := writer.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {fmt.Sprintf(`form-data; name="%s"; filename="%s"`,
			partNameEscaper.Replace(filled.Name), partNameEscaper.Replace(r.ask(input, askFileName)))},
		"Content-Type": {r.ask(input, askMediaType)},
	})
	if err == nil {
		_, err = io.WriteString(part, filled.Value)
	}
	return err
}

func fileFailure(what string, err error) *failure {
	f := fail(CodeInvalidInput, "%s: %v", what, err)
	if errors.Is(err, ErrFolderNotAllowed) {
		f.next = advice.Of(advice.AllowFolder)
	}
	return f
}
