package main

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"mcpadmit/collect/process"
	"mcpadmit/collect/sample"
	"mcpadmit/collect/sample/need"
	"mcpadmit/review/signature"
)

// The scripts in testdata/script run these programs, each as a process of its own:
//
//	mcpadmit ...        the command
//	sample-server SPEC  an MCP server on stdio that follows the sample.Spec in a file; $TOKEN picks its tools
//	reaching-server     an MCP server that writes files and fetches addresses
//
// Beside testscript's own commands they have:
//
//	needs sandbox|PROGRAM       skip the script on a machine without it, or fail under CI=true
//	exits CODE PROGRAM ARG...   run a program and require its exit code
//	eventually TEXT PROGRAM ... run a program until its output holds the text
//	serve VAR SPEC              serve a spec on loopback until the script ends, and put its URL in $VAR
//	publish-wheels DIR...       the same as publish for a Python index; each wheel is also saved as a file
//	publish DIR...              put packages in an npm registry on loopback, which becomes the script's
//	json FILE POINTER VALUE     require a value: JSON, or a bare string. FILE can be stdout
//	jsonlen FILE POINTER N      require the size of an array or object
//	jsonenv FILE POINTER VAR    put a value in $VAR
//	jsonset FILE POINTER VALUE  change a file; * in the pointer is every element, and - appends
//	unquote-go FILE             turn \x1b, \u202e and the like in a file into the characters
//	keygen FILE                 make an SSH key, and FILE.pub
//	tame                        require that the last stdout and stderr hold no hidden character
//	absent TEXT FILE...         require that no file, binary or not, holds the text; FILE can be a glob
//
// With *, json passes if any element matches. All but needs, exits, serve, jsonenv and jsonset take "!".
func TestMain(m *testing.M) {
	withoutSettling := func() {
		defaultSettle = 0
		main()
	}
	testscript.Main(m, map[string]func(){
		"mcpadmit": withoutSettling, "sample-server": sampleServer, "reaching-server": reachingServer,
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", Setup: setUpScript, RequireUniqueNames: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "eventually": eventually, "serve": serve, "json": jsonIs, "jsonlen": jsonLen, "jsonenv": jsonEnv, "jsonset": jsonSet,
			"unquote-go": unquoteGo, "tame": tame, "absent": absent, "keygen": keygen, "needs": needs,
			"publish":        publish,
			"publish-wheels": publishWheels,
			"gate-calls":     gateCalls,
		},
	})
}

func setUpScript(env *testscript.Env) error {
	env.Values[scriptTest{}] = env.T()
	services := httptest.NewServer(fileService(env.WorkDir))
	env.Defer(services.Close)
	env.Setenv("SERVICES", services.URL)
	for _, variable := range serviceVariables {
		env.Setenv(variable, services.URL)
	}
	env.Setenv("HOME", env.WorkDir+"/home")
	env.Setenv("MCPADMIT_DB", env.WorkDir+"/db/mcpadmit.db")
	env.Setenv("MCPADMIT_AS", "security@example.com")
	return nil
}

func sampleServer() {
	server, err := sample.Load(os.Args[1])
	if err == nil {
		err = server.ServeStdio(os.Stdin, os.Stdout, os.Getenv("TOKEN"))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// scriptTest is the key of a script's own test among its values.
type scriptTest struct{}

func needs(ts *testscript.TestScript, _ bool, args []string) {
	t := ts.Value(scriptTest{}).(testing.TB)
	if args[0] == "sandbox" {
		need.Met(t, process.SandboxAvailable())
	} else {
		need.Program(t, args[0])
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ended := errors.AsType[*exec.ExitError](err); ended {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}

func eventually(ts *testscript.TestScript, _ bool, args []string) {
	for range 300 {
		if ts.Exec(args[1], args[2:]...) == nil && strings.Contains(ts.ReadFile("stdout"), args[0]) {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	ts.Fatalf("the output never held %s", args[0])
}

func keygen(ts *testscript.TestScript, _ bool, args []string) {
	_, _, err := signature.EnsureKey(ts.MkAbs(args[0]))
	ts.Check(err)
}

func serve(ts *testscript.TestScript, _ bool, args []string) {
	server, err := sample.Load(ts.MkAbs(args[1]))
	ts.Check(err)
	listener := httptest.NewServer(server)
	ts.Defer(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	ts.Setenv(args[0], listener.URL+"/mcp")
}
