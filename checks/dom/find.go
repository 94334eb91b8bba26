package dom

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

const browserVariable = "VERIFY_BROWSER"

// findBrowser gives the program to start. Nothing is ever downloaded.
func findBrowser(configured string) (string, error) {
	source := "[browser] path"
	if os.Getenv(browserVariable) != "" {
		source = browserVariable
	}
	if chosen := cmp.Or(os.Getenv(browserVariable), configured); chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", fmt.Errorf("no browser at %s, which %s names; correct that, or drop it and %s", chosen, source, installAdvice())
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

// candidates begins with the headless shells, which take half the time.
func candidates() []string {
	names := []string{
		"chromium-headless-shell", "chrome-headless-shell", "headless-shell",
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "msedge",
	}
	return slices.Concat(names, applications(), leftByOtherTools())
}

// applications lists where browsers are installed off PATH.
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

// leftByOtherTools lists the headless shells that Playwright and Puppeteer have
// downloaded, each tool's newest first.
func leftByOtherTools() (paths []string) {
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
