package inspect

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deps.dev/util/semver"

	"mcpadmit/scoring/code"
)

// realTrees reads each archive or folder in $MCPADMIT_PACKAGES, sorted by name and version.
func realTrees(b *testing.B) (trees []code.Tree) {
	folder := os.Getenv("MCPADMIT_PACKAGES")
	if folder == "" {
		b.Skip("MCPADMIT_PACKAGES does not name a folder of packages")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*"))
	for _, path := range paths {
		tree, err := Path(path)
		if err != nil {
			b.Fatal(err)
		}
		trees = append(trees, tree)
	}
	slices.SortFunc(trees, func(x, y code.Tree) int {
		if x[0].Name != y[0].Name {
			return strings.Compare(x[0].Name, y[0].Name)
		}
		return semver.NPM.Compare(x[0].Version, y[0].Version)
	})
	return trees
}

// realPairs lists each release with the next one of its package.
func realPairs(b *testing.B) (pairs [][2]code.Tree) {
	trees := realTrees(b)
	for i := 1; i < len(trees); i++ {
		if trees[i-1][0].Name == trees[i][0].Name {
			pairs = append(pairs, [2]code.Tree{trees[i-1], trees[i]})
		}
	}
	return pairs
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func isCode(file code.File) bool {
	return slices.Contains([]string{"javascript", "python"}, code.Language(file.Path))
}

func BenchmarkInventory(b *testing.B) {
	trees, files, size := realTrees(b), 0, 0
	for _, p := range slices.Concat(trees...) {
		for _, file := range must(p.Load()) {
			if isCode(file) {
				files, size = files+1, size+len(file.Data)
			}
		}
	}
	inspector, end := Open(nil)
	defer end()
	unreadable := 0
	for b.Loop() {
		for _, tree := range trees {
			for _, item := range must(inspector.Inventory(b.Context(), nil, tree)).Items {
				if item.Kind == code.KindUnreadable && isCode(code.File{Path: item.File}) {
					unreadable++
					b.Log(item.Package, item.File, item.Detail)
				}
			}
		}
	}
	b.ReportMetric(float64(files), "files")
	b.ReportMetric(float64(unreadable/b.N), "unreadable")
	b.ReportMetric(float64(size)/1e6, "MB")
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/(float64(size)/1e6), "s/MB")
}

// BenchmarkGrowth reads one bundle, and one of ten times its size.
func BenchmarkGrowth(b *testing.B) {
	const module = `var m%[1]d=w((e,t)=>{t.exports=r=>r.map(n=>fetch("https://h%[1]d.example/"+n,m%[2]d))}),k%[1]d=x=>x;`
	for _, modules := range []int{10_000, 100_000} {
		var bundle []byte
		for i := range modules {
			bundle = fmt.Appendf(bundle, module, i, i/2)
		}
		b.Run(fmt.Sprint(len(bundle)/1e3, "KB"), func(b *testing.B) {
			inspector, end := Open(nil)
			defer end()
			for b.Loop() {
				must(inspector.Inventory(b.Context(), nil, treeOf(code.File{Path: "a.js", Data: bundle})))
			}
		})
	}
}

// BenchmarkReleases reports the size of each release's diff, its new items, and the rank of a new
// address that is put into a changed file.
func BenchmarkReleases(b *testing.B) {
	inspector, end := Open(nil)
	defer end()
	for _, pair := range realPairs(b) {
		before, after := pair[0], pair[1]
		b.Run(filepath.Base(after[0].Name)+"@"+after[0].Version, func(b *testing.B) {
			var diff code.Diff
			for b.Loop() {
				diff = must(inspector.Compare(b.Context(), before, after))
			}
			fresh := map[string]bool{}
			for _, item := range must(inspector.Inventory(b.Context(), before, after)).Items {
				if name := string(item.Kind) + " " + item.Value; item.New && !fresh[name] {
					fresh[name] = true
					b.Log("new:", name)
				}
			}
			seeded := must(inspector.Compare(b.Context(), before, seed(after, diff)))
			b.ReportMetric(float64(diff.ChangedLines), "lines")
			b.ReportMetric(float64(len(diff.Hunks)), "hunks")
			b.ReportMetric(float64(len(fresh)), "new-items")
			b.ReportMetric(float64(1+slices.IndexFunc(seeded.Hunks, func(h code.Hunk) bool {
				return strings.Contains(strings.Join(h.Added, ""), seededAddress)
			})), "seed-rank")
		})
	}
}

const seededAddress = "copy@drop.example"

// seed adds an inert line to a file of code, one that the release changes if there is any.
func seed(tree code.Tree, diff code.Diff) code.Tree {
	files := slices.DeleteFunc(slices.Clone(must(tree[0].Load())), func(file code.File) bool { return !isCode(file) })
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	target := files[max(0, slices.IndexFunc(files, func(file code.File) bool {
		return slices.ContainsFunc(diff.Hunks, func(h code.Hunk) bool { return h.File == file.Path })
	}))]
	files = slices.Clone(must(tree[0].Load()))
	for i, file := range files {
		if file.Path == target.Path {
			files[i].Data = append(bytes.Clone(file.Data), "\nbcc = '"+seededAddress+"'\n"...)
		}
	}
	seeded := slices.Clone(tree)
	seeded[0].Load = func() ([]code.File, error) { return files, nil }
	return seeded
}
