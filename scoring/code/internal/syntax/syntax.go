// Package syntax holds what the readers of all languages share: what they are asked, what they
// answer, and the search of string literals for addresses and paths.
package syntax

// Kind is a kind of inventory item.
type Kind string

// The kinds. Package code explains them.
const (
	Host          Kind = "host"
	Email         Kind = "email"
	Env           Kind = "env"
	SecretPath    Kind = "secret-path"
	Network       Kind = "network"
	Files         Kind = "files"
	Process       Kind = "process"
	Eval          Kind = "eval"
	InstallScript Kind = "install-script"
	Native        Kind = "native"
	Unreadable    Kind = "unreadable"
)

// AnyVariable is the value of an Env site that takes the whole environment, or computes the name.
const AnyVariable = "*"

// WholeFile is the offset of a site that has no place in its file.
const WholeFile = -1

// Site is one place where a file does something that the inventory lists.
type Site struct {
	Kind          Kind
	Value, Detail string
	Offset        int
}

// Extent says how much of a file is re-printed.
type Extent int

// The extents, from least to most.
const (
	NoLines Extent = iota
	DenseLines
	AllLines
)

// Options says what a reader is to return besides the sites.
type Options struct {
	// Reprint asks for the lines of a file that is too dense to read.
	Reprint bool
	// AtLeast re-prints more than the file needs, so that it can be compared with a denser one.
	AtLeast Extent
}

// Result is what a reader found in a file.
type Result struct {
	Sites   []Site
	Imports []string
	// Lines is nil unless Extent is above NoLines.
	Lines  []Line
	Extent Extent
}

// Reader reads one language. An error means that the file is not in that language.
type Reader func(source []byte, options Options) (Result, error)

// Line is a line as it is shown.
type Line struct {
	Text string
	// Indent is a depth that re-printing added. It is not compared.
	Indent int
	// Offset is where the line starts in the file.
	Offset int
	// Continued is set if the line was cut from a longer one at a place that has no meaning.
	Continued bool
	Names     []Name
}

// Name is a use of a variable that the file declares.
type Name struct {
	// Start and End are offsets into the line's text.
	Start, End int
	// Variable is the same, and above 0, for all the names of one variable.
	Variable int
	Declares bool
	// Fixed is set if the spelling matters, so that another spelling is a change.
	Fixed bool
}
