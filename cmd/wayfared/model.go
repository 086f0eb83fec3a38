package main

import (
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayfare-market/wayfare/marketplace/search/embedding"
)

// modelFlags choose the embedding model.
type modelFlags struct {
	model, name, keyFile string
	timeout              time.Duration
}

func addModelFlags(cmd *cobra.Command) *modelFlags {
	m, flags := &modelFlags{}, cmd.Flags()
	flags.StringVar(&m.model, "model", "default",
		"the embedding `model`: default, none, a folder, OWNER/NAME on the Hugging Face hub, or the URL of an OpenAI-compatible API")
	flags.StringVar(&m.name, "model-name", "", "the `name` of the model to ask that API for")
	flags.StringVar(&m.keyFile, "model-key-file", "", "a `file` that holds that API's key")
	flags.DurationVar(&m.timeout, "model-timeout", 10*time.Second, "how long that API may take to answer")
	// If --model is typed, the variables for its name and key are ignored. The key in the environment is for the API in
	// the environment, and must not be sent to another.
	markSetting(flags.Lookup("model-name"), "model")
	markSetting(flags.Lookup("model-key-file"), "model")
	return m
}

var (
	hubName = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*)?$`)
	apiURL  = regexp.MustCompile(`(?i)^https?://[^/\s]`)
)

// source makes no request. It returns nil for no model.
func (m *modelFlags) source() (source *embedding.Config, err error) {
	folder, _ := os.Stat(m.model) // A path that cannot be read is not taken for a folder.
	switch {
	case m.model == "none":
	case apiURL.MatchString(m.model):
		source, err = m.endpoint()
	case m.name != "" || m.keyFile != "":
		err = errors.New("--model-name and --model-key-file need a URL in --model")
	case m.model == "default":
		source = &embedding.Config{}
	case folder != nil && folder.IsDir():
		source = &embedding.Config{Folder: m.model}
	case hubName.MatchString(m.model):
		source = &embedding.Config{Repository: m.model}
	default:
		err = errors.New("--model must be default, none, a folder that exists, OWNER/NAME on the hub, or an http:// or https:// URL")
	}
	return source, err
}

func (m *modelFlags) endpoint() (*embedding.Config, error) {
	endpoint := &embedding.Endpoint{URL: m.model, Model: m.name, Timeout: m.timeout}
	problems := []error{required("model-name", m.name)}
	if m.timeout <= 0 {
		problems = append(problems, errors.New("--model-timeout must be above 0"))
	}
	if m.keyFile != "" {
		key, err := readSetting("model-key-file", m.keyFile)
		if endpoint.Key = strings.TrimSpace(key); strings.ContainsFunc(endpoint.Key,
			func(r rune) bool { return r <= ' ' || r > '~' }) {
			err = errors.New("the file in --model-key-file must hold the key alone, on one line, as plain text")
		}
		problems = append(problems, err)
	}
	return &embedding.Config{Endpoint: endpoint}, errors.Join(problems...)
}

// open returns nil for no model.
func (m *modelFlags) open(ctx context.Context, progress io.Writer) (embedding.Model, error) {
	source, err := m.source()
	if source == nil || err != nil {
		return nil, err
	}
	source.Progress = progress
	return embedding.Open(ctx, *source)
}
