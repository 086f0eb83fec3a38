package chromium

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/wayfare-market/wayfare/internal/scratch"
)

// DataFolders hold a browser's profiles, under the user's home, on Linux, macOS and Windows.
var DataFolders = map[string][]string{
	"chrome": {".config/google-chrome", "Library/Application Support/Google/Chrome", "AppData/Local/Google/Chrome/User Data"},
	"chromium": {
		".config/chromium", "snap/chromium/common/chromium", "Library/Application Support/Chromium",
		"AppData/Local/Chromium/User Data",
	},
}

// portFile is where a browser that allows remote debugging writes its port and a path, on two lines.
const portFile = "DevToolsActivePort"

var portAndPath = regexp.MustCompile(`^(\d{1,5})\s+(/devtools/browser[\w/-]*)\s*$`)

// ErrNotListening means that the person's browser is not running, or does not allow remote debugging.
var ErrNotListening = errors.New("no running Chrome takes connections: start it, " +
	"and turn on remote debugging at chrome://inspect/#remote-debugging")

// FindRunning returns the data folder of the person's Chrome or Chromium that last allowed remote debugging.
func FindRunning() (folder string, _ error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	var latest time.Time
	for _, folders := range DataFolders {
		for _, name := range folders {
			if info, err := os.Stat(filepath.Join(home, name, portFile)); err == nil && info.ModTime().After(latest) {
				folder, latest = filepath.Join(home, name), info.ModTime()
			}
		}
	}
	if folder == "" {
		return "", ErrNotListening
	}
	return folder, nil
}

// Endpoint returns the address on loopback at which the browser of a data folder last listened.
func Endpoint(folder string) (string, error) {
	text, _ := os.ReadFile(filepath.Join(folder, portFile))
	found := portAndPath.FindSubmatch(text)
	if found == nil {
		return "", fmt.Errorf("in %s, %w", folder, ErrNotListening)
	}
	return fmt.Sprintf("ws://127.0.0.1:%s%s", found[1], found[2]), nil
}

// A Running is a DevTools connection to a browser that the person started, as rod's cdp.WebSocketable.
type Running struct {
	conn   *websocket.Conn
	folder string
}

// Connect reaches the browser of a data folder. Chrome first asks the person, and ctx bounds the wait for that.
func Connect(ctx context.Context, folder string) (*Running, error) {
	endpoint, err := Endpoint(folder)
	if err != nil {
		return nil, err
	}
	options := &websocket.DialOptions{HTTPClient: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}}
	conn, response, err := websocket.Dial(ctx, endpoint, options) //nolint:bodyclose // Dial owns it.
	switch {
	case err == nil:
		conn.SetReadLimit(-1)
		return &Running{conn, folder}, nil
	case ctx.Err() != nil || response != nil && response.StatusCode == http.StatusForbidden:
		return nil, errors.New("the person did not allow the connection: Chrome asks them each time")
	default:
		return nil, ErrNotListening
	}
}

// Send writes one DevTools message.
func (r *Running) Send(message []byte) error {
	return r.conn.Write(context.Background(), websocket.MessageText, message)
}

// Read returns the next DevTools message.
func (r *Running) Read() ([]byte, error) {
	_, message, err := r.conn.Read(context.Background())
	return message, err
}

// Stop ends the connection, and leaves the browser and its tabs as they are. It may be called again.
func (r *Running) Stop() { _ = r.conn.CloseNow() }

// Log is empty, since the browser's output is not this program's to read.
func (*Running) Log() string { return "" }

// NewFolder makes a temporary folder that the browser can reach.
func (r *Running) NewFolder(kind string) (*scratch.Folder, error) {
	if strings.Contains(r.folder, "/snap/") {
		return scratch.NewIn(filepath.Dir(r.folder), kind)
	}
	return scratch.New(kind)
}
