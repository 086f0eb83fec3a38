package embedding

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

var errClosed = errors.New("the embedding model is closed")

// An onnxModel runs in this process.
type onnxModel struct {
	name      string
	tokenizer *tokenizer
	network   *network
	// slots admits one run per core, in order of arrival. Each run is on one
	// thread, so a query waits for one text of a bulk load, not for all of it.
	slots     chan struct{}
	closed    chan struct{}
	closeOnce sync.Once
}

// openONNX loads the model, first fetching it and ONNX Runtime if they are missing.
func openONNX(ctx context.Context, config Config) (*onnxModel, error) {
	files, err := findModel(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("find the embedding model: %w", err)
	}
	library, err := installRuntime(ctx, config.Progress)
	if err != nil {
		return nil, err
	}
	m := &onnxModel{name: files.name, slots: make(chan struct{}, runtime.GOMAXPROCS(0)), closed: make(chan struct{})}
	if m.tokenizer, err = loadTokenizer(files.tokenizer); err != nil {
		return nil, fmt.Errorf("load %s: %w", files.tokenizer, err)
	}
	if m.network, err = loadNetwork(library, files.weights); err != nil {
		return nil, fmt.Errorf("load %s: %w", files.weights, err)
	}
	// A model of another shape fails here rather than in somebody's search.
	if _, err := m.Embed(ctx, "ready"); err != nil {
		m.Close()
		return nil, fmt.Errorf("try %s, which must be a BERT model: %w", files.weights, err)
	}
	return m, nil
}

// Name implements Model.
func (m *onnxModel) Name() string { return m.name }

// Embed returns one vector for each text, made from its first 256 tokens.
func (m *onnxModel) Embed(ctx context.Context, texts ...string) ([][]float32, error) {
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

func (m *onnxModel) takeSlot(ctx context.Context) error {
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
func (m *onnxModel) Close() {
	m.closeOnce.Do(func() {
		close(m.closed)
		// The slots are never given back, so nothing can reach the freed network.
		for range cap(m.slots) {
			m.slots <- struct{}{}
		}
		m.network.free()
	})
}
