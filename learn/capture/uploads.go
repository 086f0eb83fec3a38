package capture

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/internal/scratch"
)

const (
	maxUploadFiles = 20
	// maxUploadBytes bounds all the files that one session sends, since each is copied.
	maxUploadBytes = 2 << 30
)

// A chooser is a file chooser that a page has opened, and that the browser has left to this package.
type chooser struct {
	BackendNodeID proto.DOMBackendNodeID
	Mode          string
	session       string
}

// uploads are the files that steps have given to pages.
type uploads struct {
	// hashes has the SHA-256 of each file that was staged, by its path.
	hashes map[string]string
	open   func(path string) (*os.File, error)
	// paths has each file's path as the step gave it, and fields the name of the field that took it.
	paths, fields []string
	// recorded is set once a recording has taken the files, so that a further example begins with none.
	recorded bool
	copies   int
	bytes    int64
}

// AllowUploads lets steps upload the files that open gives them. Until it is called, they can upload none.
func (s *Session) AllowUploads(open func(path string) (*os.File, error)) { s.uploads.open = open }

// ChoosingFile reports whether the latest step opened a file chooser, which an upload with no selector answers.
func (s *Session) ChoosingFile() (open bool) {
	s.recorder.locked(func() { open = s.recorder.chooser != nil })
	return open
}

func (u *uploads) note(field string, paths []string) {
	if u.recorded {
		u.paths, u.fields, u.recorded = nil, nil, false
	}
	for _, path := range paths {
		u.paths, u.fields = append(u.paths, path), append(u.fields, field)
	}
}

// asInputs adds an input for each uploaded file that none of the given ones names.
func (u *uploads) asInputs(inputs map[string]string) map[string]string {
	for i, path := range u.paths {
		isNamed := slices.ContainsFunc(slices.Collect(maps.Values(inputs)), func(value string) bool {
			return filepath.Base(value) == filepath.Base(path)
		})
		if isNamed {
			continue
		}
		if inputs == nil {
			inputs = map[string]string{}
		}
		name := u.fields[i]
		for n := 2; inputs[name] != ""; n++ {
			name = u.fields[i] + "_" + strconv.Itoa(n)
		}
		inputs[name] = path
	}
	return inputs
}

func (u *uploads) names() (names []string) {
	for _, path := range u.paths {
		names = append(names, filepath.Base(path))
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (u *uploads) hashesByName() map[string]string {
	if len(u.paths) == 0 {
		return nil
	}
	hashes := map[string]string{}
	for _, path := range u.paths {
		hashes[filepath.Base(path)] = u.hashes[path]
	}
	return hashes
}

// stage copies a file into the folder under its own name. The browser reads a file only when it sends it, and by then
// the caller's path could have become a link to one that is not allowed.
func (u *uploads) stage(path string, folder *scratch.Folder) (staged string, _ error) {
	file, err := u.open(path)
	if err != nil {
		return "", fmt.Errorf("%q cannot be uploaded: %w", path, withoutPath(err))
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || u.bytes+info.Size() > maxUploadBytes {
		return "", fmt.Errorf("%q cannot be uploaded: a page takes %d GiB of files in all", path, maxUploadBytes>>30)
	}
	u.copies++
	staged = filepath.Join(folder.Path("upload-"+strconv.Itoa(u.copies)), filepath.Base(path))
	var duplicate *os.File
	if err = os.Mkdir(filepath.Dir(staged), 0o700); err == nil {
		duplicate, err = os.Create(staged)
	}
	if err == nil {
		var size int64
		hash := sha256.New()
		size, err = io.Copy(io.MultiWriter(duplicate, hash), io.LimitReader(file, maxUploadBytes))
		u.bytes, err = u.bytes+size, errors.Join(err, duplicate.Close())
		if u.hashes == nil {
			u.hashes = map[string]string{}
		}
		u.hashes[path] = hex.EncodeToString(hash.Sum(nil))
	}
	if err != nil {
		return "", fmt.Errorf("%q cannot be copied for the browser: %w", path, withoutPath(err))
	}
	return staged, nil
}

// withoutPath keeps the cause of a file's error, such as "permission denied", and drops the system call's name.
func withoutPath(err error) error {
	if onDisk, ok := errors.AsType[*os.PathError](err); ok {
		return onDisk.Err
	}
	return err
}

// fileFieldOf finds the file field that an element is, labels or holds.
const fileFieldOf = `(e) => {
	const inside = e.querySelectorAll('input[type=file]');
	return [e, e.control, inside.length === 1 ? inside[0] : null].find((field) => field?.matches('input[type=file]')) ?? null;
}`

// findHiddenFileField lets a step name a file field that the page has hidden behind a button.
const findHiddenFileField = `(selector) => {
	try {
		return [...document.querySelectorAll(selector)].find((e) => e.matches('input[type=file]') && !e.checkVisibility()) ?? null;
	} catch {
		return null;
	}
}`

// A fileField takes the files of an upload.
type fileField struct {
	session  string
	node     proto.DOMBackendNodeID
	multiple bool
}

func (p *performance) upload(ctx context.Context) error {
	s := p.session
	switch {
	case s.uploads.open == nil:
		return errors.New("this browser may upload no file")
	case len(p.step.Values) > maxUploadFiles:
		return fmt.Errorf("at most %d files can be uploaded at once", maxUploadFiles)
	}
	var staged []string
	for _, path := range p.step.Values {
		file, err := s.uploads.stage(path, s.files)
		if err != nil {
			return err
		}
		staged = append(staged, file)
	}
	if err := s.refuseIfReading("upload"); err != nil {
		return err
	}
	field, err := p.fileField(ctx)
	if err != nil {
		return err
	}
	if len(staged) > 1 && !field.multiple {
		return errors.New("the field takes one file")
	}
	// A quick redirect makes the browser forget what a script sent before it can be asked. A large file takes long
	// enough to send, and a held response might repeat all of it.
	if err := s.recorder.holdResponses(s.uploads.bytes <= maxBodyBytes); err != nil {
		return err
	}
	name := field.name(s.recorder)
	p.acted = true
	s.recorder.locked(func() { s.recorder.chooser = nil })
	s.uploads.note(name, p.step.Values)
	request := proto.DOMSetFileInputFiles{Files: staged, BackendNodeID: field.node}
	_, err = driver{s.recorder, s}.Call(ctx, field.session, request.ProtoReq(), request)
	return err
}

// name returns a name for the input that stands for the field's file.
func (f fileField) name(r *recorder) string {
	var reply struct{ Node struct{ Attributes []string } }
	_ = r.call(f.session, proto.DOMDescribeNode{BackendNodeID: f.node}, &reply) // Then the field has no name.
	for pair := range slices.Chunk(reply.Node.Attributes, 2) {
		if len(pair) == 2 && pair[0] == "name" && pair[1] != "" && len(pair[1]) <= 40 {
			return inputName(pair[1])
		}
	}
	return "file"
}

// fileField finds the step's field. If the step names some other element, it clicks that and takes its chooser.
func (p *performance) fileField(ctx context.Context) (field fileField, err error) {
	if p.step.Selector == "" {
		return p.chosenField(ctx)
	}
	take := func(e *element) error {
		described, err := proto.DOMDescribeNode{ObjectID: e.object.ObjectID}.Call(e.frame.page)
		if err == nil {
			field = fileField{string(e.frame.page.SessionID), described.Node.BackendNodeID, e.is(`() => this.multiple`)}
		}
		return err
	}
	path, selector := splitFrames(p.step.Selector)
	if f, _ := p.session.frameAt(ctx, path); f != nil {
		shown, _ := f.find(selector, "")
		if hidden, _ := f.element(rod.Eval(findHiddenFileField, selector)); hidden != nil && shown == nil {
			err = take(hidden)
			return field, err
		}
	}
	err = p.withElement(ctx, func(ctx context.Context, e *element) error {
		if own, _ := e.frame.element(rod.Eval(fileFieldOf, e.object)); own != nil {
			return take(own)
		}
		r, session := p.session.recorder, string(e.frame.page.SessionID)
		r.locked(func() { r.chooser = nil })
		if r.visible {
			// In a window, choosers are the person's at all other times.
			r.send(session, proto.PageSetInterceptFileChooserDialog{Enabled: true})
			defer r.send(session, proto.PageSetInterceptFileChooserDialog{})
		}
		err := p.click(ctx, e)
		if err == nil {
			field, err = p.chosenField(ctx)
		}
		return err
	})
	return field, err
}

func (p *performance) chosenField(ctx context.Context) (fileField, error) {
	ctx, cancel := context.WithTimeout(ctx, callerPatience)
	defer cancel()
	var opened *chooser
	err := p.session.poll(ctx, func() (bool, error) {
		p.session.recorder.locked(func() { opened = p.session.recorder.chooser })
		return opened != nil, nil
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fileField{}, errors.New("no file chooser opened: name a file field, or the button that opens its chooser")
	case err != nil:
		return fileField{}, err
	case opened.BackendNodeID == 0:
		return fileField{}, errors.New("the page's chooser belongs to no file field, so it cannot be given a file")
	}
	return fileField{opened.session, opened.BackendNodeID, opened.Mode == "selectMultiple"}, nil
}
