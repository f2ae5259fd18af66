package tui

import (
	"errors"
	"fmt"
	"runtime/debug"
)

var errCrashed = errors.New("the workbench stopped on a bug of its own. What you had saved is kept, so open it again, and report this")

// rescue, when deferred on any goroutine, turns a panic into an orderly quit. Bubble Tea's own recovery
// closes its input while still reading it, and prints a goroutine's panic on the alternate screen.
func (r *root) rescue() {
	if fault := recover(); fault != nil {
		crash := fmt.Errorf("%w: %v\n\n%s", errCrashed, fault, debug.Stack())
		r.crash.CompareAndSwap(nil, &crash)
		r.stop()
	}
}

// crashed is the first panic, or nil. After one, the screens' state cannot be trusted.
func (r *root) crashed() error {
	if crash := r.crash.Load(); crash != nil {
		return *crash
	}
	return nil
}
