package server

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wayfare-market/wayfare/agent/library"
	"github.com/wayfare-market/wayfare/agent/teach"
	"github.com/wayfare-market/wayfare/learn/har"
	"github.com/wayfare-market/wayfare/learn/trace"
)

const maxRecordings = 10

// learnTools learn from HAR files, and correct what was learned.
type learnTools struct {
	teacher *teach.Teacher
	library *library.Library
	// homeDir is the one folder from which they read no file.
	homeDir string
}

type learnInput struct {
	Recordings []recordingInput `json:"recordings"`
	Intent     string           `json:"intent,omitempty" jsonschema:"What the recordings do. Without it, every data route becomes a skill."`
	stating
}

type recordingInput struct {
	HAR    string      `json:"har" jsonschema:"The absolute path of a .har, .zhar or .zip file."`
	Inputs inputValues `json:"inputs,omitempty" jsonschema:"What was typed, by name."`
	Answer string      `json:"answer,omitempty" jsonschema:"Text that the page showed."`
}

type learnOutput struct {
	Skills    []library.Candidate `json:"skills" jsonschema:"The first is the one for the intent. discover lists any that are left out."`
	Learned   int                 `json:"learned"`
	Entries   int                 `json:"entries"`
	Untrusted string              `json:"untrusted"`
}

func (s learnTools) learn(ctx context.Context, in learnInput) (out learnOutput, _ error) {
	if n := len(in.Recordings); n == 0 || n > maxRecordings {
		return out, invalid("give from 1 to %d recordings", maxRecordings)
	}
	statement, err := in.statement()
	if err != nil {
		return out, err
	}
	var recordings []trace.Recording
	for _, given := range in.Recordings {
		file, err := s.readHAR(given.HAR)
		if err = errors.Join(err, ctx.Err()); err != nil {
			return out, err
		}
		file.Recording.Inputs, file.Recording.Answer, file.Recording.Statement = given.Inputs.text(), given.Answer, statement
		recordings, out.Entries = append(recordings, file.Recording), out.Entries+file.Entries
	}
	skills, err := s.teacher.Learn(recordings, in.Intent)
	if err != nil {
		return out, err
	}
	out.Learned, out.Untrusted = len(skills), untrusted
	for _, learned := range skills {
		inspection, err := s.library.Inspect(learned.ID)
		if err != nil {
			return out, err
		}
		out.Skills = append(out.Skills, inspection.Candidate)
	}
	out.Skills = out.Skills[:howManyFit(out.Skills, partBytes)]
	return out, nil
}

// readHAR gives the same error for every cause, so that a model cannot use it to learn anything about a file, not even
// whether it exists.
func (s learnTools) readHAR(path string) (har.File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil && s.mayRead(target) {
		if file, err := readAlone(target); err == nil {
			return file, nil
		}
	}
	return har.File{}, invalid("%.300q is not the absolute path of a readable .har, "+
		".zhar or .zip recording outside Wayfare's own folder; `wayfare learn` tells why", path)
}

// readAlone reads one recording and no other file. A HAR can name files in or below its folder as bodies, and those are
// not opened.
func readAlone(path string) (har.File, error) {
	if !strings.EqualFold(filepath.Ext(path), ".har") {
		return har.ReadFile(path)
	}
	file, err := os.Open(path)
	if err != nil {
		return har.File{}, err
	}
	defer func() { _ = file.Close() }()
	return har.Read(file)
}

// mayRead allows only a recording's file outside the agent's home. The home's recordings hold the person's own
// sessions.
func (s learnTools) mayRead(path string) bool {
	dir, err := filepath.EvalSymlinks(s.homeDir)
	if err != nil || !filepath.IsAbs(path) ||
		!slices.Contains([]string{".har", ".zhar", ".zip"}, strings.ToLower(filepath.Ext(path))) {
		return false
	}
	dir, _ = filepath.Abs(dir)
	fromHome, _ := filepath.Rel(dir, path)
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && !filepath.IsLocal(fromHome)
}
