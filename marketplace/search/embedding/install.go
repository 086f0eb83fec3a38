package embedding

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/wayfare-market/wayfare/internal/provision"
)

// The default model is pinned, because stored vectors compare only with its own.
const (
	repository = "Xenova/all-MiniLM-L6-v2"
	revision   = "751bff37182d3f1213fa05d7196b954e230abad9"

	tokenizerFile   = "tokenizer.json"
	tokenizerDigest = "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
	weightsFile     = "onnx/model.onnx"
	weightsDigest   = "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"

	// runtimeSpec must offer the API version that onnxruntime_go asks for.
	runtimeSpec = "onnxruntime-cpp=1.24.2=*cpu*"
)

// model is a pair of files, and the name of the vectors that they make.
type model struct{ name, tokenizer, weights string }

func findModel(ctx context.Context, config Config) (model, error) {
	if config.Folder != "" {
		return localModel(config.Folder)
	}
	if config.Repository != "" && config.Repository != repository {
		return hubModel(ctx, config)
	}
	dir, err := provision.Once(ctx, "minilm", revision, func(dir string) error {
		return provision.Step(config.Progress, "Downloading the embedding model "+repository+" (91 MB)", func() error {
			if err := download(ctx, repository, revision, tokenizerFile, tokenizerDigest, dir); err != nil {
				return err
			}
			return download(ctx, repository, revision, weightsFile, weightsDigest, dir)
		})
	})
	if err != nil {
		return model{}, fmt.Errorf("%w\nCheck the connection (behind a proxy, set HTTPS_PROXY), "+
			"set HF_ENDPOINT to a mirror of the Hugging Face hub, "+
			"or use a local folder that holds %s and %s from %s", err, tokenizerFile, weightsFile, repository)
	}
	return model{repository, filepath.Join(dir, tokenizerFile), filepath.Join(dir, path.Base(weightsFile))}, nil
}

// hubModel downloads a model once, and keeps using that copy. If it followed a branch that moves, new vectors would
// stop matching the stored ones.
func hubModel(ctx context.Context, config Config) (model, error) {
	name, version, _ := strings.Cut(config.Repository, "@")
	version = cmp.Or(version, "main")
	dir, err := provision.Once(ctx, "model", config.Repository, func(dir string) error {
		return provision.Step(config.Progress, "Downloading the embedding model "+config.Repository, func() error {
			if err := download(ctx, name, version, tokenizerFile, "", dir); err != nil {
				return err
			}
			return download(ctx, name, version, weightsFile, "", dir)
		})
	})
	if err != nil {
		return model{}, fmt.Errorf("%w\n%s must be a folder, or a repository on the hub that holds %s and %s",
			err, name, tokenizerFile, weightsFile)
	}
	return localModel(dir)
}

// download follows the hub's own settings for its address and its timeout.
func download(ctx context.Context, name, version, file, digest, dir string) error {
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	patience, _ := time.ParseDuration(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT") + "s") // Zero, the default, if unset.
	return provision.File{
		URL:      hub + "/" + path.Join(name, "resolve", version, file),
		SHA256:   digest,
		Unpinned: digest == "",
		Patience: patience,
	}.Download(ctx, filepath.Join(dir, path.Base(file)))
}

// localModel names a folder's model by its contents, so that other weights are
// never taken for the ones that made the stored vectors.
func localModel(folder string) (model, error) {
	m := model{repository, filepath.Join(folder, tokenizerFile), filepath.Join(folder, weightsFile)}
	if _, err := os.Stat(m.weights); err != nil {
		m.weights = filepath.Join(folder, path.Base(weightsFile))
	}
	var digests string
	for _, file := range []string{m.tokenizer, m.weights} {
		digest, err := digestOf(file)
		if err != nil {
			return model{}, fmt.Errorf("%w; a model's folder holds %s, and %s or %s",
				err, tokenizerFile, weightsFile, path.Base(weightsFile))
		}
		digests += digest
	}
	if digests != tokenizerDigest+weightsDigest {
		m.name = fmt.Sprintf("local/%.8x", sha256.Sum256([]byte(digests)))
	}
	return m, nil
}

func digestOf(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func installRuntime(ctx context.Context, progress io.Writer) (library string, err error) {
	prefix, err := provision.Conda(ctx, progress, "onnxruntime", runtimeSpec)
	if err != nil {
		return "", err
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(prefix, "lib", "libonnxruntime.dylib"), nil
	}
	return filepath.Join(prefix, "lib", "libonnxruntime.so"), nil
}
