package wire

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// List reads every page of every list. The caller sets CapturedAt. A legacy server gives its
// instructions once, so a later List of the same session repeats them.
func (s *Session) List(ctx context.Context) (records.Snapshot, error) {
	limit := records.ListingTimeouts * cmp.Or(s.opts.Timeout, records.ReplyTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, &timeoutError{"the listing did not end", limit, s.link})
	defer cancel()
	snapshot, err := s.list(ctx)
	if err != nil {
		return records.Snapshot{}, s.scrub(err)
	}
	return snapshot, nil
}

func (s *Session) list(ctx context.Context) (records.Snapshot, error) {
	s.progress("listing")
	before := s.changes.Load()
	replies, err := s.readLists(ctx)
	if err == nil && s.changes.Load() != before {
		// Pages from either side of a change may not belong together.
		replies, err = s.readLists(ctx)
	}
	if err != nil {
		return records.Snapshot{}, err
	}
	pinned, err := records.NewSnapshot(replies)
	if err != nil {
		return records.Snapshot{}, err
	}
	given := credentials{s.link.accessToken(): accessTokenShown}
	maps.Copy(given, s.credentials)
	if err := given.refuseEcho(pinned); err != nil {
		return records.Snapshot{}, err
	}
	snapshot := s.facts
	snapshot.Listing, snapshot.Replies, snapshot.CacheScope, snapshot.Warnings = pinned.Listing, pinned.Replies, pinned.CacheScope, pinned.Warnings
	err = s.link.describe(&snapshot)
	return snapshot, err
}

func (s *Session) readLists(ctx context.Context) ([]records.Reply, error) {
	greeting := s.greeting
	if s.listed.Swap(true) && s.Modern() {
		got := s.ask(ctx, records.MethodDiscover, nil)
		if err := s.failure(records.MethodDiscover, got); err != nil {
			return nil, err
		}
		greeting.Result = got.Result
	}
	capabilities := rpc.ObjectOf(greeting.Result).Object("capabilities")
	lists := records.Lists()
	pages := make([][]records.Reply, len(lists))
	var size atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for i, list := range lists {
		capability := list.Field
		if list.Kind == records.KindTemplate {
			capability = "resources"
		}
		// A server could hide its tools from review by not advertising them.
		if advertised := advertises(capabilities, capability); advertised || list.Kind == records.KindTool {
			group.Go(func() (err error) {
				pages[i], err = s.readPages(ctx, list, advertised, &size)
				return err
			})
		}
	}
	err := group.Wait()
	return append([]records.Reply{greeting}, slices.Concat(pages...)...), err
}

// advertises ignores case, because some clients do and would then read a list that nobody reviewed.
func advertises(capabilities rpc.Object, name string) bool {
	return slices.ContainsFunc(capabilities, func(m rpc.Member) bool {
		return strings.EqualFold(m.Name, name) && string(m.Value) != "null"
	})
}

func (s *Session) ask(ctx context.Context, method records.Method, params rpc.Object) answer {
	ctx, cancel := s.replyDeadline(ctx, string(method))
	defer cancel()
	return s.exchange(ctx, s.newRequest(string(method), s.stamp(params, s.Modern())), nil)
}

func (s *Session) readPages(ctx context.Context, list records.List, advertised bool, size *atomic.Int64) (pages []records.Reply, err error) {
	var cursor []byte
	for seen := map[string]bool{}; len(pages) < records.MaxPages; {
		got := s.ask(ctx, list.Method, rpc.Object{}.With("cursor", cursor))
		absent := got.Code() == rpc.CodeUnknownMethod && list.Kind == records.KindTemplate || got.Error != nil && !advertised
		if absent && cursor == nil && got.err == nil {
			return nil, nil
		}
		if err := s.failure(list.Method, got); err != nil {
			return nil, err
		}
		if size.Add(int64(len(got.Result))) > records.MaxListingBytes {
			return nil, rpc.ErrTooLarge
		}
		pages = append(pages, records.Reply{Method: list.Method, Result: got.Result})
		result := rpc.ObjectOf(got.Result)
		cursor = result.Get("nextCursor")
		switch {
		case result.Get("resultType") != nil && result.Text("resultType") != "complete":
			return nil, fmt.Errorf("the reply to %s has a resultType other than complete; ask the server's operator to correct it", list.Method)
		case cursor == nil:
			return pages, nil
		case seen[string(cursor)]:
			return nil, fmt.Errorf("%s repeated a cursor, so its pages never end; ask the server's operator to correct the paging", list.Method)
		}
		seen[string(cursor)] = true
		s.progress("%s, page %d", list.Method, len(pages)+1)
	}
	return nil, fmt.Errorf("%s is past the limit of 1,000 pages; ask the server's operator for larger pages", list.Method)
}
