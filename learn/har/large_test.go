package har_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wayfare-market/wayfare/learn/har"
)

// largeFile has that many images and scripts of that size, each followed by a little data. It shares one block of memory.
func largeFile(assets, assetBytes int) io.Reader {
	block := strings.Repeat(`var a = \"bcdefghijklmnopqrstuvwxyz0123456789\"; return a\\\\;\n`, 1<<10)
	parts := []io.Reader{strings.NewReader(`{"log":{"entries":[`)}
	for i := range assets {
		kind := []string{"image/png", "text/javascript"}[i%2]
		// The type comes last, so that it cannot be known while the body is read.
		before, after, _ := strings.Cut(answered(`"status":200,"content":{"text":"BODY","mimeType":"`+kind+`"}`), "BODY")
		parts = append(parts, strings.NewReader(before))
		for range assetBytes / len(block) {
			parts = append(parts, strings.NewReader(block))
		}
		parts = append(parts, strings.NewReader(after+","+answered(`"status":200,"content":{"text":"{}"}`)+","))
	}
	return io.MultiReader(append(parts, strings.NewReader(`{}]}}`))...)
}

func TestAnAssetOfAnySizeIsPassedOverWithoutBeingHeld(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	file, err := har.Read(largeFile(2, 250<<20))
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	require.Len(t, file.Recording.Exchanges, 2)
	require.Equal(t, 2, file.Skipped["image, font, style or script"])
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(250<<20))
}

func TestALongBodyIsKeptWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	const unit, escaped = `{"é":"\"}`, `{\"\u00e9\":\"\\\"}`
	long := func(kind string, n int) string {
		return answered(`"content":{"mimeType":"` + kind + `","text":"` + strings.Repeat(escaped, n) + `"}`)
	}
	file, err := har.Read(strings.NewReader(archiveOf(
		long("text/plain", 100_000), long("text/javascript", 100_000), long("text/plain", 2_000_000),
		encoded("gzip", packed("gzip", strings.Repeat("x", 16<<20+1))),
	)))
	require.NoError(t, err)
	for i, want := range []int{100_000, 100_000, 0, 0} {
		body := string(file.Recording.Exchanges[i].ResponseBody)
		require.Equal(t, [2]int{want, want * len(unit)}, [2]int{strings.Count(body, unit), len(body)}, i)
	}
	require.Equal(t, map[string]int{"a body is larger than 16 MiB": 2}, file.Incomplete)
}

func TestAFilePastALimitIsRefused(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "sparse.har")
	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, 4<<30+1))
	_, err := har.ReadFile(path)
	require.ErrorContains(t, err, "larger than 4 GiB")

	_, err = har.Read(strings.NewReader(archiveOf("[" + strings.Repeat(`"`+strings.Repeat("x", 1<<19)+`",`, 130))))
	require.ErrorContains(t, err, "an entry is larger than 64 MiB")

	full := encoded("gzip", packed("gzip", strings.Repeat("x", 16<<20))) + ","
	_, err = har.Read(strings.NewReader(archiveOf(strings.Repeat(full, 17) + "{}")))
	require.ErrorContains(t, err, "more than 256 MiB")
}

// BenchmarkLargeFile reads 500 MiB. Run one shape at a time: the memory is the most that the process has taken from the system.
func BenchmarkLargeFile(b *testing.B) {
	for name, assets := range map[string]int{"many": 4000, "large": 20, "huge": 2} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(500 << 20)
			for b.Loop() {
				file, err := har.Read(largeFile(assets, 500<<20/assets))
				require.NoError(b, err)
				require.Len(b, file.Recording.Exchanges, assets)
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
		})
	}
}

func TestOnlySoManyScriptsAreKept(t *testing.T) {
	t.Parallel()
	script := func(name, size int) string {
		entry := answered(`"status":200,"content":{"text":"` + strings.Repeat("a", size) + `","mimeType":"text/javascript"}`)
		return strings.Replace(entry, "a.example/", "a.example/"+strconv.Itoa(name)+".js", 1)
	}
	entries := []string{script(0, 2<<20)}
	for name := 1; name <= 20; name++ {
		entries = append(entries, script(name, 512<<10))
	}
	file, err := har.Read(strings.NewReader(archiveOf(entries...)))
	require.NoError(t, err)
	require.Empty(t, file.Recording.Exchanges)
	require.Len(t, file.Recording.Scripts, 16)
	require.Equal(t, "https://a.example/1.js", file.Recording.Scripts[0].URL)
	require.Len(t, file.Recording.Scripts[0].ResponseBody, 512<<10)
}
