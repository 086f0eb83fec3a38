package verify

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestCrawlDelayIsThatOfTheGroupWhichApplies(t *testing.T) {
	const text = "User-agent: other\nCrawl-delay: 60\nDisallow: /\n\nUser-agent: *\nCrawl-delay: 1.5\nCrawl-delay: soon\n"
	require.Equal(t, 1500*time.Millisecond, parseCrawlDelay(text, "wayfare"))
	require.Equal(t, time.Minute, parseCrawlDelay(text, "other"))
}
