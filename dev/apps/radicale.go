package apps

import (
	"context"
	"fmt"
	"html"
	"io"
	"os/exec"

	"github.com/wayfare-market/wayfare/internal/provision"
)

// Radicale has a calendar of the account's for each repair at the first station. Its name is the instrument and the
// fault, and its description is the report.
var Radicale = Product{
	Name: "radicale",
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		return provision.Python(ctx, progress, "radicale", "Radicale==3.1.8", "defusedxml==0.7.1", "passlib==1.7.4",
			"vobject==0.9.9", "python-dateutil==2.9.0.post0", "pytz==2025.2", "six==1.17.0")
	},
	prepare: func(_ context.Context, in *Installation) (*exec.Cmd, error) {
		err := in.write("users", in.Data.Username+":"+in.Data.Password+"\n")
		// An empty --config keeps the machine's own configuration files out.
		return in.command("radicale", "--config", "", "--server-hosts", Address(in.Port),
			"--storage-filesystem-folder", in.path("collections"), "--auth-type", "htpasswd",
			"--auth-htpasswd-filename", in.path("users"), "--auth-htpasswd-encryption", "plain"), err
	},
	seedLive: func(ctx context.Context, in *Installation) error {
		client := NewClient(in.URL)
		defer client.Close()
		client.UseBasicAuth(in.Data)
		for i, r := range in.Data.Like(Repair{Station: in.Data.Stations[0]}) {
			path := fmt.Sprintf("/%s/calendar-%d/", in.Data.Username, i)
			if err := MakeCalendar(ctx, client, path, r.Instrument+" "+r.Fault, r.Report); err != nil {
				return err
			}
		}
		return nil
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
