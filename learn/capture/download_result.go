package capture

import (
	"bytes"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/wayfare-market/wayfare/learn/trace"
	"github.com/wayfare-market/wayfare/skill/download"
)

// endInDownload makes a download the recording's result, if the task ended in one. movedOn is when the task was last
// carried further, and namesAnswer says that the teacher pointed at some text as the result.
func endInDownload(recording *trace.Recording, all []Download, movedOn time.Time, namesAnswer bool) {
	if len(all) == 0 {
		return
	}
	last := all[len(all)-1]
	wentOn := last.began.Before(movedOn)
	if wentOn && namesAnswer {
		return
	}
	// Closing a notice after the download sends nothing, and leaves the file as the result.
	sentMore := wentOn && slices.ContainsFunc(recording.Exchanges, func(e trace.Exchange) bool {
		return changesPage(e.Kind) && !e.Started.Before(movedOn)
	})
	source := sourceOf(last, recording.Exchanges)
	result := &trace.Download{Name: last.Name}
	switch {
	case sentMore:
		// The page's text stays the answer.
		recording.Download = &trace.Download{Unlearnable: "the task downloaded a file and then went on, so its result is " +
			"unclear: end it with the download, or name the element that holds the answer"}
		return
	case last.Failure != "":
		result.Unlearnable = "the task ends in a download that failed: " + last.Failure
	case len(all) > 1 && !all[len(all)-2].began.Before(movedOn):
		result.Unlearnable = "the task ends in several downloads, and a skill saves one file"
	case source < 0:
		result.Unlearnable = "the task ends in a file that the page's script made, and no request returns that file"
	default:
		recording.Exchanges[source].Downloaded = true
	}
	recording.Download, recording.Answer = result, download.SafeName(last.Name)
}

// sourceOf returns the index of the exchange whose response is the file, or -1. A file that a script saved, from a
// blob: or data: address, has one only if the script left the response's bytes as they were.
func sourceOf(d Download, exchanges []trace.Exchange) int {
	isSource := func(e trace.Exchange) bool { return withoutFragment(e.URL) == withoutFragment(d.url) }
	if !isWeb(d.url) {
		var content []byte
		if d.Bytes <= maxBodyBytes {
			content, _ = os.ReadFile(d.Path) // A file that cannot be read is compared by its size.
		}
		isSource = func(e trace.Exchange) bool {
			return e.Kind != "document" && changesPage(e.Kind) && returned(e, d, content)
		}
	}
	for i, e := range slices.Backward(exchanges) {
		if e.Status >= http.StatusOK && e.Status < http.StatusMultipleChoices && e.Started.Before(d.began) && isSource(e) {
			return i
		}
	}
	return -1
}

// returned reports whether the exchange's response is the file. content is nil if the file was too large to read.
func returned(e trace.Exchange, d Download, content []byte) bool {
	// The browser reports a text without its byte-order mark.
	const mark = "\ufeff"
	if len(content) > 0 && bytes.Equal(bytes.TrimPrefix(e.ResponseBody, []byte(mark)), bytes.TrimPrefix(content, []byte(mark))) {
		return true
	}
	// An image or a large body is not kept, and a text in another charset is kept as UTF-8. Their size must do.
	isComparable := e.ResponseBody != nil && content != nil && utf8.Valid(content)
	isBinaryKept := e.ResponseBody != nil && !utf8.Valid(e.ResponseBody)
	sameSize := e.ResponseHeader.Get("Content-Length") == strconv.FormatInt(d.Bytes, 10)
	return !isComparable && !isBinaryKept && sameSize && download.Is(e.ResponseHeader)
}

func withoutFragment(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return address
}
