package template

import (
	"crypto/rand"
	"encoding/hex"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/wayfare-market/wayfare/internal/lazyregexp"
)

// A time may carry an offset in seconds. A suffix tells two random values of one kind apart.
var generatedPattern = lazyregexp.New(`^(?:now\.(s|ms|float|iso)([+-]\d{1,9})?|new\.(uuid|fraction|hex[1-9]\d?)(?:\.\d+)?)$`)

// Generate makes the value of a placeholder in the Now or New scope that Parse accepted.
func Generate(ref Ref, now time.Time) string {
	m := generatedPattern().FindStringSubmatch(ref.Scope + "." + ref.Name)
	offset, _ := strconv.Atoi(m[2])
	now = now.Add(time.Duration(offset) * time.Second)
	switch kind := m[1] + m[3]; kind {
	case "s":
		return strconv.FormatInt(now.Unix(), 10)
	case "ms":
		return strconv.FormatInt(now.UnixMilli(), 10)
	case "float":
		return strconv.FormatFloat(float64(now.UnixMilli())/1000, 'f', 3, 64)
	case "iso":
		return now.UTC().Format("2006-01-02T15:04:05.000Z")
	case "uuid":
		return uuid.NewString()
	case "fraction":
		return "0." + strconv.FormatUint(uint64(uuid.New().ID()), 10)
	default:
		digits, _ := strconv.Atoi(strings.TrimPrefix(kind, "hex"))
		random := make([]byte, digits)
		_, _ = rand.Read(random) // Documented never to fail.
		return hex.EncodeToString(random)[:digits]
	}
}
