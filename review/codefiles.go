package review

import (
	"context"
	"fmt"

	"mcpadmit/review/internal/inspect"
	"mcpadmit/scoring/code"
)

// InspectPath takes the inventory of a package's archive or folder. It needs no database.
func InspectPath(ctx context.Context, path string, progress func(string)) (code.Inventory, error) {
	tree, err := inspect.Path(path)
	if err != nil {
		return code.Inventory{}, err
	}
	inspector, end := inspect.Open(counting(progress))
	defer end()
	return inspector.Inventory(ctx, nil, tree)
}

// ComparePaths compares the code of two archives or folders. It needs no database.
func ComparePaths(ctx context.Context, oldPath, newPath string, progress func(string)) (code.Diff, error) {
	before, err := inspect.Path(oldPath)
	if err != nil {
		return code.Diff{}, err
	}
	after, err := inspect.Path(newPath)
	if err != nil {
		return code.Diff{}, err
	}
	inspector, end := inspect.Open(counting(progress))
	defer end()
	return inspector.Compare(ctx, before, after)
}

func counting(progress func(string)) func(done, total int, name string) {
	if progress == nil {
		return nil
	}
	return func(done, total int, name string) {
		progress(fmt.Sprintf("reading %s (%d of %d)", name, done+1, total))
	}
}
