package embedding

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
)

var errClosed = errors.New("the embedding model is closed")

// An onnxModel runs in this process.
type onnxModel struct {
	name      string
	tokenizer *tokenizer
	network   *network
	// tasks go to one worker per core, in order of arrival. Each batch runs on one thread, and has no more tokens than
	// the longest possible text. So during a bulk load, a search's query waits only for a short batch.
	tasks     chan *task
	workers   sync.WaitGroup
	closed    chan struct{}
	closeOnce sync.Once
}

// A task is one text on its way through the model.
type task struct {
	tokens []int64
	vector []float32
	err    error
	done   chan struct{}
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
	m := &onnxModel{name: files.name, tasks: make(chan *task), closed: make(chan struct{})}
	if m.tokenizer, err = loadTokenizer(files.tokenizer); err != nil {
		return nil, fmt.Errorf("load %s: %w", files.tokenizer, err)
	}
	if m.network, err = loadNetwork(library, files.weights); err != nil {
		return nil, fmt.Errorf("load %s: %w", files.weights, err)
	}
	for range runtime.GOMAXPROCS(0) {
		m.workers.Go(m.work)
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
	tasks := make([]*task, len(texts))
	for i, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, fmt.Errorf("embed: %w", err)
		}
		tasks[i] = &task{tokens: m.tokenizer.encode(text), done: make(chan struct{})}
		select {
		case m.tasks <- tasks[i]:
		case <-m.closed:
			return nil, fmt.Errorf("embed: %w", errClosed)
		case <-ctx.Done():
			return nil, fmt.Errorf("embed: %w", ctx.Err())
		}
	}
	vectors := make([][]float32, len(texts))
	for i, t := range tasks {
		if <-t.done; t.err != nil {
			return nil, fmt.Errorf("embed: %w", t.err)
		}
		vectors[i] = t.vector
	}
	return vectors, nil
}

func (m *onnxModel) work() {
	for {
		select {
		case first := <-m.tasks:
			for first != nil {
				var batch []*task
				batch, first = m.gather(first)
				m.run(batch)
			}
		case <-m.closed:
			return
		}
	}
}

// gather makes a batch of first and the tasks that are already waiting. left is a task that it received and that did
// not fit, if any. Batching pays because half the time for a short text goes on reading the weights, which a batch does
// once.
func (m *onnxModel) gather(first *task) (batch []*task, left *task) {
	batch = []*task{first}
	for longest := len(first.tokens); ; {
		select {
		case next := <-m.tasks:
			if longest = max(longest, len(next.tokens)); longest*(len(batch)+1) > maxTokens {
				return batch, next
			}
			batch = append(batch, next)
		default:
			return batch, nil
		}
	}
}

func (m *onnxModel) run(batch []*task) {
	texts := make([][]int64, len(batch))
	for i, t := range batch {
		texts[i] = t.tokens
	}
	sums, err := m.network.sums(texts)
	for i, t := range batch {
		if t.err = err; err == nil {
			t.vector, t.err = unit(sums[i])
		}
		close(t.done)
	}
}

// Close waits for the runs under way and frees the model. Later calls to Embed fail.
func (m *onnxModel) Close() {
	m.closeOnce.Do(func() {
		close(m.closed)
		m.workers.Wait()
		m.network.free()
	})
}
