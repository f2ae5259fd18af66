//go:build !linux

package confine

import (
	"errors"

	"mcpadmit/collect/process/internal/spawn"
	"mcpadmit/records"
)

// Available says why there is no sandbox here.
func Available() error { return errors.New("the built-in sandbox needs Linux") }

// Start fails, because there is no sandbox here.
func Start(spawn.Spec, Policy) (*spawn.Child, records.Confinement, error) {
	return nil, records.Confinement{}, Available()
}
