package logincsv

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const header = "url,username,password\n"

func written(rows [][]string, separator rune) string {
	var text strings.Builder
	w := csv.NewWriter(&text)
	w.Comma, w.UseCRLF = separator, true
	_ = w.WriteAll(rows) // A builder takes any write.
	return text.String()
}

func TestEveryExportGivesTheSameLoginsHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	for _, maker := range []string{"chrome", "firefox", "apple", "bitwarden", "1password", "lastpass", "dashlane", "proton"} {
		clean, err := os.ReadFile("testdata/" + maker + ".csv")
		require.NoError(t, err)
		rows, err := csv.NewReader(strings.NewReader(string(clean))).ReadAll()
		require.NoError(t, err)
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(written(rows, '\t'))
		require.NoError(t, err)
		names, rest, _ := strings.Cut(string(clean), "\n")
		for form, c := range map[string]struct {
			text      string
			rowsAbove int
		}{
			"clean":           {text: string(clean)},
			"byte-order mark": {text: "\ufeff" + string(clean)},
			"UTF-16 and tabs": {text: utf16},
			"semicolons":      {text: written(rows, ';')},
			"lone CR":         {text: strings.ReplaceAll(string(clean), "\n", "\r")},
			"upper case":      {text: strings.ToUpper(names) + "\n" + rest},
			"empty rows":      {names + "\n\n,,,,\n" + rest + ",,,,\n\n", 2},
			"title row": {
				"sep=;\n" + written(slices.Concat([][]string{{"My passwords, 2026", ""}, {"", ""}}, rows), ';'), 3,
			},
		} {
			t.Run(maker+" "+form, func(t *testing.T) {
				t.Parallel()
				logins, skipped, err := Read(strings.NewReader(c.text))
				require.NoError(t, err)
				require.Equal(t, []Login{
					{2 + c.rowsAbove, "https://wiki.example.com", "mara", `tern,"gull";7`},
					{3 + c.rowsAbove, "https://shop.example", "zoë@mail.example", "Påsk=høne 42"},
				}, logins)
				require.Len(t, skipped, 1)
				require.Equal(t, 4+c.rowsAbove, skipped[0].Row)
				require.False(t, skipped[0].NeedsAttention)
				require.NotContains(t, fmt.Sprint(skipped), "never-shown")
			})
		}
	}
}

func TestEachAddressOfAProtonPassLoginGetsItAndNoOtherDoes(t *testing.T) {
	t.Parallel()
	for cell, want := range map[string][]string{
		"https://a.example/in?to=1, https://b.example/in, c.example": {"https://a.example", "https://b.example", "https://c.example"},
		"https://a.example/,https://b.example/":                      {"https://a.example", "https://b.example"},
		"https://a.example/in?to=x,https://b.example/":               {"https://a.example"},
		"https://a.example/at/1.5,2.5":                               {"https://a.example"},
	} {
		logins, _, err := Read(strings.NewReader("url,email,username,password\n\"" + cell + "\",mara@mail.example,,kittiwake"))
		require.NoError(t, err)
		var origins []string
		for _, login := range logins {
			require.Equal(t, "mara@mail.example", login.Username)
			origins = append(origins, login.Origin)
		}
		require.Equal(t, want, origins, cell)
	}
}

func TestADamagedLoginIsNamedButNotQuoted(t *testing.T) {
	t.Parallel()
	for cells, reason := range map[string]string{
		"mara,1.23457E+15":         "a rounded number of its password",
		`mara,"1,23457E+15"`:       "a rounded number of its password",
		"mara,1234567890123450000": "a rounded number of its password",
		"4.47912E+11,kittiwake":    "a rounded number of its username",
		"mara,#NAME?":              "an error",
		"mara,12-Mar":              "a date",
		"mara,TRUE":                "a truth value",
		`mara,"=""007"""`:          "a quoted formula",
		"mara,PÃ¥sk":               "garbled text",
		"mara,P\xe5sk":             "not in UTF-8",
		"mara,kitti,wake":          "do not line up",
		"kittiwake":                "do not line up",
	} {
		logins, skipped, err := Read(strings.NewReader(header + "https://a.example," + cells))
		require.NoError(t, err)
		require.Empty(t, logins, cells)
		require.Contains(t, skipped[0].Reason, reason)
		require.True(t, skipped[0].NeedsAttention)
		require.NotContains(t, fmt.Sprint(skipped), cells[strings.LastIndex(cells, ",")+1:])
	}
}

func TestAnOddPasswordIsKeptAsItIs(t *testing.T) {
	t.Parallel()
	for _, password := range []string{" spaced ", "007123", "1234567890123456", "=1+1", "#tag", "1e5", "true", "password"} {
		logins, _, err := Read(strings.NewReader(header + "https://a.example,mara," + password))
		require.NoError(t, err)
		require.Equal(t, []Login{{2, "https://a.example", "mara", password}}, logins)
	}
}

func TestAFileThatIsNoExportIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	for cause, text := range map[string]string{
		"no row names the columns": "https://a.example,mara,kittiwake\n",
		"ZIP archive":              "PK\x03\x04kittiwake",
		"two columns":              "url,username,password,Password\n",
		"line 2":                   header + `https://a.example,mara,"kittiwake`,
		"larger than 16 MiB":       header + strings.Repeat("x", maxBytes),
		"more than 50000 logins":   header + strings.Repeat("x\n", maxLogins+1),
	} {
		_, _, err := Read(strings.NewReader(text))
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "kittiwake")
	}
}

func FuzzRead(f *testing.F) {
	f.Add(header + "https://a.example,mara,kittiwake\n")
	f.Add("login_uri;login_username;login_password\n\"a.example,b.example\";;x\n\"")
	f.Fuzz(func(t *testing.T, text string) {
		logins, _, _ := Read(strings.NewReader(text))
		for _, login := range logins {
			require.NotEmpty(t, login.Password)
			require.Regexp(t, `^https?://[^/@\s]+$`, login.Origin)
		}
	})
}
