package chromium

import (
	"context"
	"encoding/json"
	"fmt"
)

// Version starts the browser with a copy of a profile's logins, as a page does, and asks for its name, which shows that
// it can be driven. The profile need not exist.
func Version(ctx context.Context, loginsFrom string) (string, error) {
	p, err := Launch(Options{LoginsFrom: loginsFrom})
	if err != nil {
		return "", err
	}
	defer p.Stop()
	defer context.AfterFunc(ctx, p.Stop)()
	var reply struct{ Result struct{ Product string } }
	var message []byte
	if err = p.Send([]byte(`{"id":1,"method":"Browser.getVersion"}`)); err == nil {
		message, err = p.Read()
	}
	if err == nil {
		err = json.Unmarshal(message, &reply)
	}
	if err != nil {
		return "", fmt.Errorf("%s does not answer (%w) %s", p.cmd.Path, err, p.Log())
	}
	return reply.Result.Product, nil
}
