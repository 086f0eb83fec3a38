// Package embedding turns text into unit vectors with all-MiniLM-L6-v2, in this
// process. A text's vector depends on that text and the model's Name alone,
// never on what else is being embedded.
package embedding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Dimensions is the length of every vector.
const Dimensions = 384

var errClosed = errors.New("the embedding model is closed")

// Config says where the model comes from.
type Config struct {
	// Progress, which may be nil, hears about first downloads.
	Progress io.Writer
	// Folder holds tokenizer.json, and onnx/model.onnx or model.onnx. If it is
	// empty, the model is fetched from the Hugging Face hub, once.
	Folder string
}

// MiniLM is a loaded model, safe for concurrent use.
type MiniLM struct {
	name      string
	tokenizer *tokenizer
	network   *network
	// slots admits one run per core, in order of arrival. Each run is on one
	// thread, so a query waits for one text of a bulk load, not for all of it.
	slots     chan struct{}
	closed    chan struct{}
	closeOnce sync.Once
}

// Open loads the model, first fetching it and ONNX Runtime if they are missing.
func Open(ctx context.Context, config Config) (*MiniLM, error) {
	files, err := findModel(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("find the embedding model: %w", err)
	}
	library, err := installRuntime(ctx, config.Progress)
	if err != nil {
		return nil, err
	}
	m := &MiniLM{name: files.name, slots: make(chan struct{}, runtime.GOMAXPROCS(0)), closed: make(chan struct{})}
	if m.tokenizer, err = loadTokenizer(files.tokenizer); err != nil {
		return nil, fmt.Errorf("load %s: %w", files.tokenizer, err)
	}
	if m.network, err = loadNetwork(library, files.weights); err != nil {
		return nil, fmt.Errorf("load %s: %w", files.weights, err)
	}
	// A model of another shape fails here rather than in somebody's search.
	if _, err := m.Embed(ctx, "ready"); err != nil {
		m.Close()
		return nil, fmt.Errorf("try %s, which must be a BERT model of %d dimensions: %w", files.weights, Dimensions, err)
	}
	return m, nil
}

// Name identifies the model. Vectors compare only with others of the same name.
func (m *MiniLM) Name() string { return m.name }

// Embed returns one vector for each text, made from its first 256 tokens.
func (m *MiniLM) Embed(ctx context.Context, texts ...string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	runs, ctx := errgroup.WithContext(ctx)
	for i, text := range texts {
		if err := m.takeSlot(ctx); err != nil {
			return nil, fmt.Errorf("embed: %w", cmp.Or(runs.Wait(), err))
		}
		runs.Go(func() (err error) {
			defer func() { <-m.slots }()
			vectors[i], err = m.network.embed(m.tokenizer.encode(text))
			return err
		})
	}
	if err := runs.Wait(); err != nil {
		return nil, fmt.Errorf("embed: %w", err)
	}
	return vectors, nil
}

func (m *MiniLM) takeSlot(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case m.slots <- struct{}{}:
		return nil
	case <-m.closed:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close waits for the runs under way and frees the model. Later calls to Embed fail.
func (m *MiniLM) Close() {
	m.closeOnce.Do(func() {
		close(m.closed)
		// The slots are never given back, so nothing can reach the freed network.
		for range cap(m.slots) {
			m.slots <- struct{}{}
		}
		m.network.free()
	})
}
