package cookiestores

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wayfare-market/wayfare/internal/cookies"
)

const maxTextBytes = 16 << 20

// readText reads the Netscape format that curl, wget and browser extensions write.
func readText(file io.Reader, site string) (found []cookies.Cookie, _ error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxTextBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxTextBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", maxTextBytes>>20)
	}
	// Pasting turns tabs into spaces, so either will do.
	shape := regexp.MustCompile(`(?i)^(\S+)\s+(true|false)\s+(/\S*)\s+(true|false)\s+(?:(-?\d+)(?:\.\d*)?\s+)?(\S+)(?:\s+(.*))?$`)
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		line, httpOnly := strings.CutPrefix(strings.TrimSpace(line), "#HttpOnly_")
		if line == "" || line[0] == '#' {
			continue
		}
		field := shape.FindStringSubmatch(line)
		lacksExpiryColumn := field != nil && field[5] == "" && !strings.Contains(line, field[4]+"\t\t")
		if field == nil || lacksExpiryColumn {
			return nil, errors.New("line " + strconv.Itoa(i+1) +
				" is not a cookie in the Netscape format: domain, subdomains, path, secure, expiry, name and value")
		}
		// Some writers add a port.
		domain := strings.ToLower(strings.TrimPrefix(field[1], "."))
		if strings.Count(domain, ":") == 1 {
			domain, _, _ = strings.Cut(domain, ":")
		}
		if !ofSite(domain, site) {
			continue
		}
		if strings.EqualFold(field[2], "true") {
			domain = "." + domain
		}
		// An empty expiry, or a negative one, marks a cookie that has none.
		expiry, _ := strconv.ParseInt(field[5], 10, 64)
		found = append(found, cookies.Cookie{
			Domain: domain, Path: field[3], Secure: strings.EqualFold(field[4], "true"), HTTPOnly: httpOnly,
			Expires: expiresAt(max(expiry, 0)), Name: field[6], Value: field[7],
		})
	}
	return found, nil
}
