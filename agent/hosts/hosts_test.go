package hosts_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/agent/hosts"
)

var server = hosts.Server{
	Command: `C:\Mara's "tools"\wayfare`, Args: []string{"mcp"},
	Env: map[string]string{"WAYFARE_MARKET": "https://market.example"},
}

var settingsOf = map[string]string{
	"cursor": ".cursor/mcp.json", "codex": ".codex/config.toml", "vscode": ".config/Code/User/mcp.json",
}

// A user has a home folder of their own, with one host's settings in it.
type user struct {
	*testing.T
	home, agent, host, path string
}

func newUser(t *testing.T, host, settings string) user {
	u := user{T: t, home: t.TempDir(), agent: t.TempDir(), host: host}
	u.path = filepath.Join(u.home, settingsOf[host])
	require.NoError(t, os.MkdirAll(filepath.Dir(u.path), 0o700))
	u.write(settings)
	return u
}

func (u user) write(text string) { require.NoError(u, os.WriteFile(u.path, []byte(text), 0o600)) }

func (u user) read() string {
	data, err := os.ReadFile(u.path)
	require.NoError(u, err)
	return string(data)
}

func (u user) with(dryRun bool, do func(*hosts.Journal) []hosts.Change) []hosts.Change {
	journal, err := hosts.Open(u.agent, dryRun)
	require.NoError(u, err)
	defer journal.Close()
	return do(journal)
}

func (u user) register(s hosts.Server) hosts.Change {
	found, err := hosts.Machine{OS: "linux", Home: u.home, Getenv: func(string) string { return "" }}.Find(u.host)
	require.NoError(u, err)
	return u.with(false, func(j *hosts.Journal) []hosts.Change { return j.Register(found, s) })[0]
}

func (u user) undo() []hosts.Change {
	return u.with(false, func(j *hosts.Journal) []hosts.Change { return j.Undo() })
}

func (u user) tree() (paths []string) {
	require.NoError(u, fs.WalkDir(os.DirFS(u.home), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths
}

func TestUndoRestoresEveryByte(t *testing.T) {
	t.Parallel()
	for host, files := range map[string][]string{
		"cursor": {
			"", "\n", "{}", "{ }\n", "{\n}\n", `{"a":1}`, `{"mcpServers":{}}`,
			`{"mcpServers":{"b":{"command":"b"}},"n":12345678901234567890}`,
			"{\n  \"mcpServers\": {\n  }\n}\n", "{\n  \"mcpServers\": { // none yet\n  }\n}\n", "{ /* empty */ }",
			"// mine\n{\n\t\"mcpServers\": {\n\t\t\"b\": {} // the best\n\t},\n}\n// end",
			"{\n  \"mcpServers\": {\n    \"b\": {} /* x */ ,\n    // \"wayfare\": {}\n  }\n}\n",
			`{"projects": {"/p": {"mcpServers": {"wayfare": {}}}}}`,
		},
		"codex": {
			"", "\n", "model = 'x'", "model = 'x' # mine\n\n\n", "# only a comment",
			"limit = nan\nat = 2026-01-02T03:04:05+01:00\n",
			"[mcp_servers]\n", "mcp_servers.b.command = 'b'\n", "[mcp_servers.b]\ncommand = 'b'\n\n[tui]\nx = [\n  1, # one\n]\n",
			"notes = '''\n[mcp_servers.wayfare]\n'''\n",
		},
	} {
		for _, plain := range files {
			for _, before := range []string{plain, "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n")} {
				u, moved := newUser(t, host, before), server
				tree := u.tree()
				change := u.register(server)
				require.Equal(t, hosts.Added, change.Action, "%q: %s", before, change.Reason)
				after := u.read()
				if strings.Contains(before, "\r") {
					require.NotRegexp(t, "[^\r]\n", after)
				}
				require.Equal(t, before != plain, strings.HasPrefix(after, "\ufeff"))
				require.Equal(t, hosts.Unchanged, u.register(server).Action)
				require.Equal(t, after, u.read())
				moved.Command = "/opt/wayfare"
				require.Equal(t, hosts.Updated, u.register(moved).Action, "%q", before)
				require.Contains(t, u.read(), moved.Command)
				u.undo()
				require.Equal(t, before, u.read())
				require.Equal(t, tree, u.tree())
			}
		}
	}
}

func TestUndoRestoresMixedLineEndings(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{"codex", "a = 1\r\nb = 2\n"}, {"codex", "a = 1\nb = 2\r\n"}, {"codex", "a = 1\r\nb = 2\n\n"},
		{"cursor", "{\r\n\"a\": 1\n}\n"}, {"cursor", "{\n\"a\": 1\r\n}\r\n"},
	} {
		u := newUser(t, c[0], c[1])
		require.Equal(t, hosts.Added, u.register(server).Action)
		u.undo()
		require.Equal(t, c[1], u.read())
	}
}

func TestTheEntryIsWrittenInTheFilesOwnStyle(t *testing.T) {
	t.Parallel()
	u := newUser(t, "vscode", "{\n\t\"servers\": {\n\t\t\"b\": {} // mine\n\t},\n\t\"inputs\": []\n}")
	u.register(hosts.Server{Command: "/bin/wayfare", Args: []string{"mcp"}})
	//nolint:testifylint // The layout and the comment are what is tested.
	require.Equal(t, `{
	"servers": {
		"b": {}, // mine
		"wayfare": {
			"type": "stdio",
			"command": "/bin/wayfare",
			"args": [
				"mcp"
			]
		}
	},
	"inputs": []
}`, u.read())
}

func TestUndoKeepsWhatChangedSince(t *testing.T) {
	t.Parallel()
	simple := hosts.Server{Command: "w", Args: []string{"mcp"}}
	const entry = `"wayfare": {"args": ["mcp"], "command": "w", "env": {}, "type": "stdio"}`
	for edited, want := range map[string]string{
		`{"mcpServers": {` + entry + `, "b": {}}}`:             `{"mcpServers": { "b": {}}}`,
		`{"mcpServers": {` + entry + `}, "theme": 1}`:          `{ "theme": 1}`,
		"{\"mcpServers\": {\"b\": {}, // b\n" + entry + "}}":   "{\"mcpServers\": {\"b\": {} // b\n}}",
		"{\"mcpServers\": {\n// why\n" + entry + " // so\n}}":  "{\"mcpServers\": {\n// why\n // so\n}}",
		`{"mcpServers": {"wayfare": {"command": "my-build"}}}`: `{"mcpServers": {"wayfare": {"command": "my-build"}}}`,
	} {
		u := newUser(t, "cursor", "")
		u.register(simple)
		u.write(edited)
		u.undo()
		require.Equal(t, want, u.read())
	}

	u := newUser(t, "codex", "model = 'x'")
	u.register(simple)
	u.write(u.read() + "# trusted\n[projects.p]\ntrust = true\n")
	u.undo()
	require.Equal(t, "model = 'x'\n# trusted\n[projects.p]\ntrust = true\n", u.read())

	for _, change := range [][2]string{{"'w'", "'w' # pinned"}, {"'w'", "'w'\nenabled = false"}} {
		u = newUser(t, "codex", "")
		u.register(simple)
		edited := strings.Replace(u.read(), change[0], change[1], 1)
		u.write(edited)
		require.Equal(t, hosts.Kept, u.register(server).Action)
		require.Equal(t, hosts.Kept, u.undo()[0].Action)
		require.Equal(t, edited, u.read())
	}
}

func TestAFileThatIsNotUnderstoodIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"cursor", "{\n\"a\": }", "line 2"},
		{"cursor", "[]", "not a JSON object"},
		{"cursor", `{"mcpServers": []}`, "servers by name"},
		{"cursor", `{"mcpServers": {}, "mcpServers": {}}`, "twice"},
		{"cursor", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"cursor", `{"mcpServers": {"wayfare": {"command": "mine"}}}`, "someone else"},
		{"codex", "a = 1\nb =", "line 2"},
		{"codex", "mcp_servers = {b = {command = 'b'}}", "safely"},
	} {
		u := newUser(t, c[0], c[1])
		require.Contains(t, u.register(server).Reason, c[2])
		u.undo()
		require.Equal(t, c[1], u.read())
	}
}

func TestLinksAndPermissionsSurvive(t *testing.T) {
	t.Parallel()
	u := newUser(t, "cursor", "{}")
	target := filepath.Join(u.home, "dotfiles.json")
	require.NoError(t, os.Rename(u.path, target))
	require.NoError(t, os.Symlink("../dotfiles.json", u.path))
	require.NoError(t, os.Chmod(target, 0o444))
	require.Contains(t, u.register(server).Reason, "read-only")
	require.NoError(t, os.Chmod(target, 0o664))
	require.Equal(t, hosts.Added, u.register(server).Action)
	info, err := os.Stat(target)
	require.NoError(t, err)
	require.Equal(t, fs.FileMode(0o664), info.Mode())
	require.Greater(t, info.Size(), int64(len("{}")))

	require.NoError(t, os.Remove(target))
	require.Contains(t, u.register(server).Reason, "leads nowhere")
}

func TestEachSystemsFoldersAreFound(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ os, variable, folder, settings string }{
		{"linux", "", ".claude", ".claude.json"},
		{"linux", "CLAUDE_CONFIG_DIR", "moved", "moved/.claude.json"},
		{"linux", "CODEX_HOME", "moved", "moved/config.toml"},
		{"linux", "XDG_CONFIG_HOME", "moved/Code/User", "moved/Code/User/mcp.json"},
		{"darwin", "", "Library/Application Support/Claude", "Library/Application Support/Claude/claude_desktop_config.json"},
		{"darwin", "XDG_CONFIG_HOME", "Library/Application Support/Code/User", "Library/Application Support/Code/User/mcp.json"},
		{"windows", "APPDATA", "moved/Claude", "moved/Claude/claude_desktop_config.json"},
		{
			"windows", "LOCALAPPDATA", "moved/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude",
			"moved/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json",
		},
	} {
		u := user{T: t, home: t.TempDir(), agent: t.TempDir()}
		require.NoError(t, os.MkdirAll(filepath.Join(u.home, c.folder), 0o700))
		env, tree := map[string]string{c.variable: filepath.Join(u.home, "moved")}, u.tree()
		found, err := hosts.Machine{OS: c.os, Home: u.home, Getenv: func(name string) string { return env[name] }}.Find()
		require.NoError(t, err)
		require.Len(t, found, 1, c)
		register := func(j *hosts.Journal) []hosts.Change { return j.Register(found, server) }
		plan := u.with(true, register)
		require.Equal(t, tree, u.tree())
		require.Equal(t, plan, u.with(false, register))
		require.FileExists(t, filepath.Join(u.home, c.settings))
		u.undo()
		require.Equal(t, tree, u.tree())
	}
}
