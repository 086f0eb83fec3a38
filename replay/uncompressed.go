package replay

import (
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"sync"
)

// uncompressed returns a round trip that asks for no compression. It is for a site on this machine, where compressing
// a response takes longer than sending it whole.
func uncompressed(transport http.RoundTripper) func(*http.Request) (*http.Response, error) {
	return func(req *http.Request) (*http.Response, error) {
		req.Header.Set("Accept-Encoding", "identity")
		response, err := transport.RoundTrip(req)
		if err != nil || !strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip") {
			return response, err
		}
		// Some sites compress whatever was asked, and net/http unpacks only what it asked for itself.
		packed := response.Body
		response.Body = gzipBody{packed, sync.OnceValues(func() (*gzip.Reader, error) { return gzip.NewReader(packed) })}
		response.ContentLength, response.Uncompressed = -1, true
		response.Header.Del("Content-Encoding")
		response.Header.Del("Content-Length")
		return response, nil
	}
}

// A gzipBody reads nothing until it is read, and takes a body of no bytes for an empty one.
type gzipBody struct {
	io.Closer
	unpacker func() (*gzip.Reader, error)
}

func (b gzipBody) Read(p []byte) (int, error) {
	unpacker, err := b.unpacker()
	if err != nil {
		return 0, err
	}
	return unpacker.Read(p)
}
