package codec

import (
	"encoding/base64"
	"strings"
)

// In base64, {" begins with ey, and [{ and [" with W3 and Wy.
func isBase64JSON(s Source) bool {
	return strings.HasPrefix(s.Text, "ey") || strings.HasPrefix(s.Text, "W3") || strings.HasPrefix(s.Text, "Wy")
}

var standardAlphabet = strings.NewReplacer("-", "+", "_", "/", "=", "")

func decodeBase64JSON(s Source) (any, error) {
	plain, err := base64.RawStdEncoding.DecodeString(standardAlphabet.Replace(s.Text))
	if err != nil {
		return nil, ErrMalformed
	}
	return ParseJSON(string(plain))
}
