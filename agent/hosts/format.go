package hosts

import (
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"strings"
)

// A Server is how a host starts Wayfare.
type Server struct {
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args" toml:"args"`
	Env     map[string]string `json:"env,omitempty" toml:"env,inline,omitempty"`
}

// A format edits Wayfare's entry in one kind of file. Its text has no byte-order mark.
type format interface {
	read(text string) (contents, error)
	// add adds Wayfare's entry to a text that has none. It notes in made what else it had to write, such as an
	// enclosing section.
	add(text string, server Server, made *scaffold) (string, error)
	// remove removes Wayfare's entry from a text that has one.
	remove(text string, made scaffold) (string, error)
}

// contents holds digests of a file's decoded settings, so that they still match after a host reformats the file.
type contents struct {
	// entry is empty if there is none.
	entry string
	rest  string
}

// A scaffold is what had to be written around an entry, such as its section. It is removed with the entry, unless
// something else has been put in it since.
type scaffold struct {
	Folders []string `json:"folders,omitempty"`
	File    bool     `json:"file,omitempty"`
	Root    bool     `json:"root,omitempty"`
	Section bool     `json:"section,omitempty"`
	// Space is the white space that an empty JSON object held, or that was put before a TOML table.
	Space string `json:"space,omitempty"`
}

// These names are saved in the journal.
const (
	typedFormat   = "mcp-servers"
	desktopFormat = "claude-desktop"
	vscodeFormat  = "vscode"
	codexFormat   = "codex"
	skillFormat   = "skill"
)

var formats = map[string]format{
	typedFormat:   jsonSettings{section: "mcpServers", transport: "stdio"},
	desktopFormat: jsonSettings{section: "mcpServers"},
	vscodeFormat:  jsonSettings{section: "servers", transport: "stdio"},
	codexFormat:   tomlSettings{},
	skillFormat:   skillFile{},
}

// split separates decoded settings into Wayfare's entry and the rest. A comment inside the entry counts as a change
// that the user made to it.
func split(settings map[string]any, section string, commented bool) (c contents, _ error) {
	servers, isTable := settings[section].(map[string]any)
	if _, present := settings[section]; present && !isTable {
		return c, fmt.Errorf("its %q does not hold servers by name", section)
	}
	if entry, found := servers[serverName]; found {
		if fields, ok := entry.(map[string]any); ok {
			// Hosts add and drop an empty env as they save.
			maps.DeleteFunc(fields, func(_ string, value any) bool {
				table, ok := value.(map[string]any)
				return ok && len(table) == 0
			})
		}
		c.entry = digest([]any{entry, commented})
	}
	if delete(servers, serverName); len(servers) == 0 {
		delete(settings, section)
	}
	c.rest = digest(settings)
	return c, nil
}

// digest relies on fmt printing maps in order.
func digest(value any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", value)))
}

var errUnsafe = errors.New("it is laid out in a way that cannot be edited safely")

// checked returns edited if it differs from the file before in the entry alone.
func checked(f format, before contents, edited, entry string) (string, error) {
	if after, err := f.read(edited); err != nil || after != (contents{entry, before.rest}) {
		return "", errUnsafe
	}
	return edited, nil
}

const whiteSpace = " \t\r\n"

func isBlank(text string) bool { return strings.Trim(text, whiteSpace) == "" }

func lineEnding(text string) string {
	if line, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

//go:embed SKILL.md
var ownSkill string

// A skillFile is SKILL.md. The whole file is Wayfare's entry.
type skillFile struct{}

func (skillFile) read(text string) (contents, error) {
	if text == "" {
		return contents{}, nil
	}
	return contents{entry: digest(strings.ReplaceAll(text, "\r\n", "\n"))}, nil
}

func (skillFile) add(string, Server, *scaffold) (string, error) { return ownSkill, nil }

func (skillFile) remove(string, scaffold) (string, error) { return "", nil }
