package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// List reads every page of every list. The caller sets CapturedAt. A legacy server gives its
// instructions once, so a later List of the same session repeats them. If a list other than the
// tools fails, the snapshot names it in FailedLists.
func (s *Session) List(ctx context.Context) (records.Snapshot, error) { return s.ListExcept(ctx, nil) }

// ListExcept is List for a caller that knows some lists to fail. They are not asked for.
func (s *Session) ListExcept(ctx context.Context, failing []records.Method) (records.Snapshot, error) {
	limit := records.ListingTimeouts*s.replyTimeout() + maxSettleRounds*s.opts.Settle
	ctx, cancel := context.WithTimeoutCause(ctx, limit, &timeoutError{"the listing did not end", limit, s.link})
	defer cancel()
	l := lister{Session: s, failed: map[records.Method]string{}}
	for _, method := range failing {
		l.failed[method] = "it failed earlier"
	}
	first := !s.listed.Load()
	s.progress("listing")
	snapshot, err := l.snapshot(ctx)
	if err == nil && first && (s.announcesChanges() || s.changes.Load() > 0) {
		snapshot, err = l.settle(ctx, snapshot)
	}
	if err == nil {
		err = s.link.describe(&snapshot)
	}
	if err != nil {
		return records.Snapshot{}, s.scrub(err)
	}
	return snapshot, nil
}

// lister takes one snapshot, for which it may read the lists several times.
type lister struct {
	*Session
	// failed holds the reason for each list that failed. Such a list is not asked for again.
	failed map[records.Method]string
	// size and warnings belong to the latest reading.
	size     int
	warnings []string
}

const maxSettleRounds = 5

// settle lists again until two listings agree, because some servers add tools just after they
// start. It does not rely on their notices, which not every transport delivers.
func (l *lister) settle(ctx context.Context, snapshot records.Snapshot) (records.Snapshot, error) {
	wait, approved := l.opts.Settle, l.opts.Approved
	if wait == 0 && isPartOf(snapshot, approved) {
		wait = records.DefaultSettle
	}
	needed := false
	for round := 0; wait > 0 && round < maxSettleRounds; round++ {
		l.progress("waiting %s for late changes", wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return snapshot, context.Cause(ctx)
		}
		later, err := l.snapshot(ctx)
		if err != nil {
			return later, err
		}
		aligned, _ := later.Listing.WithRequiredOrderOf(snapshot.Listing)
		changed := aligned.PinSHA256() != snapshot.Listing.PinSHA256()
		snapshot, needed = later, needed || changed
		stillStarting := isPartOf(snapshot, approved) && approved.Settle > 0
		if !changed && !stillStarting {
			break
		}
	}
	if needed {
		snapshot.Settle = records.Duration(wait)
		snapshot.Warnings = append(snapshot.Warnings,
			"the lists changed just after the start; this is the last listing")
	}
	return snapshot, nil
}

// isPartOf reports whether a snapshot has only approved text, and not all of it.
func isPartOf(snapshot records.Snapshot, approved *records.AdmittedContext) bool {
	if approved == nil {
		return false
	}
	aligned, _ := approved.Align(snapshot)
	live := aligned.Pinned()
	return len(live) < len(approved.Definitions.Pinned()) &&
		!slices.ContainsFunc(live, func(d records.Definition) bool {
			was, _ := approved.Definitions.Find(d.Ref)
			return was.SHA256 != d.SHA256
		})
}

func (l *lister) snapshot(ctx context.Context) (records.Snapshot, error) {
	before := l.changes.Load()
	replies, err := l.readLists(ctx)
	if err == nil && l.changes.Load() != before {
		// Pages from either side of a change may not belong together.
		replies, err = l.readLists(ctx)
	}
	if err != nil {
		return records.Snapshot{}, err
	}
	pinned, err := records.NewLiveSnapshot(replies)
	if err != nil {
		return records.Snapshot{}, err
	}
	given := credentials{l.link.accessToken(): accessTokenShown}
	maps.Copy(given, l.credentials)
	if err := given.refuseEcho(pinned); err != nil {
		return records.Snapshot{}, err
	}
	snapshot := l.facts
	snapshot.Listing, snapshot.Replies, snapshot.CacheScope = pinned.Listing, pinned.Replies, pinned.CacheScope
	snapshot.PropertyOrder = records.PropertyOrderOf(replies)
	snapshot.Warnings = slices.Concat(snapshot.Warnings, pinned.Warnings, l.warnings)
	for _, method := range slices.Sorted(maps.Keys(l.failed)) {
		snapshot.FailedLists = append(snapshot.FailedLists, method)
		snapshot.Warnings = append(snapshot.Warnings, fmt.Sprintf("%s could not be read: %s", method, l.failed[method]))
	}
	return snapshot, nil
}

// readLists asks for one list at a time, because some servers hang when two requests overlap.
func (l *lister) readLists(ctx context.Context) ([]records.Reply, error) {
	greeting := l.greeting
	if l.listed.Swap(true) && l.Modern() {
		got := l.ask(ctx, records.MethodDiscover, nil)
		if err := l.failure(records.MethodDiscover, got); err != nil {
			return nil, err
		}
		greeting.Result = got.Result
	}
	l.size, l.warnings = 0, nil
	capabilities := rpc.ObjectOf(greeting.Result).Object("capabilities")
	replies := []records.Reply{greeting}
	var toolsAbsent error
	for _, list := range records.Lists() {
		advertised, isTools := advertises(capabilities, list), list.Kind == records.KindTool
		// A server could hide its tools from review by not advertising them.
		if _, failed := l.failed[list.Method]; failed || !advertised && !isTools {
			continue
		}
		pages, err := l.readPages(ctx, list)
		refusal, refused := errors.AsType[*refusalError](err)
		refused = refused && len(pages) == 0
		switch {
		case err == nil:
			replies = append(replies, pages...)
		case refused && !advertised, refused && refusal.unknownMethod() && list.Kind == records.KindTemplate:
		case refused && refusal.unknownMethod():
			l.warnings = append(l.warnings, fmt.Sprintf("the server offers %s but has no %s", list.Field, list.Method))
			if isTools {
				toolsAbsent = err
			}
		case isTools, ctx.Err() != nil, errors.Is(err, rpc.ErrTooLarge), errors.As(err, new(*records.PinError)):
			return nil, err
		default:
			l.failed[list.Method] = excerpt(l.link.redact(err.Error()))
		}
	}
	if len(replies) == 1 && toolsAbsent != nil {
		return nil, toolsAbsent
	}
	return replies, nil
}

// advertises ignores case, because some clients do and would then read a list that nobody reviewed.
func advertises(capabilities rpc.Object, list records.List) bool {
	name, _, _ := strings.Cut(string(list.Method), "/")
	return slices.ContainsFunc(capabilities, func(m rpc.Member) bool {
		return strings.EqualFold(m.Name, name) && string(m.Value) != "null"
	})
}

func (s *Session) ask(ctx context.Context, method records.Method, params rpc.Object) answer {
	ctx, cancel := s.replyDeadline(ctx, string(method))
	defer cancel()
	return s.exchange(ctx, s.newRequest(string(method), s.stamp(params, s.Modern())), nil)
}

// readPages also gives the pages that came before an error.
func (l *lister) readPages(ctx context.Context, list records.List) (pages []records.Reply, err error) {
	const next = "ask the server's operator to correct it"
	var cursor []byte
	for seen := map[string]bool{}; len(pages) < records.MaxPages; {
		got := l.ask(ctx, list.Method, rpc.Object{}.With("cursor", cursor))
		if isBlankCursor(cursor) && got.err == nil && !got.transient() && addsNothing(got, pages, list) {
			return pages, nil
		}
		if err := l.failure(list.Method, got); err != nil {
			return pages, err
		}
		if list.Kind != records.KindTool && string(got.Result) == "null" {
			return pages, fmt.Errorf("the reply to %s is null; %s", list.Method, next)
		}
		l.size += len(got.Result)
		if l.size > records.MaxListingBytes {
			return pages, rpc.ErrTooLarge
		}
		pages = append(pages, records.Reply{Method: list.Method, Result: got.Result})
		result := rpc.ObjectOf(got.Result)
		cursor = result.Get("nextCursor")
		switch {
		case result.Get("resultType") != nil && result.Text("resultType") != "complete":
			return pages, fmt.Errorf("the reply to %s has a resultType other than complete; %s", list.Method, next)
		case cursor == nil:
			return pages, nil
		case seen[string(cursor)] && !isBlankCursor(cursor):
			return pages, fmt.Errorf("%s repeated a cursor, so its pages never end; %s", list.Method, next)
		}
		seen[string(cursor)] = true
		l.progress("%s, page %d", list.Method, len(pages)+1)
	}
	return pages, fmt.Errorf("%s is past the limit of 1,000 pages; ask the server's operator for larger pages",
		list.Method)
}

// isBlankCursor reports whether a cursor may be a zero value that its server means as the end.
// The protocol makes "" a real cursor, so it is tried, and ends the list only if it adds nothing.
func isBlankCursor(cursor []byte) bool {
	return slices.Contains([]string{`""`, "0", "false"}, string(cursor))
}

func addsNothing(got answer, pages []records.Reply, list records.List) bool {
	itemsOf := func(result []byte) [][]byte { return rpc.Elements(rpc.ObjectOf(result).Get(list.Field)) }
	known := map[string]bool{}
	for _, page := range pages {
		for _, item := range itemsOf(page.Result) {
			known[string(item)] = true
		}
	}
	next := rpc.ObjectOf(got.Result).Get("nextCursor")
	items := itemsOf(got.Result)
	if len(items) == 0 {
		return next == nil || isBlankCursor(next)
	}
	return !slices.ContainsFunc(items, func(item []byte) bool { return !known[string(item)] })
}

func (s *Session) replyTimeout() time.Duration { return cmp.Or(s.opts.Timeout, records.ReplyTimeout) }
