package hosts

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const tomlSection = "mcp_servers"

// Codex hides from a server any variable that its entry does not list.
var (
	// desktopVariables lead to the keyring and the screen.
	desktopVariables = []string{"DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"}
	// proxyVariables name a proxy, and the certificate of one that opens TLS.
	proxyVariables = []string{
		"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR",
	}
)

// tomlSettings is Codex's file. The entry is a table, added at the end.
type tomlSettings struct{}

func (tomlSettings) read(text string) (contents, error) {
	settings := map[string]any{}
	if err := toml.Unmarshal([]byte(text), &settings); err != nil {
		reason := strings.TrimPrefix(err.Error(), "toml: ")
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := bad.Position()
			reason = fmt.Sprintf("line %d: %s", line, reason)
		}
		return contents{}, errors.New("it is not valid TOML: " + reason)
	}
	return split(settings, tomlSection,
		slices.ContainsFunc(statements(text), func(s statement) bool { return s.ours && s.commented }))
}

func (tomlSettings) add(text string, server Server, made *scaffold) (string, error) {
	body, err := toml.Marshal(struct {
		Server
		Passed []string `toml:"env_vars"`
	}{server, slices.Concat(desktopVariables, proxyVariables)})
	if err != nil {
		return "", err
	}
	newline := lineEnding(text)
	switch {
	case text == "":
		made.Space = ""
	case strings.HasSuffix(text, "\n"):
		made.Space = newline
	default:
		made.Space = newline + newline
	}
	return text + made.Space + strings.ReplaceAll(fmt.Sprintf("[%s.%s]\n%s", tomlSection, serverName, body), "\n", newline), nil
}

func (tomlSettings) remove(text string, made scaffold) (string, error) {
	end := len(text)
	for _, s := range slices.Backward(statements(text)) {
		if s.ours {
			before, lines, rest := text[:s.start], text[s.start:end], text[end:]
			_, blankLines, _ := strings.Cut(lines[len(strings.TrimRight(lines, whiteSpace)):], "\n")
			after, newline := blankLines+rest, lineEnding(text)
			switch {
			case s.header && after == "" && (made.Space != newline || strings.HasSuffix(before, "\n"+newline)):
				before = strings.TrimSuffix(before, made.Space)
			case s.header && strings.HasSuffix(before, "\n"+newline):
				before = strings.TrimSuffix(before, newline)
			}
			text = before + after
			s.start = len(before)
		}
		end = s.start
	}
	return text, nil
}

// A statement is a table's header, a key with its value, or a line of comment.
type statement struct {
	// start is the offset of its first line.
	start                   int
	ours, header, commented bool
}

// statements splits a text into its statements. The text must be valid TOML.
func statements(text string) (all []statement) {
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(text))
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		s, offset := statement{commented: node.Next() != nil}, node.Raw.Offset
		if node.Kind != unstable.Comment {
			var keys []string
			for key := node.Key(); key.Next(); {
				keys, offset = append(keys, string(key.Node().Data)), key.Node().Raw.Offset
			}
			if s.header = node.Kind != unstable.KeyValue; s.header {
				table, keys = keys, nil
			}
			path := slices.Concat(table, keys)
			s.ours = len(path) > 1 && path[0] == tomlSection && path[1] == serverName
		}
		s.start = strings.LastIndexByte(text[:offset], '\n') + 1
		all = append(all, s)
	}
	return all
}
