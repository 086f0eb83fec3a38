package apps

import (
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"os/exec"
	"strings"

	"github.com/wayfare-market/wayfare/internal/provision"
)

// Radicale has a calendar in each account for each repair at the first station. Its name is the instrument and the
// fault, and its description is the report. LookUp takes a collection's path.
var Radicale = Product{
	Name: "radicale",
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		return provision.Python(ctx, progress, "radicale", "Radicale==3.1.8", "defusedxml==0.7.1", "passlib==1.7.4",
			"vobject==0.9.9", "python-dateutil==2.9.0.post0", "pytz==2025.2", "six==1.17.0")
	},
	prepare: func(_ context.Context, in *Installation) (*exec.Cmd, error) {
		var users strings.Builder
		for _, account := range in.Data.Accounts() {
			fmt.Fprintf(&users, "%s:%s\n", account.Username, account.Password)
		}
		err := in.write("users", users.String())
		// An empty --config keeps the machine's own configuration files out.
		return in.command("radicale", "--config", "", "--server-hosts", Address(in.Port),
			"--storage-filesystem-folder", in.path("collections"), "--auth-type", "htpasswd",
			"--auth-htpasswd-filename", in.path("users"), "--auth-htpasswd-encryption", "plain"), err
	},
	seedLive: func(ctx context.Context, in *Installation) error {
		client := NewClient(in.URL)
		defer client.Close()
		for _, account := range in.Data.Accounts() {
			client.UseBasicAuth(Data{Account: account})
			for i, r := range in.Data.Like(Repair{Station: in.Data.Stations[0]}) {
				path := fmt.Sprintf("/%s/calendar-%d/", account.Username, i)
				if err := MakeCalendar(ctx, client, path, r.Instrument+" "+r.Fault, r.Report); err != nil {
					return err
				}
			}
		}
		return nil
	},
	lookUp: func(ctx context.Context, in *Installation, path string) (string, error) {
		client := NewClient(in.URL)
		defer client.Close()
		client.UseBasicAuth(in.Data)
		return client.Send(ctx, "PROPFIND", path, http.Header{"Depth": {"1"}}, "")
	},
}

// MakeCalendar creates a calendar on a CalDAV server.
func MakeCalendar(ctx context.Context, client *Client, path, name, description string) error {
	const request = `<c:mkcalendar xmlns:d="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav"><d:set><d:prop>` +
		`<d:displayname>%s</d:displayname><c:calendar-description>%s</c:calendar-description>` +
		`</d:prop></d:set></c:mkcalendar>`
	_, err := client.Send(ctx, "MKCALENDAR", path, nil, fmt.Sprintf(request, html.EscapeString(name), html.EscapeString(description)))
	return err
}
