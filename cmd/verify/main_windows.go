// Junctions count as links, as before Go 1.23, or filepath.EvalSymlinks would fail below one. npm and pnpm link workspaces by them.
//
//go:debug winsymlink=0
//go:debug winreadlinkvolume=0

package main
