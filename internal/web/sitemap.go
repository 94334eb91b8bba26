package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/verify/verify/checks"
)

const (
	sitemapTimeout = 30 * time.Second
	maxSitemaps    = 1000
)

// addSitemap reads a sitemap, and those of an index. They list the addresses of
// the site in production, so only their paths are taken: no request leaves the
// server that is being checked.
func (l *pathList) addSitemap(ctx context.Context, path string, target checks.Target) *checks.Result {
	first, err := Address(target.BaseURL, path)
	if err != nil {
		return Unable(err.Error())
	}
	origin := (&url.URL{Scheme: first.Scheme, User: first.User, Host: first.Host}).String()
	client := NewClient()
	defer client.CloseIdleConnections()
	var files pathList
	_ = files.add(first.RequestURI())
	for i := 0; i != len(files.paths); i++ { // an index adds to them
		listed, blocked := fetchSitemap(ctx, client, origin, files.paths[i], &target)
		if blocked != nil {
			return blocked
		}
		for _, location := range listed.sitemaps {
			if files.add(pathOf(location)) != nil || len(files.paths) > maxSitemaps {
				return Blocked(fmt.Sprintf("it lists more than the limit of %d sitemaps", maxSitemaps), checks.Failure{})
			}
		}
		for _, location := range listed.pages {
			if err := l.add(pageOn(origin, IsURL(path), pathOf(location), target.BaseURL)); err != nil {
				return Blocked("it lists "+err.Error(), checks.Failure{})
			}
		}
	}
	return nil
}

// pathOf keeps a location that does not parse, for the visit to report.
func pathOf(location string) string {
	u, err := url.Parse(strings.TrimSpace(location))
	if err != nil {
		return "/" + strings.TrimSpace(location)
	}
	return "/" + strings.TrimPrefix(u.RequestURI(), "/")
}

// pageOn names a page as a check of the sitemap's server would.
func pageOn(origin string, whole bool, path, baseURL string) string {
	if whole {
		return origin + path
	}
	// The server's url may end in a folder, which its sitemap's paths then start with.
	if rest, ok := strings.CutPrefix(origin+path, baseURL+"/"); ok {
		return "/" + rest
	}
	return path
}

// fetchSitemap keeps the cookies that it is given in the target's session, for the next file.
func fetchSitemap(ctx context.Context, client *http.Client, origin, path string, target *checks.Target) (sitemap, *checks.Result) {
	address, err := Address(origin, path)
	if err != nil {
		return sitemap{}, Blocked("it lists a bad sitemap", checks.Failure{Message: err.Error()})
	}
	var followed func() string
	if target.Log != nil {
		followed = target.Log.Follow()
	}
	timed, cancel := context.WithTimeout(ctx, sitemapTimeout)
	defer cancel()
	response, err := get(timed, client, address, &target.Session, maxSitemapSize)
	if cause := Unreachable(err, address); cause != "" {
		return sitemap{}, Unable(cause)
	}
	if err == nil && response.Status != http.StatusOK {
		return sitemap{}, Blocked(fmt.Sprintf("%s answers %d", path, response.Status), Explain(ctx, response, address.String(), followed, *target))
	}
	var listed sitemap
	if err == nil {
		listed, err = parseSitemap(response.Body)
	}
	if err != nil {
		return listed, Blocked(path+" cannot be read", checks.Failure{Message: err.Error()})
	}
	return listed, nil
}
