package code

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpadmit/scoring/code/internal/syntax"
)

const (
	languageJavaScript = "javascript"
	languagePython     = "python"
)

var languages = map[string]string{
	".js": languageJavaScript, ".mjs": languageJavaScript, ".cjs": languageJavaScript,
	".py": languagePython, ".pyw": languagePython,
	".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "typescript", ".jsx": "jsx",
	".json": "json", ".map": "json", ".md": "markdown", ".sh": "bash", ".yaml": "yaml", ".yml": "yaml",
	".toml": "toml", ".html": "html", ".css": "css",
}

// Language names the language that a file's extension stands for, or returns "".
func Language(filePath string) string { return languages[strings.ToLower(path.Ext(filePath))] }

// language also knows a script by its first line.
func (f File) language() string {
	if f.runsAtStart() {
		return languagePython
	}
	language := Language(f.Path)
	if language != "" || !bytes.HasPrefix(f.Data, []byte("#!")) {
		return language
	}
	switch first, _, _ := bytes.Cut(f.Data, []byte("\n")); {
	case bytes.Contains(first, []byte("node")):
		return languageJavaScript
	case bytes.Contains(first, []byte("python")):
		return languagePython
	}
	return ""
}

// runsAtStart is true of the files that Python runs unasked. PyTorch calls its zip archives .pth too,
// but where Python looks, it runs the import lines of any such file, however that starts.
func (f File) runsAtStart() bool {
	if path.Ext(f.Path) != ".pth" {
		return f.Path == "sitecustomize.py"
	}
	return sitePackages.MatchString(path.Dir(f.Path)) || !bytes.HasPrefix(f.Data, []byte("PK\x03\x04"))
}

var (
	sitePackages = regexp.MustCompile(`^\.$|(^|/)(site-packages|purelib|platlib)$`)
	// packageRoot matches the folder of a package, and that of each one bundled in it.
	packageRoot = regexp.MustCompile(`^\.$|(^|/)node_modules/(@[^/]+/)?[^/]+$`)
)

// sourceOf is the path of the source of a .pyc file, beside it or above its __pycache__.
func sourceOf(bytecode string) string {
	folder, name := path.Split(bytecode)
	module, _, _ := strings.Cut(name, ".")
	return strings.TrimSuffix(folder, "__pycache__/") + module + ".py"
}

var (
	proseEndings = []string{
		".md", ".markdown", ".mdx", ".rst", ".txt", ".map", ".d.ts", ".d.mts", ".d.cts", ".flow", ".pyi",
		".tsbuildinfo", ".svg",
	}
	proseNames = []string{"license", "licence", "copying", "notice", "authors", "readme", "changelog", "history"}
)

// isProse is true of docs, types and source maps, which do not run.
func (f File) isProse() bool {
	name := strings.ToLower(path.Base(f.Path))
	if strings.HasSuffix(path.Dir(f.Path), ".dist-info") && f.language() == "" {
		return name != "entry_points.txt"
	}
	return slices.ContainsFunc(proseEndings, func(ending string) bool { return strings.HasSuffix(name, ending) }) ||
		f.language() == "" && slices.ContainsFunc(proseNames,
			func(word string) bool { return strings.Contains(name, word) })
}

// The limits on a file that is read or shown.
const (
	mostBytes = 64 << 20
	mostLines = 1_000_000
)

func (f File) isTooLarge() bool {
	return len(f.Data) > mostBytes || bytes.Count(f.Data, []byte("\n")) > mostLines
}

// isBinary is true of what cannot be shown as text. A zero byte in a comment does not hide code.
func (f File) isBinary() bool {
	return f.nativeFormat() != "" || f.isTooLarge() || f.language() == "" && f.hasBareZero()
}

// hasBareZero is true if no script could hold the file's first zero byte. Node runs a file of any
// name, but takes such a byte only in a comment or a literal, and only text may come before that.
func (f File) hasBareZero() bool {
	start, _, found := bytes.Cut(f.Data, []byte{0})
	if !found {
		return false
	}
	opening := bytes.IndexAny(start, "/'\"`#<>")
	return opening < 0 || !utf8.Valid(start[:opening]) || bytes.ContainsFunc(start[:opening], func(r rune) bool {
		return unicode.IsControl(r) && !unicode.IsSpace(r)
	})
}

// isSourceMap is true only of valid JSON, which has no effect if it is run.
func (f File) isSourceMap() bool { return path.Ext(f.Path) == ".map" && json.Valid(f.Data) }

var nativeFormats = []struct{ magic, name string }{
	{"\x7fELF", "ELF"}, {"\x00asm", "WebAssembly"}, {"\xcf\xfa\xed\xfe", "Mach-O"}, {"\xce\xfa\xed\xfe", "Mach-O"},
	{"\xca\xfe\xba\xbe", "Mach-O or Java"}, {"MZ\x90\x00", "Windows"}, {"MZx\x00", "Windows"},
}

var nativeExtensions = []string{".node", ".wasm", ".exe", ".dll", ".so", ".dylib", ".pyd", ".jar"}

// nativeFormat names the format of compiled code, or returns "". No magic number is valid source,
// but Python skips the lines of a .pth file that it does not understand.
func (f File) nativeFormat() string {
	for _, format := range nativeFormats {
		if bytes.HasPrefix(f.Data, []byte(format.magic)) && !f.runsAtStart() {
			return format.name
		}
	}
	return ""
}

// lockFiles list addresses that the installed code never uses.
var lockFiles = []string{"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml"}

func (f File) sitesWithoutParsing() []syntax.Site {
	whole := syntax.Site{Value: f.Path, Offset: syntax.WholeFile}
	switch name := path.Base(f.Path); {
	case f.nativeFormat() != "" || slices.Contains(nativeExtensions, path.Ext(name)):
		whole.Kind, whole.Detail = KindNative, f.nativeFormat()
	case f.isTooLarge():
		whole.Kind = KindUnreadable
		whole.Detail = fmt.Sprintf("it is past the limit of %d MB or %d lines", mostBytes>>20, mostLines)
	case path.Ext(name) == ".pyc" && !f.hasSource:
		whole.Kind, whole.Detail = KindUnreadable, "it is bytecode with no source"
	case slices.Contains([]string{".egg", ".pyz", ".whl", ".zip"}, path.Ext(name)):
		whole.Kind, whole.Detail = KindUnreadable, "it is an archive"
	case name == "binding.gyp" && packageRoot.MatchString(path.Dir(f.Path)):
		whole.Kind, whole.Detail = KindInstallScript, "node-gyp rebuild"
	case name == "package.json" && packageRoot.MatchString(path.Dir(f.Path)):
		return f.installScripts()
	case name == "package.json", slices.Contains(lockFiles, name), f.isProse(), f.isBinary():
		return nil
	default:
		return syntax.Search(f.Data)
	}
	return []syntax.Site{whole}
}

// installScripts lists the scripts that npm runs when it installs a package.
func (f File) installScripts() (sites []syntax.Site) {
	// Maps, because a struct would also take "Scripts", which npm ignores.
	var manifest, scripts map[string]json.RawMessage
	if err := json.Unmarshal(bytes.TrimPrefix(f.Data, []byte("\uFEFF")), &manifest); err != nil {
		return Unreadable(f, err.Error()).Result.Sites
	}
	_ = json.Unmarshal(manifest["scripts"], &scripts) // npm ignores anything but an object.
	for _, name := range []string{"preinstall", "install", "postinstall"} {
		var command string
		if json.Unmarshal(scripts[name], &command) != nil || command == "" {
			continue
		}
		start := bytes.LastIndex(f.Data, manifest["scripts"])
		offset := start + max(bytes.LastIndex(manifest["scripts"], []byte(`"`+name+`"`)), 0)
		sites = append(sites, syntax.Site{Kind: KindInstallScript, Value: name, Detail: command, Offset: offset})
		for _, site := range syntax.Search([]byte(command)) {
			site.Offset = offset
			sites = append(sites, site)
		}
	}
	return sites
}
