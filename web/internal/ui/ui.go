// Package ui is the console's layout and components. Everything that they are
// given is drawn as text, and none needs an inline script or style.
package ui

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// The hidden fields of every form.
const (
	TokenField = "form-token"
	OnceField  = "form-once"
)

// After is the parameter that holds a list's cursor.
const After = "after"

// Themes are the colour schemes that a user may choose. The first follows the operating system's.
var Themes = []string{"auto", "light", "dark"}

// A Tone colours a badge, an alert or a figure. The text must carry the same meaning, for readers who see no colour.
type Tone string

// The tones.
const (
	Plain Tone = ""
	Good  Tone = "good"
	Warn  Tone = "warn"
	Bad   Tone = "bad"
)

var tones = map[string]Tone{
	"active": Good, "passed": Good, "listed": Good, "paid": Good, "released": Good, "proven": Good, "delivered": Good,
	"repair": Good, "approved": Good, "done": Good,
	"works": Good, "disputed": Warn, "referred": Warn, "fails": Bad,
	"deprecated": Warn, "drifted": Warn, "inconclusive": Warn, "pending": Warn, "held": Warn, "due": Warn, "sending": Warn,
	"waiting": Warn, "unknown": Warn, "settled": Warn, "retryable": Warn, "delisted": Warn,
	"disabled": Bad, "taken_down": Bad, "failed": Bad, "rejected": Bad, "returned": Bad, "lapsed": Bad, "discarded": Bad,
}

// A Frame is what surrounds a page.
type Frame struct {
	Title, Theme, Notice string
	// Here is the page to return to after changing the theme.
	Here string
	// Wallet is empty for a guest.
	Wallet string
	Menus  []Menu
}

// A Menu is a part of the navigation.
type Menu struct {
	Title string
	Links []*Link
}

// A Link is an entry of a Menu.
type Link struct {
	Label, Path string
	Current     bool
}

type request struct {
	url   *url.URL
	token string
}

type requestKey struct{}

// WithRequest gives components the page's address, and the token that its forms must carry.
func WithRequest(ctx context.Context, address *url.URL, token string) context.Context {
	return context.WithValue(ctx, requestKey{}, request{address, token})
}

func requestOf(ctx context.Context) request { return ctx.Value(requestKey{}).(request) }

// withParameter is the page's own address, with one parameter changed or, if value is empty, removed.
func withParameter(ctx context.Context, name, value string) string {
	address := *requestOf(ctx).url
	query := address.Query()
	if query.Set(name, value); value == "" {
		query.Del(name)
	}
	address.RawQuery = query.Encode()
	return address.RequestURI()
}

// Path joins a path and segments, which may hold any text.
func Path(base string, segments ...string) string {
	for _, segment := range segments {
		base += "/" + url.PathEscape(segment)
	}
	return base
}

// Query adds pairs of a name and a value to a path, leaving out the empty values.
func Query(path string, pairs ...string) string {
	query := url.Values{}
	for i := 1; i < len(pairs); i += 2 {
		if pairs[i] != "" {
			query.Set(pairs[i-1], pairs[i])
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// Digest hashes its parts into a string from which they cannot be recovered.
func Digest(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// Sentence gives a use case's refusal a capital letter and a full stop.
func Sentence(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if word, _, _ := strings.Cut(text, " "); size > 0 && len(word) < 16 && !strings.ContainsAny(word, "._:/0123456789") {
		text = string(unicode.ToUpper(first)) + text[size:]
	}
	return strings.TrimSuffix(text, ".") + "."
}

// Count writes a number with commas between its thousands.
func Count[N ~int | ~int64](n N) string { return humanize.Comma(int64(n)) }

// Several writes a count with its noun, whose plural is regular.
func Several[N ~int | ~int64](n N, noun string) string {
	return Count(n) + " " + english.PluralWord(int(n), noun, "")
}

// Percent writes a share from 0 to 1.
func Percent(share float64) string { return humanize.FtoaWithDigits(share*100+0.05, 1) + "%" }

// Basis writes basis points as a percentage.
func Basis(points int64) string { return humanize.Ftoa(float64(points)/100) + "%" }

func minute(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04") + " UTC" }

// Shortened keeps the two ends of a long id.
func Shortened(id string) string {
	if runes := []rune(id); len(runes) > 14 {
		return string(runes[:6]) + "…" + string(runes[len(runes)-4:])
	}
	return id
}

//go:embed static
var static embed.FS

// StaticPath is the pattern that Static serves.
const StaticPath = "GET /static/{name}"

var staticVersion = sync.OnceValue(func() string {
	names, _ := fs.Glob(static, "static/*")
	for i, name := range names {
		content, _ := static.ReadFile(name)
		names[i] = string(content)
	}
	return Digest(names...)[:12]
})

// Asset is a static file's URL. It includes a hash of all static files, so that browsers can cache them for good.
func Asset(name string) string { return "/static/" + name + "?v=" + staticVersion() }

// Static serves the scripts and styles.
func Static() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// During an upgrade, an old replica may be asked for a new file.
		if r.URL.Query().Get("v") == staticVersion() {
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		http.ServeFileFS(w, r, static, "static/"+r.PathValue("name"))
	})
}
