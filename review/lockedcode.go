package review

import (
	"context"
	"slices"
	"time"

	"mcpadmit/collect/source"
	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/inspect"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/monitor"
	"mcpadmit/review/internal/survey"
	"mcpadmit/scoring/code"
)

type (
	// CodeReview is the state of the review of locked code.
	CodeReview = admission.CodeReview
	// Notice is a check's news of a server's packages.
	Notice = monitor.Notice
)

// The blockers and the input that come with locks.
const (
	BlockerCodeUnread  = admission.BlockerCodeUnread
	BlockerNotLocked   = admission.BlockerNotLocked
	InputCodeUnreadGap = admission.InputCodeUnreadGap
)

func notLocked(c *Case) error {
	if _, err := c.Server.Launch.Installation(); err != nil {
		return err
	}
	return records.Invalidf("%s is not locked, so its code is not known; run `mcpadmit lock %[1]s`", c.Server.Name)
}

// lockChoice picks the tree to read of a locked case.
type lockChoice func(context.Context, source.Client, *Case) (records.Lock, error)

func underReview(_ context.Context, _ source.Client, c *Case) (records.Lock, error) {
	return c.Code.Lock, nil
}

// underReviewOrMoved is the tree that clients run, if that sent the server back and no other is under review.
func underReviewOrMoved(ctx context.Context, packages source.Client, c *Case) (records.Lock, error) {
	isMove := func(change records.Change) bool { return change.Kind == records.DependenciesMoved }
	if admission.TreeOf(c.Code.Approved) == c.Code.Lock.TreeSHA256 && slices.ContainsFunc(c.OutsideText(), isMove) {
		return packages.Resolve(ctx, c.Server.Launch, time.Time{})
	}
	return c.Code.Lock, nil
}

func (w *Workbench) lockedCode(
	ctx context.Context, name string, choose lockChoice, progress func(string),
) (survey.Code, error) {
	c, err := w.Case(name)
	if err != nil {
		return survey.Code{}, err
	}
	if c.Code == nil {
		return survey.Code{}, notLocked(c)
	}
	packages, err := w.live().Packages(progress)
	if err != nil {
		return survey.Code{}, err
	}
	lock, err := choose(ctx, packages, c)
	if err != nil {
		return survey.Code{}, err
	}
	return survey.Open(ctx, packages, c.Server.Launch, lock, c.Record)
}

// Inventory lists what a server's locked code does, with what is new since the approved code first.
// Progress may be nil.
func (w *Workbench) Inventory(ctx context.Context, name string, progress func(string)) (code.Inventory, error) {
	locked, err := w.lockedCode(ctx, name, underReview, progress)
	if err != nil {
		return code.Inventory{}, err
	}
	return locked.Inventory(ctx)
}

// CodeDiff is how a server's locked code differs from the approved code, or else how the dependencies
// that sent it back do. Progress may be nil.
func (w *Workbench) CodeDiff(ctx context.Context, name string, progress func(string)) (code.Diff, error) {
	locked, err := w.lockedCode(ctx, name, underReviewOrMoved, progress)
	if err != nil {
		return code.Diff{}, err
	}
	if locked.Approved == nil {
		return code.Diff{}, records.Invalidf("%s has no approved, locked code to compare with; "+
			"`mcpadmit code %[1]s` lists what its code does", name)
	}
	return locked.Diff(ctx)
}

// CodeTrees gives the files of the approved code, which is nil in a first review, and of the code under review.
func (w *Workbench) CodeTrees(ctx context.Context, name string) (approved, present code.Tree, err error) {
	locked, err := w.lockedCode(ctx, name, underReview, nil)
	return locked.Approved, locked.Present, err
}

// ShowCode is a file as a reviewer reads it: re-printed if it is minified.
func (w *Workbench) ShowCode(ctx context.Context, file code.File) (code.Text, error) {
	inspector, end := inspect.Open(nil)
	defer end()
	return inspector.Show(ctx, file)
}

// MarkCode records that parts of the code were displayed in full. The marks serve every server with those bytes.
func (w *Workbench) MarkCode(name string, parts ...records.CodePart) (*Case, error) {
	return w.ledger.Act(name, "read-code", func(a *ledger.Action) error {
		a.MarkCode(parts, false)
		return nil
	})
}

// NoteCode leaves a note on a line of a locked release. A note without text removes the one that is there.
func (w *Workbench) NoteCode(name string, note records.CodeNote) (*Case, error) {
	return w.ledger.Act(name, "note-code", func(a *ledger.Action) error {
		if a.Before.Code == nil {
			return notLocked(a.Before)
		}
		return a.NoteCode(a.Before.Code.Lock, note)
	})
}
