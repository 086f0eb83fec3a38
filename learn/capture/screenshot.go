package capture

import (
	"bytes"
	"context"
	_ "embed" // The script is a file of its own.
	"errors"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
	"math"
	"slices"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/wayfare-market/wayfare/internal/words"
)

var (
	//go:embed screenshot.js
	screenshotScript string

	drawnTexts = "(secret) => (\n" + screenshotScript + ")(secret)"
)

// placeOfFrame gives a frame's box, and where its content starts. It is plain unless it is scaled or turned.
const placeOfFrame = `() => {
	const {left, top, right, bottom, width, height} = this.getBoundingClientRect(), style = getComputedStyle(this);
	return {
		left, top, right, bottom, inView: right > 0 && bottom > 0 && left < innerWidth && top < innerHeight,
		x: left + this.clientLeft + parseFloat(style.paddingLeft), y: top + this.clientTop + parseFloat(style.paddingTop),
		plain: Math.abs(width - this.offsetWidth) < 1 && Math.abs(height - this.offsetHeight) < 1,
	};
}`

// A box is a part of a viewport, in CSS pixels.
type box struct{ Left, Top, Right, Bottom float64 }

// Screenshot returns a JPEG of the active tab's viewport. Secret fields are painted over, and so is each text
// for which holdsSecret is true.
func (s *Session) Screenshot(ctx context.Context, holdsSecret func(text string) bool) (picture []byte, err error) {
	bounded, cancel := context.WithTimeout(ctx, s.options.StepTimeout)
	defer cancel()
	s.recorder.readCookies()
	err = s.poll(bounded, func() (bool, error) {
		top, err := s.frameAt(bounded, nil)
		if top != nil {
			picture, err = top.photograph(holdsSecret)
		}
		if errors.Is(err, errGone) {
			return false, nil
		}
		return picture != nil, err
	})
	return picture, s.explain(ctx, waitingFor("the page to hold still for a picture", err))
}

// photograph returns no picture if the secrets moved while it was taken, since they could then show beside their covers.
func (f *frame) photograph(holdsSecret func(string) bool) ([]byte, error) {
	covers, err := f.secretBoxes(holdsSecret)
	if err != nil {
		return nil, err
	}
	shot, err := proto.PageCaptureScreenshot{Format: proto.PageCaptureScreenshotFormatPng, OptimizeForSpeed: true}.Call(f.page)
	if err != nil {
		return nil, err
	}
	width, _ := f.evaluate(rod.Eval(`() => innerWidth`))
	if after, err := f.secretBoxes(holdsSecret); err != nil || width == nil || !slices.Equal(covers, after) {
		return nil, err
	}
	taken, err := png.Decode(bytes.NewReader(shot.Data))
	if err != nil {
		return nil, errors.New("the browser's picture cannot be read: try again")
	}
	canvas := image.NewRGBA(taken.Bounds())
	draw.Draw(canvas, canvas.Bounds(), taken, image.Point{}, draw.Src)
	const margin = 2 // Slanted letters reach past their boxes.
	scale := float64(canvas.Bounds().Dx()) / width.Value.Num()
	pixel := func(css float64) int { return int(math.Round(css * scale)) }
	for _, b := range covers {
		area := image.Rect(pixel(b.Left-margin), pixel(b.Top-margin), pixel(b.Right+margin), pixel(b.Bottom+margin))
		draw.Draw(canvas, area, image.Black, image.Point{}, draw.Src)
	}
	var encoded bytes.Buffer
	err = jpeg.Encode(&encoded, canvas, &jpeg.Options{Quality: 80})
	return encoded.Bytes(), err
}

// secretBoxes returns where the frame, and those inside it, show secrets.
func (f *frame) secretBoxes(holdsSecret func(string) bool) (covers []box, _ error) {
	value, err := f.evaluate(rod.Eval(drawnTexts, secretField))
	if err != nil {
		return nil, err
	}
	var texts []struct {
		Text   string
		Boxes  []box
		Secret bool
	}
	if value == nil || value.Value.Unmarshal(&texts) != nil {
		return nil, errGone
	}
	for _, drawn := range texts {
		if drawn.Secret || holdsSecret(drawn.Text) || holdsSecret(words.Squeeze(drawn.Text)) {
			covers = append(covers, drawn.Boxes...)
		}
	}
	for _, owner := range f.owners() {
		inside, err := owner.secretBoxes(holdsSecret)
		if err != nil {
			return nil, err
		}
		covers = append(covers, inside...)
	}
	return covers, nil
}

// secretBoxes returns where the frame that the element holds shows secrets. One that cannot be read is covered whole.
func (e *element) secretBoxes(holdsSecret func(string) bool) ([]box, error) {
	var place struct {
		box
		point
		InView, Plain bool
	}
	if err := e.call(&place, placeOfFrame); err != nil || !place.InView {
		return nil, err
	}
	inner := e.content()
	if inner == nil && e.is(`() => this.matches('object, embed')`) {
		return nil, nil // It holds an image, or its own fallback.
	} else if inner == nil {
		return []box{place.box}, nil
	}
	covers, err := inner.secretBoxes(holdsSecret)
	if err != nil || len(covers) > 0 && !place.Plain {
		return []box{place.box}, nil //nolint:nilerr // The rest of the page is still worth showing.
	}
	for i, b := range covers {
		covers[i] = box{b.Left + place.X, b.Top + place.Y, b.Right + place.X, b.Bottom + place.Y}
	}
	return covers, nil
}
