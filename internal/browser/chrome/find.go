package chrome

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

const browserVariable = "VERIFY_BROWSER"

// Find returns the browser that VERIFY_BROWSER or configured names, or else an installed one. It downloads nothing.
func Find(configured string) (string, error) {
	chosen, setting := os.Getenv(browserVariable), browserVariable
	if chosen == "" {
		chosen, setting = configured, "[browser] path"
	}
	if chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", fmt.Errorf("no browser at %s, which %s names; correct that, or drop it and %s", chosen, setting, installAdvice())
		}
		return filepath.Abs(path)
	}
	for _, candidate := range candidates() {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no browser found; %s, or set %s to a Chromium's path", installAdvice(), browserVariable)
}

// candidates lists the headless shells first, because they take half the time of a full browser.
func candidates() []string {
	names := []string{
		"chromium-headless-shell", "chrome-headless-shell", "headless-shell",
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "msedge",
	}
	return slices.Concat(names, applications(), downloadedShells())
}

// applications lists the standard install locations that are not on PATH.
func applications() (paths []string) {
	switch runtime.GOOS {
	case "darwin":
		for _, folder := range []string{"/Applications", filepath.Join(os.Getenv("HOME"), "Applications")} {
			for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
				paths = append(paths, filepath.Join(folder, app+".app", "Contents", "MacOS", app))
			}
		}
	case "windows":
		for _, program := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				paths = append(paths, filepath.Join(os.Getenv(variable), program))
			}
		}
	}
	return paths
}

// downloadedShells lists the headless shells in the caches of Playwright and Puppeteer, newest first in each.
func downloadedShells() (paths []string) {
	cache, _ := os.UserCacheDir()
	home, _ := os.UserHomeDir()
	for _, pattern := range []string{
		filepath.Join(cache, "ms-playwright", "chromium_headless_shell-*", "*", "*headless[-_]shell*"),
		filepath.Join(home, ".cache", "puppeteer", "chrome-headless-shell", "*", "*", "chrome-headless-shell*"),
	} {
		if found, _ := filepath.Glob(pattern); filepath.IsAbs(pattern) {
			slices.Reverse(found)
			paths = append(paths, found...)
		}
	}
	return paths
}

func installAdvice() string {
	switch runtime.GOOS {
	case "darwin":
		return "install one with `brew install --cask google-chrome`"
	case "windows":
		return "install one with `winget install Google.Chrome`"
	default:
		return "install Chromium or Chrome (Debian: `apt-get install chromium-headless-shell`)"
	}
}
