// Package code shows what a server's code does, and what a release changed in it.
//
// An Inspector takes trees of packages. Its Inventory lists the hosts, variables and powerful calls
// of each file. Its Compare gives every changed line, with minified code re-printed. The diff is
// the evidence: the inventory only orders it, and can be evaded.
//
// The package does no I/O. Files are hostile, so a program gives the Inspector a Parser that runs
// Parse in a process which can be lost.
package code

import (
	"context"
	"slices"

	"mcpadmit/scoring/code/internal/syntax"
)

// File is a file of a package. Its path has slashes, and starts inside the package.
type File struct {
	Path string
	Data []byte

	// hasSource is set for Python bytecode whose source is in the package.
	hasSource bool
}

// Package is one release of a package.
type Package struct {
	Name, Version string
	// Digest stands for its bytes. Two packages with one name and digest are not compared.
	Digest string
	// Own is set for the server's own package.
	Own bool
	// Load returns its files, and may be called more than once. It is nil for a package that is
	// locked but not inspected.
	Load func() ([]File, error)
}

// Tree is a server's own package and its dependencies. A release may be listed twice.
type Tree []Package

// Kind is a kind of item.
type Kind = syntax.Kind

// The kinds of item, with what their value is.
const (
	KindEmail         = syntax.Email         // the address
	KindHost          = syntax.Host          // the name, with * for a computed part
	KindInstallScript = syntax.InstallScript // the script's name, or the file
	KindSecretPath    = syntax.SecretPath    // the path
	KindProcess       = syntax.Process       // the function called
	KindEval          = syntax.Eval          // the function called
	KindNetwork       = syntax.Network       // the function called
	KindNative        = syntax.Native        // the file
	KindUnreadable    = syntax.Unreadable    // the file
	KindEnv           = syntax.Env           // the variable, or * for any
	KindFiles         = syntax.Files         // the function called
)

// Kinds lists the kinds, most important first.
var Kinds = []Kind{
	KindEmail, KindHost, KindInstallScript, KindSecretPath, KindProcess, KindEval, KindNetwork, KindNative,
	KindUnreadable, KindEnv, KindFiles,
}

func kindOrder(kind Kind) int { return slices.Index(Kinds, kind) }

// Parser runs Parse. If that fails because of the file, it returns Unreadable's result and no error.
type Parser interface {
	Parse(ctx context.Context, request Request) (Parsed, error)
}

// Inspector reads trees. The zero value parses in this process.
type Inspector struct {
	Parser Parser
	// Progress, if set, is told of each package before it is read.
	Progress func(done, total int, name string)
}

func (in Inspector) report(done, total int, name string) {
	if in.Progress != nil {
		in.Progress(done, total, name)
	}
}

// trueFirst orders true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
