// Package survey inspects locked code, and works out what of it a reviewer must see.
package survey

import (
	"context"
	"fmt"
	"slices"

	"mcpadmit/collect/source"
	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/inspect"
	"mcpadmit/review/internal/lists"
	"mcpadmit/scoring/code"
)

// Code is a locked tree, and the approved one that it is compared with.
type Code struct {
	// Approved is nil in a first review.
	Approved, Present code.Tree

	review   admission.CodeReview
	progress func(string)
}

// Open reads a launch's lock beside that of a record, which may be nil. It fetches the archives that the cache lacks.
func Open(
	ctx context.Context, packages source.Client, launch records.Launch, lock records.Lock, record *records.Record,
) (c Code, err error) {
	c.review, c.progress = admission.CodeReview{Lock: lock, Approved: admission.ApprovedLock(record)}, packages.Progress
	if c.review.Approved != nil {
		if c.Approved, err = treeOf(ctx, packages, record.Launch, *record.Lock); err != nil {
			return c, fmt.Errorf("cannot get the approved code to compare with: %w", err)
		}
	}
	c.Present, err = treeOf(ctx, packages, launch, lock)
	return c, err
}

func treeOf(ctx context.Context, packages source.Client, launch records.Launch, lock records.Lock) (code.Tree, error) {
	archives, err := packages.Archives(ctx, launch, lock)
	tree := make(code.Tree, len(archives))
	for i, archive := range archives {
		tree[i] = code.Package{
			Name:    archive.Name,
			Version: archive.Version,
			Digest:  archive.Integrity,
			Own:     archive.Own,
		}
		if archive.Files == nil {
			continue
		}
		tree[i].Load = func() ([]code.File, error) {
			files, err := archive.Files()
			load := func(file source.File) code.File { return code.File{Path: file.Path, Data: file.Data} }
			return lists.Map(files, load), err
		}
	}
	return tree, err
}

func (c Code) inspector(doing string) (code.Inspector, func()) {
	return inspect.Open(func(done, total int, name string) {
		if c.progress != nil {
			c.progress(fmt.Sprintf("%s %d of %d: %s", doing, done, total, name))
		}
	})
}

// Inventory lists what the present code does.
func (c Code) Inventory(ctx context.Context) (code.Inventory, error) {
	inspector, end := c.inspector("reading")
	defer end()
	return inspector.Inventory(ctx, c.Approved, c.Present)
}

// Diff is how the present code differs from the approved.
func (c Code) Diff(ctx context.Context) (code.Diff, error) {
	inspector, end := c.inspector("comparing")
	defer end()
	return inspector.Compare(ctx, c.Approved, c.Present)
}

// Changed leaves out the present dependencies that are also approved, in which nothing can be new.
func (c Code) Changed() Code {
	c.Present = slices.DeleteFunc(slices.Clone(c.Present), func(p code.Package) bool {
		return !p.Own && slices.ContainsFunc(c.Approved, func(old code.Package) bool { return old.Digest == p.Digest })
	})
	return c
}

// Survey works out what must be seen: of a first lock its inventory, and of a later one its changes.
func (c Code) Survey(ctx context.Context) (records.CodeSurvey, error) {
	survey := records.CodeSurvey{Since: admission.TreeOf(c.review.Approved)}
	inventory, err := c.Changed().Inventory(ctx)
	if err != nil {
		return survey, err
	}
	survey.Abilities = abilities(inventory)
	for _, p := range c.Present {
		if err := c.addPackage(&survey, p); err != nil {
			return survey, err
		}
	}
	if c.Approved == nil {
		for _, item := range inventory.Items {
			if item.Kind == code.KindInstallScript || item.Kind == code.KindNative {
				survey.Required = append(survey.Required, c.review.ItemPart(item))
			}
		}
		return survey, nil
	}
	diff, err := c.Diff(ctx)
	for _, hunk := range diff.Hunks {
		if hunk.Required() {
			survey.Required = append(survey.Required, c.review.HunkPart(hunk))
		} else {
			survey.Optional = append(survey.Optional, c.review.HunkPart(hunk))
		}
	}
	return survey, err
}

func (c Code) addPackage(survey *records.CodeSurvey, p code.Package) error {
	if p.Load == nil {
		survey.NotInspected++
	}
	if p.Load == nil || !p.Own {
		return nil
	}
	if c.Approved == nil {
		survey.Required = append(survey.Required, c.review.InventoryPart(p.Name, p.Version))
	}
	files, err := p.Load()
	for _, file := range files {
		if language := code.Language(file.Path); language == "javascript" || language == "python" {
			part := c.review.FilePart(p.Name, p.Version, file.Path)
			part.Lines = len(code.RawText(file).Lines)
			survey.Optional = append(survey.Optional, part)
		}
	}
	return err
}

func abilities(inventory code.Inventory) (found []records.Ability) {
	listed := map[records.Ability]bool{}
	for _, item := range inventory.Items {
		ability := records.Ability{Kind: string(item.Kind), Value: item.Value, New: item.New}
		if item.Own && !listed[ability] {
			found, listed[ability] = append(found, ability), true
		}
	}
	return found
}
