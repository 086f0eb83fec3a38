package embedding

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	// batchSize is within what common servers take by default.
	batchSize = 32
	// maxTextBytes holds about as much as a local model reads, and fits a context of 512 tokens.
	maxTextBytes   = 1500
	maxAnswerBytes = 16 << 20
	defaultTimeout = 10 * time.Second
)

// An Endpoint is a server that speaks OpenAI's embeddings API.
type Endpoint struct {
	// URL is its base, such as https://api.openai.com/v1, or its embeddings address.
	URL   string
	Model string
	// Key may be empty.
	Key string
	// Timeout bounds each request. It defaults to 10 seconds.
	Timeout time.Duration
}

type remoteModel struct {
	Endpoint
	client *http.Client
}

func (e Endpoint) open() (Model, error) {
	address, err := url.Parse(e.URL)
	if err != nil || address.Host == "" {
		return nil, errors.New("the embedding endpoint's address is not a URL")
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/embeddings") + "/embeddings"
	e.URL = address.String()
	return remoteModel{e, &http.Client{
		Timeout: cmp.Or(e.Timeout, defaultTimeout),
		// Redirects are not followed, so the key and the queries go only to the configured address.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Name leaves out the address, so that the same model can move to another server.
func (m remoteModel) Name() string { return "endpoint/" + m.Model }

// Close implements Model.
func (remoteModel) Close() {}

// Embed implements Model.
func (m remoteModel) Embed(ctx context.Context, texts ...string) ([][]float32, error) {
	vectors := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, batchSize) {
		answered, err := m.ask(ctx, batch)
		// A url.Error quotes the address, which may hold a key.
		if quoting, ok := errors.AsType[*url.Error](err); ok {
			err = quoting.Err
		}
		if err != nil {
			return nil, fmt.Errorf("ask the embedding endpoint: %w", err)
		}
		vectors = append(vectors, answered...)
	}
	return vectors, nil
}

type embeddingsRequest struct {
	Model string   `json:"model"`
	Input []string `json:"input"`
}

type embeddingsAnswer struct {
	Data []struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	} `json:"data"`
}

func (m remoteModel) ask(ctx context.Context, texts []string) ([][]float32, error) {
	question := embeddingsRequest{Model: m.Model}
	for _, text := range texts {
		// The API refuses an empty string.
		question.Input = append(question.Input, cmp.Or(strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], ""), " "))
	}
	body, _ := json.Marshal(question) // Strings always encode.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if m.Key != "" {
		request.Header.Set("Authorization", "Bearer "+m.Key)
	}
	response, err := m.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		// The body is left out, since servers repeat the key in it.
		return nil, fmt.Errorf("it answered %d %s for the model %q",
			response.StatusCode, http.StatusText(response.StatusCode), m.Model)
	}
	var answer embeddingsAnswer
	if err := json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(&answer); err != nil {
		return nil, fmt.Errorf("read its answer: %w", err)
	}
	return answer.vectors(len(texts))
}

func (a embeddingsAnswer) vectors(want int) (_ [][]float32, err error) {
	if len(a.Data) != want {
		return nil, fmt.Errorf("it gave %d vectors for %d texts", len(a.Data), want)
	}
	vectors := make([][]float32, want)
	for _, item := range a.Data {
		if item.Index < 0 || item.Index >= want || vectors[item.Index] != nil {
			return nil, errors.New("it does not say which text each vector is for")
		}
		if vectors[item.Index], err = unit(item.Embedding); err != nil {
			return nil, err
		}
	}
	return vectors, nil
}
