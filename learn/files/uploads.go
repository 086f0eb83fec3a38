// Package files lets learning handle uploads and downloads without ever seeing a file's content.
//
// It replaces each file in copies of the recordings with a short stand-in, which the other stages treat as an
// ordinary value: an upload becomes a field that holds an input, and a download becomes a small answer. Apply then
// turns those places of the finished skill back into files.
package files

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
	"github.com/wayfare-market/wayfare/learn/refusal"
	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/template"
)

// An upload says which input a file of the recordings stands for.
type upload struct {
	// field is the multipart field. It is empty for a file that is the whole body.
	field, input string
	// filters are set for an embedded file, or a fact about one. field is then a form's field or a JSON Pointer.
	filters string
	// storedSize is where the answer to an embedded file gives its size.
	storedSize string
	// announces marks a fact in another request than the file's, which the task may turn out not to need.
	announces bool
	// typed means that the example gave the file's text, and not its name. extension is then the recorded file's.
	typed     bool
	extension string
	// unnamed means that no example gave either, so that the input is learning's own.
	unnamed bool
}

// Uploads are the files that every recording of a task sent.
type Uploads []upload

// LiftUploads returns the recordings with a stand-in for each uploaded file. It returns no Uploads, and the recordings
// as they are, unless all of them upload in the same places.
func LiftUploads(recordings []trace.Recording) ([]trace.Recording, Uploads, error) {
	lifted := make([]trace.Recording, len(recordings))
	var first Uploads
	for i, r := range recordings {
		l := lifter{given: r.Inputs, inputs: map[string]string{}, byName: map[string]string{}}
		maps.Copy(l.inputs, r.Inputs)
		r.Exchanges = slices.Clone(r.Exchanges)
		if err := l.liftEmbedded(&r); err != nil {
			return nil, nil, err
		}
		for at := range r.Exchanges {
			l.lift(&r.Exchanges[at])
		}
		l.renameInResponses(r.Exchanges)
		if r.Inputs = l.inputs; i == 0 {
			first = l.found
		}
		samePlace := func(a, b upload) bool {
			return a.field == b.field && a.input == b.input && a.typed == b.typed && a.filters == b.filters
		}
		if len(first) == 0 || !slices.EqualFunc(first, l.found, samePlace) {
			return recordings, nil, nil
		}
		lifted[i] = r
	}
	return lifted, first, nil
}

// AreNamed reports whether the examples say that a file is part of the task. Otherwise it may be a script's own.
func (all Uploads) AreNamed() bool {
	return slices.ContainsFunc(all, func(u upload) bool { return !u.unnamed })
}

// CheckComplete refuses recordings whose page was given a file that no request sends as it is. A skill learned from
// them would send the recorded content every time.
func (all Uploads) CheckComplete(recordings []trace.Recording) error {
	inputs := map[string]bool{}
	for _, u := range all {
		inputs[u.input] = true
	}
	for _, r := range recordings {
		switch {
		case len(r.Uploads) <= len(inputs):
		case r.MayHaveSentFile():
			return refusal.New(refusal.CodeUnsupported,
				"the page may have sent the file, but not in a way that a skill can repeat: a script may have changed it or cut it up")
		default:
			return refusal.New(refusal.CodeUnsupported, "the page was given a file, but it was not submitted")
		}
	}
	return nil
}

// A lifter replaces the files of one recording.
type lifter struct {
	// given are the example's inputs. inputs are those with the names of the files.
	given, inputs map[string]string
	// byName has the input that was made for a file which no example names.
	byName map[string]string
	// renamed pairs the name of each file whose text was given with the name that replay will send.
	renamed []string
	found   Uploads
}

func (l *lifter) lift(x *trace.Exchange) {
	media, params, _ := mime.ParseMediaType(x.RequestHeader.Get("Content-Type"))
	if media == "multipart/form-data" {
		l.liftParts(x, params["boundary"])
	} else if name, ok := l.rawFileName(x, media); ok {
		x.RequestBody, x.RequestHeader = []byte(l.standIn("", name, nil)), x.RequestHeader.Clone()
		// Replay sends the type of the caller's file, unless the site always wants this one.
		if media != "application/octet-stream" {
			x.RequestHeader.Del("Content-Type")
		}
	}
}

type part struct {
	field, fileName string
	content         []byte
}

// A script's FormData calls every part "blob" that is not a file from the disk, such as a piece of JSON.
func (p part) isFile() bool { return p.fileName != "" && (p.fileName != "blob" || isBinary(p.content)) }

func (l *lifter) liftParts(x *trace.Exchange, boundary string) {
	var parts []part
	reader := multipart.NewReader(bytes.NewReader(x.RequestBody), boundary)
	for {
		next, err := reader.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a body that was cut short.
			break
		}
		if err != nil {
			return
		}
		p := part{field: next.FormName(), fileName: next.FileName()}
		if p.content, err = io.ReadAll(next); err != nil || (p.fileName != "" && !p.isFile()) {
			return
		}
		parts = append(parts, p)
	}
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	if !slices.ContainsFunc(parts, part.isFile) || writer.SetBoundary(boundary) != nil {
		return
	}
	for _, p := range parts {
		value := string(p.content)
		if p.isFile() {
			value = l.standIn(p.field, p.fileName, p.content)
		}
		_ = writer.WriteField(p.field, value) // A Buffer never fails.
	}
	_ = writer.Close()
	x.RequestBody = body.Bytes()
}

// standIn notes a file, and returns the value of the input that stands for it.
func (l *lifter) standIn(field, fileName string, content []byte) string {
	u := upload{field: field, input: l.inputWith(func(value string) bool { return baseName(value) == fileName })}
	if u.input == "" && len(content) > 0 {
		u.input = l.inputWith(func(value string) bool { return plainLines(value) == plainLines(string(content)) })
		u.typed = u.input != ""
	}
	if u.input == "" {
		u.input, u.unnamed = l.inputFor(field, fileName), true
	}
	if extension := strings.ToLower(strings.TrimPrefix(path.Ext(fileName), ".")); !u.typed {
		l.inputs[u.input] = fileName
	} else {
		if skill.ValidExtension(extension) {
			u.extension = extension
		}
		l.renamed = append(l.renamed, fileName, skill.Input{Extension: u.extension}.FileName())
	}
	if !slices.Contains(l.found, u) {
		l.found = append(l.found, u)
	}
	return l.inputs[u.input]
}

// renameInResponses keeps a name that no input stands for out of the checks that are learned from responses.
func (l *lifter) renameInResponses(exchanges []trace.Exchange) {
	if len(l.renamed) == 0 {
		return
	}
	replacer := strings.NewReplacer(l.renamed...)
	for i, x := range exchanges {
		if x.ResponseBody != nil {
			exchanges[i].ResponseBody = []byte(replacer.Replace(string(x.ResponseBody)))
		}
	}
}

func (l *lifter) inputWith(matches func(value string) bool) string {
	for _, name := range slices.Sorted(maps.Keys(l.given)) {
		if matches(l.given[name]) {
			return name
		}
	}
	return ""
}

// inputFor returns the input for a file that no example names.
func (l *lifter) inputFor(field, fileName string) string {
	if l.byName[fileName] == "" {
		l.byName[fileName] = l.freeName(field)
	}
	return l.byName[fileName]
}

func (l *lifter) freeName(field string) string {
	taken := skill.Names{}
	for name := range l.inputs {
		taken[name] = true
	}
	name := skill.InputNameFor(field)
	if name == "" || len(name) > skill.MaxDerivedInputName {
		name = "file"
	}
	return taken.Claim(name)
}

func baseName(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

func plainLines(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")) }

func isBinary(content []byte) bool { return !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 }

var (
	// No script builds a body of these types from a form's values.
	documentType = lazyregexp.New(`^(image|audio|video)/|^application/(pdf|zip|msword|vnd\.(openxml|oasis|ms-))`)
	messageType  = lazyregexp.New(`json|xml|form-urlencoded|proto|grpc`)
	fileName     = lazyregexp.New(`^[^/\\]+\.[A-Za-z][A-Za-z0-9]{0,7}$`)
)

// rawFileName returns the name of the file that is a request's whole body. Bytes that are not text are no evidence by
// themselves, since they may be a message in a binary protocol.
func (l *lifter) rawFileName(x *trace.Exchange, media string) (name string, ok bool) {
	isDocument := documentType().MatchString(media)
	if x.Method != http.MethodPost && x.Method != http.MethodPut || !isDocument && messageType().MatchString(media) {
		return "", false
	}
	// A body that holds what was typed is a text that the page composed.
	if l.inputWith(func(value string) bool { return bytes.Contains(x.RequestBody, []byte(value)) }) != "" && !isDocument {
		return "", false
	}
	sent := namesIn(x)
	isSent := func(value string) bool { return slices.Contains(sent, baseName(value)) }
	// Recorders often leave a file's content out, so a body may be empty here.
	hasBody := len(x.RequestBody) > 0 || media != ""
	if input := l.inputWith(isSent); input != "" && hasBody {
		return baseName(l.given[input]), true
	}
	if !isDocument {
		return "", false
	}
	isOfType := func(name string) bool { return strings.HasPrefix(mime.TypeByExtension(path.Ext(name)), media) }
	if input := l.inputWith(isOfType); input != "" {
		return baseName(l.given[input]), true
	}
	if at := slices.IndexFunc(sent, isOfType); at >= 0 {
		return sent[at], true
	}
	return "unnamed-upload-" + strconv.Itoa(len(l.found)+1), true
}

// namesIn returns the values in a request's address and headers that look like a file's name.
func namesIn(x *trace.Exchange) []string {
	u, err := url.Parse(x.URL)
	if err != nil {
		return nil
	}
	_, disposition, _ := mime.ParseMediaType(x.RequestHeader.Get("Content-Disposition"))
	values := []string{path.Base(u.Path), disposition["filename"]}
	for _, name := range slices.Sorted(maps.Keys(u.Query())) {
		values = append(values, u.Query()[name]...)
	}
	for _, name := range slices.Sorted(maps.Keys(x.RequestHeader)) {
		if lower := strings.ToLower(name); strings.Contains(lower, "name") || lower == "slug" {
			plain, _ := url.PathUnescape(x.RequestHeader.Get(name))
			values = append(values, cmp.Or(plain, x.RequestHeader.Get(name)))
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return !fileName().MatchString(value) })
}

// Apply makes the skill send a file wherever it sends a stand-in.
func (all Uploads) Apply(s *skill.Skill) error {
	for _, u := range all {
		if !u.applyTo(s.Steps) && !u.announces {
			return refusal.New(refusal.CodeUnsupported,
				"the recordings upload a file for the input %s, but no request of the task sends it whole", u.input)
		}
		for i, in := range s.Inputs {
			if in.Name == u.input && u.typed {
				s.Inputs[i].Extension = u.extension
			} else if in.Name == u.input {
				s.Inputs[i].Type = skill.TypeFile
			}
		}
	}
	// What stayed the same in the answers may describe the recorded files, as a type or a size does. Only a verdict is
	// sure to hold for another file.
	s.Outcome.Like.Markers = slices.DeleteFunc(s.Outcome.Like.Markers, func(m skill.Marker) bool { return !m.Strict })
	return nil
}

func (u upload) applyTo(steps []skill.Step) (applied bool) {
	standIn := template.Ref{Scope: template.Input, Name: u.input}
	content := template.Ref{Scope: template.Input, Name: u.input, Filters: []string{skill.ContentFilter}}
	replace := func(text *string) {
		if *text == standIn.String() {
			*text, applied = content.String(), true
		}
	}
	for at, step := range steps {
		switch {
		case step.Body == nil:
		case u.filters != "":
			applied = u.embedIn(&steps[at]) || applied
		case step.Body.Kind == skill.Text && u.field == "":
			replace(&step.Body.Text)
		case step.Body.Kind == skill.Multipart:
			for i, field := range step.Body.Fields {
				if field.Name == template.Literal(u.field) {
					replace(&step.Body.Fields[i].Value)
				}
			}
		}
	}
	return applied
}
