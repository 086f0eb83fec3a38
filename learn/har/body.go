package har

import (
	"bytes"
	"cmp"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// These are the reasons in File.Incomplete.
var (
	errNoBody        = errors.New("the response's body was not exported")
	errNoRequestBody = errors.New("the request's body was not exported")
	errCutShort      = errors.New("the exporter cut the response's body short")
	errTooLarge      = fmt.Errorf("a body is larger than %d MiB", maxBodyBytes>>20)
	errUnattached    = errors.New("an attached body is not beside the HAR")
	errUnreadable    = errors.New("a body is damaged")
	errNotUTF8       = errors.New("some text is not UTF-8")
)

// content is a request's or a response's body.
type content struct {
	MimeType, Text, Encoding string
	Size                     scalar
	File                     string `json:"_file"`
}

func (c content) isBase64() bool { return strings.EqualFold(c.Encoding, "base64") }

func (p *parser) body(c content, h http.Header) ([]byte, error) {
	if c.File != "" && c.Text == "" {
		return p.attachment(c.File)
	}
	text, err := p.whole(c.Text)
	if text == "" {
		return nil, err
	}
	if c.isBase64() {
		// Firefox has been known to label plain text as base64, so text that does not decode is kept as it is.
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			return decompressed(decoded, h.Get("Content-Encoding"))
		}
	}
	return bounded([]byte(text))
}

func bounded(body []byte) ([]byte, error) {
	if len(body) > maxBodyBytes {
		return nil, errTooLarge
	}
	return body, nil
}

func readBounded(r io.Reader) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(r, maxBodyBytes+1))
	if err != nil {
		return nil, errUnreadable
	}
	return bounded(body)
}

func (p *parser) attachment(name string) ([]byte, error) {
	if p.attachments == nil {
		return nil, errUnattached
	}
	info, err := fs.Stat(p.attachments, name)
	if err != nil || !info.Mode().IsRegular() {
		return nil, errUnattached
	}
	if info.Size() > maxBodyBytes {
		return nil, errTooLarge
	}
	f, err := p.attachments.Open(name)
	if err != nil {
		return nil, errUnattached
	}
	defer func() { _ = f.Close() }()
	return readBounded(f)
}

// decompressed undoes a content encoding. Browsers keep the header of a body
// that they have decoded, and proxies may not decode it, so the only way to know is to try.
func decompressed(body []byte, encoding string) ([]byte, error) {
	var r io.Reader
	var err error
	switch packed := bytes.NewReader(body); strings.ToLower(encoding) {
	case "gzip", "x-gzip":
		r, err = gzip.NewReader(packed)
	case "deflate":
		// Servers mean either of two formats by this name.
		if r, err = zlib.NewReader(packed); err != nil {
			r, err = flate.NewReader(bytes.NewReader(body)), nil
		}
	case "zstd":
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxBodyBytes)); err == nil {
			defer decoder.Close()
			r = decoder
		}
	case "br":
		r = brotli.NewReader(packed)
	}
	if r != nil && err == nil {
		if plain, err := readBounded(r); len(plain) > 0 || errors.Is(err, errTooLarge) {
			return plain, err
		}
	}
	return bounded(body)
}

func (p *parser) requestBody(e *entry, h http.Header) ([]byte, error) {
	data := e.Request.PostData
	announced := cmp.Or(scalar(h.Get("Content-Length")).count(), e.Request.BodySize.count())
	body, err := p.body(data.content, h)
	if len(body) == 0 && len(data.Params) == 0 {
		if err == nil && scalar(h.Get("Content-Length")).count() > 0 {
			err = errNoRequestBody
		}
		return nil, err
	}
	fillIn(h, "Content-Type", data.MimeType)
	isMultipart := strings.HasPrefix(strings.ToLower(h.Get("Content-Type")), "multipart/")
	if isMultipart {
		// Firefox lists the parts' headers among the request's.
		h.Del("Content-Disposition")
	}
	if len(body) > 0 {
		// The body is kept decompressed, and a skill sends it so.
		h.Del("Content-Encoding")
		return body, nil
	}
	for i, param := range data.Params {
		value, err := p.whole(string(param.Value))
		if err != nil {
			return nil, err
		}
		data.Params[i].Value = scalar(value)
	}
	if isMultipart {
		return multipartOf(data.Params, h), nil
	}
	fillIn(h, "Content-Type", "application/x-www-form-urlencoded")
	return formOf(data.Params, announced), nil
}

func multipartOf(params []pair, h http.Header) []byte {
	var out bytes.Buffer
	writer := multipart.NewWriter(&out)
	for _, param := range params {
		// A Buffer never fails.
		if param.FileName == "" {
			_ = writer.WriteField(param.Name, string(param.Value))
		} else if part, err := writer.CreateFormFile(param.Name, param.FileName); err == nil {
			_, _ = io.WriteString(part, string(param.Value))
		}
	}
	_ = writer.Close()
	h.Set("Content-Type", writer.FormDataContentType())
	return out.Bytes()
}

// formOf rebuilds a form. Some exporters decode its fields and some do not. The announced length shows which.
func formOf(params []pair, announcedBytes int) []byte {
	var asWritten, encoded []string
	for _, param := range params {
		asWritten = append(asWritten, param.Name+"="+string(param.Value))
		encoded = append(encoded, url.QueryEscape(param.Name)+"="+url.QueryEscape(string(param.Value)))
	}
	if form := strings.Join(asWritten, "&"); len(form) == announcedBytes && !strings.Contains(form, " ") {
		return []byte(form)
	}
	return []byte(strings.Join(encoded, "&"))
}
