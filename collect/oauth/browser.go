package oauth

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"runtime"
)

// OpenBrowser shows a web address in the user's browser, and does not wait for it.
func OpenBrowser(address string) error {
	// The openers would run a file, or the handler of any other scheme.
	parsed, err := url.Parse(address)
	if err != nil || !protected(parsed) {
		return errors.New("the address is not an https URL, so it was not opened")
	}
	var opener *exec.Cmd
	switch {
	case os.Getenv("SSH_CONNECTION") != "" && os.Getenv("DISPLAY") == "":
		return errors.New("this is a remote session; open the address in your own browser")
	case runtime.GOOS == "darwin":
		opener = exec.Command("open", parsed.String())
	case runtime.GOOS == "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", parsed.String())
	case os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == "":
		return errors.New("there is no desktop here; open the address in your own browser")
	default:
		opener = exec.Command("xdg-open", parsed.String())
	}
	if err := opener.Start(); err != nil {
		return fmt.Errorf("cannot start a browser: %w; open the address yourself", err)
	}
	go opener.Wait() //nolint:errcheck // It may last as long as the browser.
	return nil
}
