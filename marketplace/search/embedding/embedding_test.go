package embedding

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func open(t testing.TB, config Config) *onnxModel {
	t.Helper()
	m, err := openONNX(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(m.Close)
	return m
}

func embed(t testing.TB, m Model, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := m.Embed(t.Context(), texts...)
	require.NoError(t, err)
	return vectors
}

// The reference is the output of Python's tokenizers and onnxruntime packages on
// the same files, truncated at 256 tokens, mean-pooled and normalised.
func TestTokensAndVectorsMatchTheReference(t *testing.T) {
	contents, err := os.ReadFile("testdata/reference.json")
	require.NoError(t, err)
	var references []struct {
		Text      string
		Tokens    []int64
		Every32nd []float32
	}
	require.NoError(t, json.Unmarshal(contents, &references))
	require.NotEmpty(t, references)

	m := open(t, Config{})
	for _, want := range references {
		require.Equal(t, want.Tokens, m.tokenizer.encode(want.Text), "%q", want.Text)
		vector := embed(t, m, want.Text)[0]
		require.Len(t, vector, Dimensions)
		for i, value := range want.Every32nd {
			require.InDelta(t, value, vector[32*i], 1e-4, "%q", want.Text)
		}
	}
}

func TestAVectorDoesNotDependOnTheOtherTextsInItsBatch(t *testing.T) {
	m := open(t, Config{})
	texts := []string{"weather", "cheap flights to Oslo in May", "\xff\xfe broken bytes", strings.Repeat("long ", 1<<20)}
	var alone [][]float32
	for _, text := range texts {
		alone = append(alone, embed(t, m, text)[0])
	}
	together := make([][][]float32, 6)
	var callers errgroup.Group
	for i := range together {
		callers.Go(func() (err error) {
			together[i], err = m.Embed(t.Context(), texts...)
			return err
		})
	}
	require.NoError(t, callers.Wait())
	for _, vectors := range together {
		for i := range alone {
			require.InDeltaSlice(t, alone[i], vectors[i], 1e-6)
		}
	}
	require.Empty(t, embed(t, m))
}

func TestCancellingAndClosingEndCallsWithAnError(t *testing.T) {
	m := open(t, Config{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := m.Embed(ctx, "too late")
	require.ErrorIs(t, err, context.Canceled)

	running := make(chan struct{}, 4)
	var callers errgroup.Group
	for range cap(running) {
		callers.Go(func() error {
			_, err := m.Embed(t.Context(), "first")
			running <- struct{}{}
			for err == nil {
				_, err = m.Embed(t.Context(), "again", "and again")
			}
			return err
		})
	}
	<-running
	m.Close()
	require.ErrorIs(t, callers.Wait(), errClosed)
}

func TestALocalFolderIsNamedByItsContents(t *testing.T) {
	fetched, err := findModel(t.Context(), Config{})
	require.NoError(t, err)
	vocabulary, err := os.ReadFile(fetched.tokenizer)
	require.NoError(t, err)
	config := Config{Folder: t.TempDir()}
	write := func(name string, contents []byte) {
		require.NoError(t, os.WriteFile(filepath.Join(config.Folder, name), contents, 0o600))
	}

	_, err = Open(t.Context(), config)
	require.ErrorContains(t, err, "a model's folder holds tokenizer.json")

	write(tokenizerFile, vocabulary)
	write("model.onnx", []byte("not a model"))
	_, err = Open(t.Context(), config)
	require.ErrorContains(t, err, "load "+filepath.Join(config.Folder, "model.onnx"))

	require.NoError(t, os.Mkdir(filepath.Join(config.Folder, "onnx"), 0o700))
	require.NoError(t, os.Symlink(fetched.weights, filepath.Join(config.Folder, weightsFile)))
	require.Equal(t, repository, open(t, config).Name())

	write(tokenizerFile, append(vocabulary, '\n'))
	require.Regexp(t, `^local/[0-9a-f]{16}$`, open(t, config).Name())
}

func TestTheHubIsNeededOnlyOnce(t *testing.T) {
	open(t, Config{})
	hub := httptest.NewServer(http.NotFoundHandler())
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	require.Equal(t, repository, open(t, Config{}).Name())

	t.Setenv("WAYFARE_CACHE", t.TempDir())
	_, err := Open(t.Context(), Config{})
	require.ErrorContains(t, err, "404 Not Found")
	require.ErrorContains(t, err, "HF_ENDPOINT")
}

func TestAnotherModelComesFromTheHubByName(t *testing.T) {
	fetched, err := findModel(t.Context(), Config{})
	require.NoError(t, err)
	files := map[string]string{"/acme/small/resolve/v2/" + tokenizerFile: fetched.tokenizer,
		"/acme/small/resolve/v2/" + weightsFile: fetched.weights}
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if file, ok := files[r.URL.Path]; ok {
			http.ServeFile(w, r, file)
			return
		}
		http.NotFound(w, r)
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("WAYFARE_CACHE", t.TempDir())

	found, err := findModel(t.Context(), Config{Repository: "acme/small@v2"})
	require.NoError(t, err)
	require.Equal(t, repository, found.name, "the same files make the same vectors")
	_, err = findModel(t.Context(), Config{Repository: "acme/small"})
	require.ErrorContains(t, err, "acme/small must be a folder, or a repository on the hub")
}

const query = "find the cheapest direct flights from Lisbon to Oslo next weekend"

func BenchmarkEmbed(b *testing.B) {
	m := open(b, Config{})
	for b.Loop() {
		embed(b, m, query)
	}
}

func BenchmarkEmbedConcurrently(b *testing.B) {
	m := open(b, Config{})
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, err := m.Embed(b.Context(), query); err != nil {
				b.Error(err)
			}
		}
	})
}
