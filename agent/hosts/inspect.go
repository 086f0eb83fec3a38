package hosts

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

// A Registration is an entry of a host's that starts Wayfare's server, whoever wrote it.
type Registration struct {
	Host, Name string
	Args       []string
	// Hidden are the proxy's variables that are set here, and that the host would not pass on.
	Hidden []string
	// OutputTokens is where the host's settings cut a tool's result, or 0.
	OutputTokens int
}

// hostSettings are the parts of any host's file that bear on Wayfare.
type hostSettings struct {
	MCPServers map[string]entry `json:"mcpServers" toml:"mcp_servers"`
	Servers    map[string]entry `json:"servers" toml:"-"`
	// OutputTokens is how much of a tool's result Codex gives its model.
	OutputTokens int `json:"-" toml:"tool_output_token_limit"`
}

// An entry's lists are loosely typed, so that another server's odd entry does not hide Wayfare's.
type entry struct {
	Command any            `json:"command" toml:"command"`
	Args    []any          `json:"args" toml:"args"`
	Env     map[string]any `json:"env" toml:"env"`
	Passed  []any          `json:"-" toml:"env_vars"`
}

// Registrations returns the host's entries for Wayfare. It changes nothing.
func (m Machine) Registrations(h Host) (found []Registration, _ error) {
	settings, err := h.readSettings()
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", h.settings, err)
	}
	entries := settings.MCPServers
	if h.format == vscodeFormat {
		entries = settings.Servers
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		e := entries[name]
		if !e.startsWayfare(name) {
			continue
		}
		r := Registration{Host: h.Name, Name: name, OutputTokens: settings.OutputTokens}
		for _, arg := range e.Args {
			r.Args = append(r.Args, fmt.Sprint(arg))
		}
		if h.format == codexFormat {
			r.Hidden = slices.DeleteFunc(slices.Clone(proxyVariables), func(name string) bool {
				return m.Getenv(name) == "" || e.Env[name] != nil || slices.Contains(e.Passed, any(name))
			})
		}
		found = append(found, r)
	}
	return found, nil
}

func (h Host) readSettings() (settings hostSettings, _ error) {
	f, err := readFile(h.settings)
	if err != nil || isBlank(f.text) {
		return settings, err
	}
	if h.format == codexFormat {
		err = toml.Unmarshal([]byte(f.text), &settings)
		return settings, err
	}
	// The parser needs a line break after a comment on the last line.
	standard, err := hujson.Standardize([]byte(f.text + "\n"))
	if err == nil {
		err = json.Unmarshal(standard, &settings)
	}
	return settings, err
}

func (e entry) startsWayfare(name string) bool {
	program := path.Base(strings.ReplaceAll(fmt.Sprint(e.Command), `\`, "/"))
	return (name == serverName || strings.HasPrefix(program, serverName)) && slices.Contains(e.Args, "mcp")
}
