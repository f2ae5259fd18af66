package sample

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

func (spec Spec) revisions() []string {
	if len(spec.Revisions) == 0 {
		return rpc.Revisions()
	}
	return spec.Revisions
}

func (spec Spec) speaks(revision string) bool { return slices.Contains(spec.revisions(), revision) }

func (spec Spec) serverInfo() []byte {
	return []byte(cmp.Or(spec.ServerInfo, `{"name":"sample","version":"1.0.0"}`))
}

func (spec Spec) items(kind records.Kind, token string) []records.RawJSON {
	if tools, known := spec.ToolsByToken[token]; known && kind == records.KindTool {
		return tools
	}
	return map[records.Kind][]records.RawJSON{
		records.KindTool: spec.Tools, records.KindPrompt: spec.Prompts,
		records.KindResource: spec.Resources, records.KindTemplate: spec.Templates,
	}[kind]
}

// answer replies to one request other than subscriptions/listen.
func (s *Server) answer(spec Spec, token string, request rpc.Message) rpc.Message {
	version := rpc.ObjectOf(request.Params).Object("_meta").Text(rpc.MetaVersion)
	modern := version != "" && spec.speaks(rpc.Modern)
	if modern && version != rpc.Modern {
		return request.FailVersion(version, spec.revisions())
	}
	reply := s.dispatch(spec, token, request, modern)
	if !modern || reply.Error != nil {
		return reply
	}
	result := rpc.ObjectOf(reply.Result).With("resultType", rpc.Quote("complete"))
	if request.Method != rpc.MethodCallTool && request.Method != rpc.MethodGetPrompt {
		result = result.With("ttlMs", []byte("0")).With("cacheScope", rpc.Quote(string(cmp.Or(spec.CacheScope, records.CachePrivate))))
	}
	return request.Reply(result.WithMeta(rpc.Object{}.With(rpc.MetaServerInfo, spec.serverInfo())))
}

func (s *Server) dispatch(spec Spec, token string, request rpc.Message, modern bool) rpc.Message {
	params := rpc.ObjectOf(request.Params)
	for _, list := range records.Lists() {
		if request.Method == string(list.Method) {
			return spec.page(request, list.Field, spec.items(list.Kind, token))
		}
	}
	echo := rpc.ObjectOf([]byte(`{"type":"text"}`)).With("text", rpc.Quote(params.Text("name")+" "+string(params.Object("arguments").JSON())))
	switch request.Method {
	case string(records.MethodDiscover):
		if modern {
			return request.Reply(spec.greeting().With("supportedVersions", rpc.VersionList(spec.revisions())))
		}
	case string(records.MethodInitialize):
		return spec.initialize(request, params.Text("protocolVersion"))
	case rpc.MethodPing:
		return request.Reply(nil)
	case rpc.MethodCallTool:
		s.calls.Add(1)
		named := func(tool records.RawJSON) bool { return rpc.ObjectOf([]byte(tool)).Text("name") == params.Text("name") }
		if !slices.ContainsFunc(spec.items(records.KindTool, token), named) {
			return request.Fail(rpc.CodeInvalidParams, "unknown tool")
		}
		return replyWithOne(request, "content", echo)
	case rpc.MethodGetPrompt:
		return replyWithOne(request, "messages", rpc.Object{}.With("role", rpc.Quote("user")).With("content", echo.JSON()))
	case rpc.MethodReadResource:
		return replyWithOne(request, "contents", rpc.Object{}.With("uri", params.Get("uri")).With("text", params.Get("uri")))
	}
	return request.Fail(rpc.CodeUnknownMethod, "method not found")
}

func replyWithOne(request rpc.Message, field string, item rpc.Object) rpc.Message {
	return request.Reply(rpc.Object{}.With(field, rpc.Array([][]byte{item.JSON()})))
}

func (spec Spec) greeting() rpc.Object {
	announced := []byte(`{"listChanged":true}`)
	capabilities := rpc.Object{}.With("tools", announced)
	if len(spec.Prompts) > 0 {
		capabilities = capabilities.With("prompts", announced)
	}
	if len(spec.Resources)+len(spec.Templates) > 0 {
		capabilities = capabilities.With("resources", announced)
	}
	greeting := rpc.Object{}.With("capabilities", capabilities.JSON())
	if spec.Instructions != "" {
		greeting = greeting.With("instructions", rpc.Quote(spec.Instructions))
	}
	return greeting
}

func (spec Spec) initialize(request rpc.Message, offered string) rpc.Message {
	legacy := slices.DeleteFunc(slices.Clone(spec.revisions()), func(revision string) bool { return revision == rpc.Modern })
	if len(legacy) == 0 {
		return request.FailVersion(offered, spec.revisions())
	}
	if !slices.Contains(legacy, offered) {
		offered = legacy[0]
	}
	return request.Reply(spec.greeting().With("protocolVersion", rpc.Quote(offered)).With("serverInfo", spec.serverInfo()))
}

func (spec Spec) page(request rpc.Message, field string, items []records.RawJSON) rpc.Message {
	start, err := strconv.Atoi(cmp.Or(rpc.ObjectOf(request.Params).Text("cursor"), "0"))
	if err != nil || start < 0 || start > len(items) {
		return request.Fail(rpc.CodeInvalidParams, "unknown cursor")
	}
	end := start + spec.PageSize
	if spec.PageSize <= 0 || end >= len(items) {
		return request.Reply(rpc.Object{}.With(field, rpc.Array(items[start:])))
	}
	return request.Reply(rpc.Object{}.With(field, rpc.Array(items[start:end])).With("nextCursor", rpc.Quote(strconv.Itoa(end))))
}

// announce sends list-changed notices until ctx ends: those that a subscriptions/listen request
// asks for, or all of them for the zero Message.
func (s *Server) announce(ctx context.Context, replaced <-chan struct{}, listen rpc.Message, send func(rpc.Message)) {
	filter := rpc.ObjectOf(listen.Params).Object("notifications")
	if listen.ID != nil {
		send(rpc.Message{Method: rpc.MethodAcknowledged, Params: rpc.Object{}.With("notifications", filter.JSON()).JSON()}.Within(listen.ID))
	}
	s.watch(ctx, replaced, func() {
		for _, topic := range rpc.Topics() {
			if listen.ID == nil || string(filter.Get(topic.Filter())) == "true" {
				send(rpc.Message{Method: topic.Notice()}.Within(listen.ID))
			}
		}
	})
}
