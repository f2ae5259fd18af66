package oauth

import (
	"errors"
	"net/url"
	"time"

	"github.com/cli/browser"
)

// The opener's output would land in the workbench's screen.
func init() { browser.Stdout, browser.Stderr = nil, nil }

// OpenBrowser shows a web address in the user's browser, and does not wait for it.
func OpenBrowser(address string) error {
	// The opener would run a file, or the handler of any other scheme.
	parsed, err := url.Parse(address)
	if err != nil || !protected(parsed) {
		return errors.New("the address is not an https URL, so it was not opened")
	}
	opened := make(chan error, 1)
	go func() { opened <- browser.OpenURL(parsed.String()) }()
	select {
	case err := <-opened:
		return err
	case <-time.After(time.Second): // The opener may last as long as the browser.
		return nil
	}
}
