// Package confine starts a program inside the kernel's own sandbox and reports what took effect.
//
// Landlock restricts the caller and cannot be undone, so the work is done by a launcher: this very
// executable, started again, which confines itself and then becomes the program.
package confine

// Policy is what the program may reach beyond the system's own folders.
type Policy struct {
	Read, Write []string
	Network     bool
}
