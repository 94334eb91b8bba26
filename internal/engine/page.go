package engine

import (
	"context"
	"slices"

	"github.com/verify/verify/checks"
	"github.com/verify/verify/checks/dom"
	"github.com/verify/verify/internal/config"
	"github.com/verify/verify/internal/redact"
	"github.com/verify/verify/internal/web"
)

// Page opens a page after what it needs, and outlines it. It takes the first of
// the ways that lists the page, and the last if none does. It stores nothing.
func Page(ctx context.Context, cfg *config.Config, ways []config.PageWay) (result checks.Result, outline []string, err error) {
	x := newExecutor(cfg, noLog, nil)
	wanted := make([]*config.Check, len(ways))
	// A way's turn comes when the one before it has been ruled out.
	turns := make([]chan bool, len(ways)+1)
	for i := range turns {
		turns[i] = make(chan bool, 1)
	}
	for i, way := range ways {
		wanted[i] = way.Check
	}
	turns[0] <- true
	x.schedule(ctx, config.WithNeeds(wanted), func(ctx context.Context, check *config.Check, needs groundwork) outcome {
		i := slices.Index(wanted, check)
		if i < 0 {
			return x.run(ctx, check, needs, nil)
		}
		var isOpen bool
		select {
		case isOpen = <-turns[i]:
		case <-ctx.Done():
		}
		if isOpen && (i == len(ways)-1 || x.lists(ctx, ways[i], needs)) {
			result, outline = x.outline(ctx, ways[i], needs)
			isOpen = false
		}
		turns[i+1] <- isOpen
		return outcome{}
	})
	return result, outline, ctx.Err()
}

// lists reports whether the way's sitemap or command gives its page.
func (x *executor) lists(ctx context.Context, way config.PageWay, needs groundwork) bool {
	if needs.failed != nil {
		return false
	}
	target := x.target(needs)
	if _, blocked := x.serve(ctx, way.Check, &target); blocked != nil {
		return false
	}
	paths, _ := way.ListedBy.Resolve(ctx, target)
	return slices.ContainsFunc(paths, func(path string) bool { return config.SamePage(target.BaseURL, path, way.Check.Source.Path) })
}

func (x *executor) outline(ctx context.Context, way config.PageWay, needs groundwork) (checks.Result, []string) {
	if way.Check.Unable != nil || needs.failed != nil {
		return x.run(ctx, way.Check, needs, nil).results[0], nil
	}
	var lines []string
	out := x.visitAll(ctx, way.Check, x.target(needs), func(ctx context.Context, path string, target checks.Target) (checks.Result, checks.Session) {
		if address, err := web.Address(target.BaseURL, path); err == nil && len(way.Headers) > 0 {
			target.Session.Headers = map[string]map[string]string{address.Scheme + "://" + address.Host: way.Headers}
		}
		page := x.browser.Visit(ctx, *way.Check.Settings.(*dom.Settings), path, target, dom.Wants{Outline: true})
		lines = page.Outline
		return page.Result, checks.Session{}
	})
	return out.results[0], redact.Lines(lines, x.secrets.known())
}
