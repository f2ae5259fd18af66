package gate

import (
	"slices"
	"strconv"
	"strings"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// pageBytes is well under the longest line that common clients read.
const pageBytes = 4 << 20

func (g *gate) initialize(now state, r request) rpc.Message {
	g.client.mu.Lock()
	g.client.capabilities = r.params.Object("capabilities")
	g.client.mu.Unlock()
	version := r.params.Text("protocolVersion")
	if version == rpc.Modern || !slices.Contains(rpc.Revisions(), version) {
		version = rpc.NewestLegacy
	}
	return r.Reply(now.greeting().With("protocolVersion", rpc.Quote(version)).With("serverInfo", now.serverInfo()))
}

// reply completes a result that the gate made itself. No client may cache it past a revocation.
func (a *approval) reply(r request, result rpc.Object) rpc.Message {
	if r.modern {
		result = uncached(result).With("resultType", rpc.Quote("complete"))
		result = result.WithMeta(rpc.Object{}.With(rpc.MetaServerInfo, a.serverInfo()))
	}
	return r.Reply(result)
}

func uncached(result rpc.Object) rpc.Object {
	return result.With("ttlMs", []byte("0")).With("cacheScope", rpc.Quote(string(records.CachePrivate)))
}

// page serves a list from the record. A cursor is good for that record alone.
func (a *approval) page(r request) rpc.Message {
	lists := records.Lists()
	list := lists[slices.IndexFunc(lists, func(list records.List) bool { return string(list.Method) == r.Method })]
	definitions, prefix := a.served.Of(list.Kind), a.digest.Short()+":"
	next := 0
	if cursor := r.params.Text("cursor"); cursor != "" {
		number, ours := strings.CutPrefix(cursor, prefix)
		var err error
		if next, err = strconv.Atoi(number); !ours || err != nil || next < 0 || next > len(definitions) {
			return r.Fail(rpc.CodeInvalidParams, "mcpadmit gate: unknown cursor; list again from the start")
		}
	}
	var bodies [][]byte
	for size := 0; next < len(definitions) && size < pageBytes; next++ {
		bodies = append(bodies, a.context.PropertyOrder.Apply(definitions[next]))
		size += len(definitions[next].Body)
	}
	result := rpc.Object{}.With(list.Field, rpc.Array(bodies))
	if next < len(definitions) {
		result = result.With("nextCursor", rpc.Quote(prefix+strconv.Itoa(next)))
	}
	return a.reply(r, result)
}

// resources is a live page of resources, with the ui:// ones taken from the record.
func (a *approval) resources(r request, live rpc.Object) rpc.Message {
	var items [][]byte
	for _, approved := range a.served.Of(records.KindResource) {
		if approved.Pinned() && r.params.Get("cursor") == nil {
			items = append(items, approved.JSON())
		}
	}
	for _, item := range rpc.Elements(live.Get("resources")) {
		resource := rpc.ObjectOf(item)
		ref := records.Ref{Kind: records.KindResource, Name: resource.Text("uri")}
		if unambiguous(resource, "uri") == nil && ref.Name != "" && !ref.Pinned() && a.covers(ref) {
			items = append(items, item)
		}
	}
	return a.reply(r, rpc.Object{}.With("resources", rpc.Array(items)).With("nextCursor", live.Get("nextCursor")))
}
