package git

import (
	"context"
	"strings"
)

// FilesAt returns the content at a commit of files relative to dir. It leaves out those that are missing.
func FilesAt(ctx context.Context, dir, commit string, files []string) map[string]string {
	var asked []string
	var request strings.Builder
	for _, file := range files {
		if name := commit + ":./" + file; !strings.ContainsAny(name, "\r\n") {
			asked = append(asked, file)
			request.WriteString(name + "\n")
		}
	}
	cmd := command(ctx, dir, "cat-file", "--batch")
	cmd.Stdin = strings.NewReader(request.String())
	out, _ := output(cmd)
	contents := map[string]string{}
	for _, file := range asked {
		if header, rest, _ := strings.Cut(out, "\n"); strings.HasSuffix(header, " missing") {
			out = rest
			continue
		}
		var id, content string
		if id, content, out = nextObject(out, "blob"); id != "" {
			contents[file] = content
		}
	}
	return contents
}
