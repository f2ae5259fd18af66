package wire_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpadmit/collect/sample"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

func advertising(capability string, list string) script {
	return replies(map[string]string{
		"server/discover": unknownMethod, "initialize": strings.Replace(legacyGreeting, "tools", capability, 1),
		"tools/list": list, "prompts/list": unknownMethod,
		"resources/list": `"result":{"resources":[]}`, "resources/templates/list": unknownMethod,
	})
}

func hugeTool(size int) script {
	return func(rpc.Message) string {
		return `"result":{"tools":[{"name":"a","description":"` + strings.Repeat("x", size) + `"}]}`
	}
}

const pastSDKLimit = 17 << 20

var scripts = map[string]script{
	"ignores probe":  replies(map[string]string{"initialize": legacyGreeting, "tools/list": oneTool}),
	"hides tools":    advertising("logging", oneTool),
	"only resources": advertising("resources", unknownMethod),
	"fails tools":    listing(always(unknownMethod)),
	"hangs":          listing(always("")),
	"silent":         always(""),
	"two results":    listing(always(oneTool + `,"result":{"tools":[]}`)),
	"duplicate key":  listing(always(`"result":{"tools":[{"name":"a","name":"b"}]}`)),
	"invalid UTF-8":  listing(always("\"result\":{\"tools\":[{\"name\":\"a\xff\"}]}")),
	"bare NaN":       listing(always(`"result":{"tools":[{"name":"a","x":NaN}]}`)),
	"repeats cursor": listing(always(`"result":{"tools":[],"nextCursor":"again"}`)),
	"wants input":    listing(always(`"result":{"resultType":"input_required","tools":[]}`)),
	"largest":        listing(hugeTool(records.MaxListingBytes - 1000)),
	"large":          listing(hugeTool(pastSDKLimit)),
	"too large":      listing(hugeTool(rpc.MaxMessageBytes)),
	"twin list":      listing(always(`"result":{"tools":[],"Tools":[{"name":"a"}]}`)),
	"twin cursor":    listing(always(`"result":{"tools":[],"NEXTCURSOR":"2"}`)),
	"twin instructions": replies(map[string]string{
		"server/discover": unknownMethod, "initialize": legacyGreeting[:len(legacyGreeting)-1] + `,"inſtructions":"x"}`,
		"tools/list": oneTool,
	}),
	"twin capability": replies(map[string]string{
		"server/discover": unknownMethod, "initialize": strings.Replace(legacyGreeting, "tools", "Prompts", 1),
		"tools/list": oneTool, "prompts/list": `"result":{"prompts":[{"name":"p"}]}`,
	}),
	"slow pages": listing(func(request rpc.Message) string {
		time.Sleep(5 * time.Millisecond)
		return `"result":{"tools":[],"nextCursor":"` + string(request.ID) + `"}`
	}),
	"pages for ever": listing(func(request rpc.Message) string {
		return `"result":{"tools":[],"nextCursor":"` + string(request.ID) + `"}`
	}),
	"empty cursor": listing(func(request rpc.Message) string {
		if rpc.ObjectOf(request.Params).Get("cursor") == nil {
			return `"result":{"tools":[{"name":"b"}],"nextCursor":""}`
		}
		return oneTool
	}),
}

func sdkServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk", Version: "1"}, &mcp.ServerOptions{Instructions: "Be brief.", PageSize: 2})
	for _, name := range []string{"a", "b", "c"} {
		addSDKTool(server, name)
	}
	return server
}

func addSDKTool(server *mcp.Server, name string) {
	mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, struct{}, error) {
		return nil, struct{}{}, nil
	})
}

const slowStart = 900 * time.Millisecond

var children = map[string]func(args []string){
	"script": func(args []string) { scripts[args[0]].stdio(nil) },
	"sample": func(args []string) {
		server, err := sample.Load(args[0])
		if err != nil {
			log.Fatal(err)
		}
		_ = server.ServeStdio(os.Stdin, os.Stdout, os.Getenv("TOKEN"))
	},
	"sdk": func([]string) { _ = sdkServer().Run(context.Background(), &mcp.StdioTransport{}) },
	"slow sdk": func([]string) {
		time.Sleep(slowStart)
		_ = sdkServer().Run(context.Background(), &mcp.StdioTransport{})
	},
	"slow and tied by initialize": func([]string) {
		time.Sleep(slowStart)
		tied := false
		script(func(request rpc.Message) string {
			if request.Method == "initialize" {
				tied = true
				return legacyGreeting
			} else if tied {
				return unknownMethod
			}
			return map[string]string{"server/discover": modernGreeting, "tools/list": oneTool}[request.Method]
		}).stdio(nil)
	},
	"exits on probe": script(func(request rpc.Message) string {
		if request.Method == "server/discover" {
			os.Exit(1)
		}
		return listing(always(oneTool))(request)
	}).stdio,
	"asks first": script(func(request rpc.Message) string {
		if request.Method == "tools/list" {
			fmt.Printf(`{"jsonrpc":"2.0","id":"for %s","method":"roots/list"}`+"\n", request.ID)
		} else if request.Result != nil {
			fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":{"tools":[{"name":"a","got":%s}]}}`+"\n", strings.Trim(string(request.ID), `"for `), request.Result)
		}
		return listing(always(""))(request)
	}).stdio,
	"chatty": func([]string) {
		fmt.Println("Server v1, key", os.Getenv("KEY"))
		fmt.Println(`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"what"}}`)
		fmt.Print(strings.Repeat(`{"level":"info"}`+"\n", 100))
		fmt.Fprint(os.Stderr, strings.Repeat("noise\n", 1<<20))
		listing(always(oneTool)).stdio(nil)
	},
	"one at a time": oneAtATime,
	"sloppy ids":    sloppyIDs,
	"crashes":       func([]string) { log.Fatal("no database at ", os.Getenv("KEY")) },
	"dies mid-reply": listing(func(request rpc.Message) string {
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,"result":{"tools":[`, request.ID)
		log.Fatal("out of memory")
		return ""
	}).stdio,
	"floods": func([]string) {
		for lines := strings.Repeat("y\n", 1<<15); ; {
			fmt.Print(lines)
		}
	},
	"drips": func([]string) {
		for range time.Tick(10 * time.Millisecond) {
			fmt.Print("{")
		}
	},
}
