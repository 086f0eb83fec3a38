package hosts

import (
	"os"
	"path/filepath"
	"slices"
)

// An Action is what happened to one file, or would in a dry run.
type Action string

// The actions.
const (
	Added     Action = "add"
	Updated   Action = "update"
	Removed   Action = "remove"
	Unchanged Action = "none"
	// Kept means that the entry is the user's: they wrote or changed it.
	Kept Action = "keep"
	// Failed means that the file was left alone, for the change's Reason.
	Failed Action = "fail"
)

// A Change is the outcome for one file.
type Change struct {
	Host string `json:"host"`
	// Part is "server" or "skill".
	Part   string `json:"part"`
	Path   string `json:"path"`
	Action Action `json:"action"`
	Reason string `json:"reason,omitempty"`
}

func (r record) outcome(action Action, err error) Change {
	c := Change{Host: r.Host, Part: "server", Path: r.Path, Action: action}
	if r.Format == skillFormat {
		c.Part = "skill"
	}
	if action == Kept {
		c.Reason = "its Wayfare " + c.Part + " was written or changed by someone else"
	}
	if err != nil {
		c.Action, c.Reason = Failed, err.Error()
	}
	return c
}

// Register adds the server and Wayfare's skill to each host. One host's failure does not stop the others.
func (j *Journal) Register(hosts []Host, server Server) []Change {
	changes := []Change{}
	register := func(r record) Action {
		if i := j.find(r.Path); i >= 0 {
			r = j.saved.Records[i]
		}
		change := r.outcome(j.register(r, server))
		changes = append(changes, change)
		return change.Action
	}
	for _, h := range hosts {
		// The skill describes the server's tools, and would mislead without them.
		if register(record{Host: h.Name, Path: h.settings, Format: h.format}) != Failed && h.skills != "" {
			register(record{Host: h.Name, Path: filepath.Join(h.skills, serverName, "SKILL.md"), Format: skillFormat})
		}
	}
	return changes
}

func (r record) read() (file, contents, error) {
	f, err := readFile(r.Path)
	if err != nil {
		return f, contents{}, err
	}
	found, err := formats[r.Format].read(f.text)
	return f, found, err
}

// entryFor returns the digest that server's entry has in any file of a format.
func entryFor(format format, server Server) (string, error) {
	alone, err := format.add("", server, &scaffold{})
	if err != nil {
		return "", err
	}
	wanted, err := format.read(alone)
	return wanted.entry, err
}

func (j *Journal) register(r record, server Server) (Action, error) {
	format := formats[r.Format]
	wanted, err := entryFor(format, server)
	if err != nil {
		return Failed, err
	}
	f, found, err := r.read()
	switch {
	case err != nil:
		return Failed, err
	case found.entry == wanted:
		return Unchanged, nil
	case found.entry != "" && !slices.Contains(r.Entries, found.entry):
		return Kept, nil
	case f.readOnly:
		return Failed, errReadOnly
	}
	action, text := Added, f.text
	if found.entry != "" {
		action = Updated
		if text, err = format.remove(text, r.Made); err != nil {
			return Failed, err
		}
	}
	if text, err = format.add(text, server, &r.Made); err == nil {
		text, err = checked(format, found, text, wanted)
	}
	if err != nil || j.dryRun {
		return action, err
	}
	if f.absent {
		r.Made.File, r.Made.Folders = true, append(missingFolders(r.Path), r.Made.Folders...)
	}
	if !slices.Contains(r.Entries, wanted) {
		r.Entries = append(r.Entries, wanted)
	}
	// The journal is written before the file, so that after a crash no entry exists that undoing does not know of.
	if err := j.note(r); err != nil {
		return Failed, err
	}
	return action, f.write(text)
}

// Undo takes back what Register added to the named hosts or, with no names, to all.
func (j *Journal) Undo(names ...string) []Change {
	changes := []Change{}
	// Files are undone in reverse order, so that a folder is empty by the time the file that created it is removed.
	for _, r := range slices.Backward(slices.Clone(j.saved.Records)) {
		if len(names) == 0 || slices.Contains(names, r.Host) {
			changes = append(changes, r.outcome(j.undo(r)))
		}
	}
	slices.Reverse(changes)
	return changes
}

func (j *Journal) undo(r record) (Action, error) {
	f, found, err := r.read()
	action := Unchanged
	switch {
	case err != nil:
		return Failed, err
	case found.entry == "":
	case !slices.Contains(r.Entries, found.entry):
		return Kept, nil
	default:
		action, err = Removed, j.removeEntry(r, f, found)
	}
	if err != nil || j.dryRun {
		return action, err
	}
	for _, folder := range r.Made.Folders {
		if info, err := os.Lstat(folder); err == nil && info.IsDir() {
			_ = os.Remove(folder) // It fails for one that has come to hold something else.
		}
	}
	return action, j.drop(r)
}

func (j *Journal) removeEntry(r record, f file, found contents) error {
	if f.readOnly {
		return errReadOnly
	}
	format := formats[r.Format]
	text, err := format.remove(f.text, r.Made)
	if err == nil {
		text, err = checked(format, found, text, "")
	}
	switch {
	case err != nil || j.dryRun:
		return err
	case r.Made.File && isBlank(text):
		return os.Remove(r.Path)
	default:
		return f.write(text)
	}
}
