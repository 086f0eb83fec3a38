package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const root = "../.."

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

func TestEveryLinkLeadsSomewhereAndEveryPageIsLinked(t *testing.T) {
	t.Parallel()
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		pages, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		for _, page := range pages {
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			texts[page] = string(text)
		}
	}
	readme := filepath.Join(root, "README.md")
	for page, text := range texts {
		if page != readme {
			assert.Contains(t, texts[readme], "("+strings.TrimPrefix(page, root+"/")+")")
		}
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if assert.FileExists(t, target, page) && found[2] != "" {
				assert.Contains(t, anchorsOf(texts[target]), found[2], "%s links to %s", page, target)
			}
		}
	}
}

var sourcePath = regexp.MustCompile("`((?:agent|cmd|dev|internal|learn|marketplace|replay|sandbox|siteproxy|skill|web|x402)/[a-z0-9_/.]+)`")

func TestEverySourcePathThatAPageNamesExists(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	require.NoError(t, err)
	named := 0
	for _, page := range append(pages, filepath.Join(root, "CONTRIBUTING.md")) {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, found := range sourcePath.FindAllStringSubmatch(string(text), -1) {
			_, err := os.Stat(filepath.Join(root, found[1]))
			require.NoError(t, err, page)
			named++
		}
	}
	require.NotZero(t, named)
}

func anchorsOf(text string) (anchors []string) {
	for _, found := range heading.FindAllStringSubmatch(text, -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return anchors
}
