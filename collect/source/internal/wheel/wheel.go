// Package wheel decides which wheels a Python installs: it reads their file names (PEP 427), their
// tags (PEP 425, 600 and 656) and the markers of their packages (PEP 508).
package wheel

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Normalize spells a project's name as PEP 503 does.
func Normalize(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_.", r) })
	return strings.Join(words, "-")
}

// Name is what a wheel's file name says.
type Name struct {
	Project, Version         string
	pythons, abis, platforms []string
}

// Parse reads a file name, and reports whether it is a wheel's.
func Parse(file string) (Name, bool) {
	stem, isWheel := strings.CutSuffix(file, ".whl")
	parts := strings.Split(stem, "-")
	if !isWheel || len(parts) != 5 && len(parts) != 6 {
		return Name{}, false
	}
	tag := func(fromEnd int) []string { return strings.Split(parts[len(parts)-fromEnd], ".") }
	return Name{Normalize(parts[0]), parts[1], tag(3), tag(2), tag(1)}, true
}

// Python is a CPython 3 on some machine.
type Python struct {
	Minor int `json:"minor"`
	// Flags is "t" for a build without the global lock.
	Flags string `json:"flags"`
	// Platform is that of sysconfig, such as linux-x86_64.
	Platform string `json:"platform"`
	// System is the version of glibc or of macOS, or "".
	System string `json:"system"`
	// Markers has the value of each variable of PEP 508.
	Markers map[string]string `json:"markers"`
}

// Best returns the index of the file that this Python prefers, or -1 if it can install none.
func (p Python) Best(files []string) int {
	best, bestRank := -1, []int(nil)
	interpreters, platforms := p.interpreters(), p.platforms()
	for i, file := range files {
		name, _ := Parse(file)
		interpreter := slices.IndexFunc(interpreters, func(tag [2]string) bool {
			return slices.Contains(name.pythons, tag[0]) && slices.Contains(name.abis, tag[1])
		})
		platform := slices.IndexFunc(platforms, func(tag string) bool { return slices.Contains(name.platforms, tag) })
		rank := []int{platform / (len(platforms) - 1), interpreter, platform}
		if interpreter >= 0 && platform >= 0 && (best < 0 || slices.Compare(rank, bestRank) <= 0) {
			best, bestRank = i, rank
		}
	}
	return best
}

// interpreters lists pairs of a Python tag and an ABI tag, best first.
func (p Python) interpreters() [][2]string {
	own := fmt.Sprint("cp3", p.Minor)
	tags := [][2]string{{own, own + p.Flags}}
	for minor := p.Minor; minor >= 2 && p.Flags == ""; minor-- {
		tags = append(tags, [2]string{fmt.Sprint("cp3", minor), "abi3"})
	}
	tags = append(tags, [2]string{own, "none"}, [2]string{fmt.Sprint("py3", p.Minor), "none"}, [2]string{"py3", "none"})
	for minor := p.Minor - 1; minor >= 0; minor-- {
		tags = append(tags, [2]string{fmt.Sprint("py3", minor), "none"})
	}
	return tags
}

// platforms lists platform tags, best first. The last is "any".
func (p Python) platforms() (tags []string) {
	add := func(format string, args ...any) { tags = append(tags, fmt.Sprintf(format, args...)) }
	version := strings.Split(p.System+".", ".")
	major, _ := strconv.Atoi(version[0])
	minor, _ := strconv.Atoi(version[1])
	switch machine, isLinux := strings.CutPrefix(p.Platform, "linux-"); {
	case isLinux && p.System == "":
		add("musllinux_1_2_%s", machine)
		add("musllinux_1_1_%s", machine)
	case isLinux:
		for ; minor >= 5; minor-- {
			add("manylinux_2_%d_%s", minor, machine)
			if legacy := map[int]string{17: "2014", 12: "2010", 5: "1"}[minor]; legacy != "" {
				add("manylinux%s_%s", legacy, machine)
			}
		}
	case strings.HasPrefix(p.Platform, "macosx"):
		for _, release := range macReleases(major, minor) {
			add("macosx_%s_%s", release, cmp.Or(p.Markers["platform_machine"], "universal2"))
			add("macosx_%s_universal2", release)
		}
	}
	return append(tags, strings.NewReplacer("-", "_", ".", "_").Replace(p.Platform), "any")
}

func macReleases(major, minor int) (releases []string) {
	for ; major > 10; major, minor = major-1, 16 {
		releases = append(releases, fmt.Sprintf("%d_0", major))
	}
	for ; minor >= 4; minor-- {
		releases = append(releases, fmt.Sprintf("10_%d", minor))
	}
	return releases
}
