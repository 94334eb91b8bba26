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

// addSitemap adds the pages of a sitemap or a sitemap index. Sitemaps list production URLs, so only
// their paths are used, and no request leaves the server under test.
func (l *pathList) addSitemap(ctx context.Context, path string, target checks.Target) *checks.Result {
	first, err := Address(target.BaseURL, path)
	if err != nil {
		return ErrorResult(err.Error())
	}
	origin := (&url.URL{Scheme: first.Scheme, User: first.User, Host: first.Host}).String()
	client := NewClient()
	defer client.CloseIdleConnections()
	var files pathList
	_ = files.add(first.RequestURI())
	for i := 0; i != len(files.paths); i++ { // an index appends to files
		listed, blocked := fetchSitemap(ctx, client, origin, files.paths[i], &target)
		if blocked != nil {
			return blocked
		}
		for _, location := range listed.sitemaps {
			if files.add(pathOf(location)) != nil || len(files.paths) > maxSitemaps {
				return BlockedResult(fmt.Sprintf("it lists more than the limit of %d sitemaps", maxSitemaps), checks.Failure{})
			}
		}
		for _, location := range listed.pages {
			if err := l.add(checkPath(origin, IsURL(path), pathOf(location), target.BaseURL)); err != nil {
				return BlockedResult("it lists "+err.Error(), checks.Failure{})
			}
		}
	}
	return nil
}

// pathOf returns a URL's path and query. An invalid URL is kept, so that its check reports the error.
func pathOf(location string) string {
	u, err := url.Parse(strings.TrimSpace(location))
	if err != nil {
		return "/" + strings.TrimSpace(location)
	}
	return "/" + strings.TrimPrefix(u.RequestURI(), "/")
}

// checkPath converts a listed path to a check's path. That is an absolute URL if the sitemap was given as one.
func checkPath(origin string, isAbsolute bool, path, baseURL string) string {
	if isAbsolute {
		return origin + path
	}
	// If the server's url ends in a directory, the listed paths start with it.
	if rest, ok := strings.CutPrefix(origin+path, baseURL+"/"); ok {
		return "/" + rest
	}
	return path
}

// fetchSitemap fetches and parses one file. It stores new cookies in the target's session, for the next file.
func fetchSitemap(ctx context.Context, client *http.Client, origin, path string, target *checks.Target) (sitemap, *checks.Result) {
	address, err := Address(origin, path)
	if err != nil {
		return sitemap{}, BlockedResult("it lists a bad sitemap", checks.Failure{Message: err.Error()})
	}
	readLog := FollowLog(*target)
	timed, cancel := context.WithTimeout(ctx, sitemapTimeout)
	defer cancel()
	response, err := get(timed, client, address, target, maxSitemapSize)
	if cause := DescribeUnreachable(err, address); cause != "" {
		return sitemap{}, ErrorResult(cause)
	}
	if err == nil && response.Status != http.StatusOK {
		return sitemap{}, BlockedResult(fmt.Sprintf("%s answers %d", path, response.Status), Explain(ctx, response, address.String(), readLog, *target))
	}
	var listed sitemap
	if err == nil {
		listed, err = parseSitemap(response.Body)
	}
	if err != nil {
		return listed, BlockedResult(path+" cannot be read", checks.Failure{Message: err.Error()})
	}
	return listed, nil
}
