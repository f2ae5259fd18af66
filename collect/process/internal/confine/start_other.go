//go:build !linux

package confine

import (
	"errors"

	"mcpadmit/collect/process/internal/spawn"
)

// Available says why there is no sandbox here.
func Available() error { return errors.New("the built-in sandbox needs Linux") }

// Start fails, because there is no sandbox here.
func Start(spawn.Spec, Policy) (Sandbox, error) { return Sandbox{}, Available() }

// HoldMountPoint fails, because there is no sandbox here.
func HoldMountPoint(string) (release func(), held bool) { return nil, false }
