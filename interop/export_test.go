//go:build interop

package interop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testbin"
	"github.com/wayfare-market/wayfare/internal/provision"
	"github.com/wayfare-market/wayfare/skill"
	"github.com/wayfare-market/wayfare/skill/export"
	"github.com/wayfare-market/wayfare/skill/sharing"
)

// awkwardIntents would each end a string, a comment or the front matter, if they were pasted in.
var awkwardIntents = []string{
	"Find stock",
	"Say \"hi\" and 'bye' \\\n---\nname: other\n---\r\n*/ process.exit(7) /* ${x} `y` <b> # z: |",
	"Rule ---- and ----- and ------- off",
	"Unprintable \u007f \u0085 \u009f \u2028 \ufeff \ufffe \uffff, printable é 書 🦆",
	"Long " + strings.Repeat(`"é`, 300),
}

func TestLearnedExportsPassTheValidatorsAndGiveTheRightAnswer(t *testing.T) {
	tools := newExportTools(t)
	for i, intent := range awkwardIntents {
		site := stockSite(t)
		id := tools.learn(t, site, intent)
		var exported struct{ Dir string }
		require.NoError(t, json.Unmarshal(outputOf(t, "wayfare", "export", id, "--out", filepath.Join(tools.project, fmt.Sprint(i)), "--json"), &exported))
		// Learning puts an intent on one line.
		intent = strings.Join(strings.Fields(intent), " ")
		tools.validate(t, exported.Dir, intent)

		caller := filepath.Join(exported.Dir, "call.ts")
		require.NoError(t, os.WriteFile(caller, []byte(`import { description, run } from "./api.ts";
const found = await run({ item: '--a=b, "é" $(c)' });
// @ts-expect-error The input is required.
const asked = await run({});
console.log(JSON.stringify({ description, status: [found.status, asked.status], result: found.result }));`), 0o600))
		tools.typeCheck(t, caller)
		var got struct {
			Description string
			Status      []string
			Result      json.RawMessage
		}
		require.NoError(t, json.Unmarshal(outputOf(t, tools.node, "--experimental-strip-types", caller), &got))
		require.Equal(t, intent, got.Description)
		require.Equal(t, []string{"succeeded", "input_required"}, got.Status)
		require.JSONEq(t, `{"shelf": "shelf of --a=b, \"é\" $(c)"}`, string(got.Result))
	}
}

func TestAnExportWithEveryKindOfPartPassesTheValidators(t *testing.T) {
	tools := newExportTools(t)
	text, err := os.ReadFile("testdata/awkward.yaml")
	require.NoError(t, err)
	s, err := skill.Parse(text)
	require.NoError(t, err)
	// A seller's description arrives as it was written, line breaks and all.
	s.Description = strings.Join(awkwardIntents[:len(awkwardIntents)-1], "\n")
	dir := tools.write(t, s)
	tools.validate(t, dir, s.Description)
	caller := filepath.Join(dir, "call.ts")
	require.NoError(t, os.WriteFile(caller, []byte(`import { description } from "./api.ts"; console.log(description);`), 0o600))
	tools.typeCheck(t, caller)
	require.Equal(t, s.Description+"\n", string(outputOf(t, tools.node, "--experimental-strip-types", caller)))

	s.Description = strings.Repeat("x", 2000)
	tools.validate(t, tools.write(t, s), " "+s.Description[:800])
}

func TestWayfaresOwnSkillPassesTheValidator(t *testing.T) {
	tools, home := newExportTools(t), t.TempDir()
	for _, variable := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA", "CLAUDE_CONFIG_DIR", "CODEX_HOME"} {
		t.Setenv(variable, home)
	}
	outputOf(t, "wayfare", "setup", "cursor")
	outputOf(t, filepath.Join(tools.validators, "agentskills"), "validate", filepath.Join(home, ".cursor", "skills", "wayfare"))
}

type exportTools struct {
	// validators holds the programs of skills-ref, which is named agentskills, and openapi-spec-validator.
	validators string
	// project is an npm package with TypeScript.
	project, node string
}

// newExportTools also puts wayfare on PATH, with a home of its own.
func newExportTools(t *testing.T) exportTools {
	pinned, err := os.ReadFile("testdata/validators.txt")
	require.NoError(t, err)
	tools, bin := exportTools{project: t.TempDir()}, testbin.Dir(t, "cmd/wayfare")
	tools.validators, err = provision.Python(t.Context(), t.Output(), "validators", strings.Fields(string(pinned))...)
	require.NoError(t, err)
	tools.node, err = provision.NodePackage(t.Context(), t.Output(), "linters", os.DirFS("../dev/lint/linters"), tools.project)
	require.NoError(t, err)
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("WAYFARE_HOME", t.TempDir())
	t.Setenv("WAYFARE_MARKET", "")
	return tools
}

func (tools exportTools) write(t *testing.T, s *skill.Skill) (dir string) {
	files, err := export.Files(sharing.ShapeOf(s))
	require.NoError(t, err)
	dir = filepath.Join(tools.project, s.Name)
	require.NoError(t, os.MkdirAll(dir, 0o700))
	for name, data := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

// validate also checks that a reader of the front matter gets the description unharmed.
func (tools exportTools) validate(t *testing.T, dir, description string) {
	t.Helper()
	skillsRef := filepath.Join(tools.validators, "agentskills")
	outputOf(t, skillsRef, "validate", dir)
	var properties struct{ Description string }
	require.NoError(t, json.Unmarshal(outputOf(t, skillsRef, "read-properties", dir), &properties))
	require.True(t, strings.HasSuffix(properties.Description, description), "%q", properties.Description)
	tools.validateOpenAPI(t, filepath.Join(dir, "openapi.json"))
}

func (tools exportTools) validateOpenAPI(t *testing.T, path string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), filepath.Join(tools.validators, "openapi-spec-validator"), "--schema", "3.1", path).CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func (tools exportTools) typeCheck(t *testing.T, path string) {
	t.Helper()
	tsc := exec.CommandContext(t.Context(), tools.node, "node_modules/typescript/bin/tsc", "--strict", "--noEmit", "--skipLibCheck",
		"--allowImportingTsExtensions", "--module", "nodenext", "--target", "es2022", "--types", "node", path)
	tsc.Dir = tools.project
	out, err := tsc.CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func stockSite(t *testing.T) string {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]string{"shelf": "shelf of " + r.FormValue("q")})
	}))
	t.Cleanup(site.Close)
	return site.URL
}

func (exportTools) learn(t *testing.T, site, intent string) (id string) {
	har, examples := filepath.Join(t.TempDir(), "stock.har"), filepath.Join(t.TempDir(), "examples.json")
	require.NoError(t, os.WriteFile(har, fmt.Appendf(nil, `{"log":{"entries":[{"request":{"method":"GET","url":"%s/stock?q=rope"},
		"response":{"status":200,"content":{"text":"{\"shelf\":\"shelf of rope\"}"}}}]}}`, site), 0o600))
	require.NoError(t, os.WriteFile(examples, []byte(`[{"inputs":{"item":"rope"},"answer":"shelf of rope"}]`), 0o600))
	var learned struct{ Skill string }
	require.NoError(t, json.Unmarshal(outputOf(t, "wayfare", "learn", har, "--intent", intent, "--examples", examples, "--json"), &learned))
	return learned.Skill
}
