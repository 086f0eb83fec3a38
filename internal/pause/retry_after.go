package pause

import (
	"net/http"
	"strconv"
	"time"
)

// RetryAfter returns the wait that a response asks for, as a number of seconds or as a date (RFC 9110, 10.2.3).
// A date in the past is no wait. Callers set their own upper bound, since a server may ask for years.
func RetryAfter(header http.Header, now time.Time) (wait time.Duration, asked bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(at.Sub(now), 0), true
	}
	return 0, false
}
