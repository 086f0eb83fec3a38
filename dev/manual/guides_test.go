package manual

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/dev/testbin"
	"github.com/wayfare-market/wayfare/internal/child"
	"github.com/wayfare-market/wayfare/internal/provision"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// A command is a loop, or a line with its continuations.
	command = regexp.MustCompile(`(?ms)^for .*?^done$|^(?:[^\n]*\\\n)*[^\n]+`)
	// placeholders are what a reader copies from an earlier command's output.
	placeholders = map[string]*regexp.Regexp{
		"SKILL":  regexp.MustCompile(`127-0-0-1-\d+-[0-9a-f]{16}`),
		"WALLET": regexp.MustCompile(`\b[1-9A-HJ-NP-Za-km-z]{43,44}\b`),
		"ORDER":  regexp.MustCompile(`\b[0-9a-f]{40}\b`),
	}
)

// A reader types the guides' commands into a new account's shell.
type reader struct {
	t       *testing.T
	dir     string
	env     []string
	exports string
	// words holds the placeholders' values, and free ports in place of the guides'.
	words map[string]string
}

func TestTheGuidesWorkAsWritten(t *testing.T) {
	r := newReader(t)
	for _, guide := range []struct {
		name  string
		shows []string
	}{
		{"contributor", []string{"Folding anchor", "listed"}},
		{"agent", []string{"Storm sail", "Ash oar", "/install"}},
		{"site-owner", []string{"proven", "200 OK", "402 Payment Required"}},
		{"admin", []string{"agree", "restore", "/sign-in", "Set the large limit to $250.00", "The market has one admin"}},
	} {
		text, err := os.ReadFile(filepath.Join(root, "docs", "guides", guide.name+".md"))
		require.NoError(t, err)
		var shown strings.Builder
		for _, block := range shellBlock.FindAllSubmatch(text, -1) {
			for _, line := range command.FindAllString(string(block[1]), -1) {
				shown.WriteString(r.typeIn(line))
			}
		}
		for _, want := range guide.shows {
			require.Contains(t, shown.String(), want, guide.name)
		}
	}
}

func newReader(t *testing.T) *reader {
	bin := testbin.Dir(t, "cmd/wayfare", "cmd/wayfared")
	cache, err := provision.Cache()
	require.NoError(t, err)
	r := &reader{t: t, dir: t.TempDir(), words: map[string]string{}}
	for _, address := range []string{"127.0.0.1:8402", "127.0.0.1:8403"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close()
		r.words[address] = listener.Addr().String()
	}
	// No variable may lead to the tester's own wallet, keyring or hosts.
	own := regexp.MustCompile(`^(WAYFARE(D|_HOME|_MARKET|_TOKEN)|XDG_|CLAUDE_|CODEX_)`)
	r.env = append(slices.DeleteFunc(os.Environ(), own.MatchString), "HOME="+r.dir, "PATH="+bin+":"+os.Getenv("PATH"),
		"WAYFARE_CACHE="+cache, "WAYFARE_KEYRING=off", "WAYFARED_LISTEN="+r.words["127.0.0.1:8402"])
	return r
}

func (r *reader) typeIn(line string) string {
	t := r.t
	for word, value := range r.words {
		line = strings.ReplaceAll(line, word, value)
	}
	if strings.HasPrefix(line, "export ") {
		r.exports += line + "\n"
		return ""
	}
	server, inBackground := strings.CutSuffix(line, " &")
	if inBackground {
		r.start(server)
		return ""
	}
	output, err := r.shell(line).CombinedOutput()
	t.Logf("$ %s\n%s", line, output)
	require.NoError(t, err)
	for word, shape := range placeholders {
		if found := shape.Find(output); found != nil && (word != "WALLET" || line == "wayfare wallet create") {
			r.words[word] = string(found)
		}
	}
	return string(output)
}

func (r *reader) shell(line string) *exec.Cmd {
	cmd := exec.Command("bash", "-e", "-c", r.exports+line)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

// start returns once the server answers.
func (r *reader) start(line string) {
	cmd := r.shell("exec " + line)
	cmd.Stdout, cmd.Stderr = r.t.Output(), r.t.Output()
	process, err := child.Start(cmd)
	require.NoError(r.t, err)
	r.t.Cleanup(process.Stop)
	address := r.words["127.0.0.1:8402"]
	if _, given, ok := strings.Cut(line, "--listen "); ok {
		address = given
	}
	require.Eventually(r.t, func() bool {
		response, err := http.Get("http://" + address + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}, 3*time.Minute, 50*time.Millisecond, line)
}
