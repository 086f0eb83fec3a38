package catalogue

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/wayfare-market/wayfare/dev/apps"
)

// Keep stocks the market one product after another, and keeps their installations running in dir until ctx ends. It
// writes a line to out for each product, and one to progress for each script. A product that cannot be installed is
// left out, and is in the error.
func (m Market) Keep(ctx context.Context, suites []Suite, dir string, out, progress io.Writer) error {
	var failures []error
	total := 0
	for _, suite := range suites {
		name := suite.Product.Name
		shelf, err := m.Stock(ctx, suite, apps.NewData(1), filepath.Join(dir, name), progress)
		if err != nil && ctx.Err() != nil {
			return errors.Join(failures...)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("stock %s: %w", name, err))
			fmt.Fprintf(out, "%s is left out: %v\n", name, err)
			continue
		}
		defer shelf.Stop()
		listed := 0
		for _, item := range shelf.Items {
			if item.Listing != nil {
				listed++
			}
		}
		total += listed
		fmt.Fprintf(out, "%s: %d of %d skills are listed. It runs at %s", name, listed, len(shelf.Items), shelf.Ground.PublicURL)
		if len(suite.SignIn.Steps) > 0 {
			fmt.Fprintf(out, ", for %s with the password %s", shelf.data.Username, shelf.data.Password)
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintf(out, "The catalogue is stocked, with %d skills.\n", total)
	<-ctx.Done()
	return errors.Join(failures...)
}
