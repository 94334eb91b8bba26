package dom

import (
	"cmp"
	"context"
	"net/url"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/internal/web"
)

func runGoto(ctx context.Context, v *visit, a action) error {
	home := url.URL{Scheme: v.address.Scheme, Host: v.address.Host}
	address, err := web.Address(cmp.Or(v.target.BaseURL, home.String()), a.target)
	if err != nil {
		return v.stop("", checks.Failure{Message: v.step + ": " + err.Error()})
	}
	return v.navigate(ctx, address)
}
