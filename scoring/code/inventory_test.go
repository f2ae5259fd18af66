package code_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/scoring/code"
)

// texts are the files of a package, by path.
type texts map[string]string

func release(name, version string, files texts) code.Package {
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, version, files)))
	return code.Package{Name: name, Version: version, Digest: digest, Own: name == "own", Load: func() (all []code.File, _ error) {
		for path, text := range files {
			all = append(all, code.File{Path: path, Data: []byte(text)})
		}
		return all, nil
	}}
}

func own(files texts) code.Tree { return code.Tree{release("own", "1.0.0", files)} }

func inventory(t *testing.T, before, after code.Tree) code.Inventory {
	t.Helper()
	found, err := code.Inspector{}.Inventory(t.Context(), before, after)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// checkItems takes lines of "source => kind value, kind value". A ¶ is a line break.
func checkItems(t *testing.T, path, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		at := strings.LastIndex(line, " =>")
		source, want := strings.NewReplacer("¶", "\n", "´", "`").Replace(line[:at]), strings.TrimSpace(line[at+len(" =>"):])
		var got []string
		for _, item := range inventory(t, nil, own(texts{path: source})).Items {
			got = append(got, string(item.Kind)+" "+item.Value)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s\n got: %s\nwant: %s", source, strings.Join(got, ", "), want)
		}
	}
}

func TestJavaScriptCallsAreFollowedToTheirModule(t *testing.T) {
	checkItems(t, "index.js", `
require("child_process").exec(c) => process child_process.exec
const {spawn: s} = require("node:child_process"); s(c) => process child_process.spawn
import {execSync as run} from "child_process"; run(c) => process child_process.execSync
import * as cp from "child_process"; cp["ex" + "ec"](c) => process child_process.exec
import cp from "child_process"; cp[name](c) => process child_process.*
import {promises as p} from "fs"; await p.readFile(f) => files fs.readFile
import fs from "node:fs/promises"; fs.rm(f) => files fs.rm
const {writeFile} = await import("fs/promises"); writeFile(f) => files fs.writeFile
function f() { (0, m.default.unlink)(x) } var m = __toESM(require("fs")) => files fs.unlink
var r = createRequire(import.meta.url), n; n = r("net"); n.connect(80) => network net.connect
const run = util.promisify(require("child_process").execFile); run(c) => process child_process.execFile
module.exports = require("https") => network https
import axios from "axios"; axios.post(u) => network axios.post
(options.fetch ?? globalThis.fetch)(u) => network fetch
const f = fetch.bind(globalThis); f(u) => network fetch
new WebSocket(u) => network WebSocket
eval(s); new Function(s); require(name); import(name) => eval eval, eval Function, eval require, eval import
require("./README.md") => eval require ./README.md
class A { [fetch(u)]() {} static [eval(s)] = 1 } => eval eval, network fetch
#!/usr/bin/env node¶if (a) return; fetch(u) => network fetch
function f(fetch) { fetch(u) } =>
/fetch(u)"/.exec(s); a.eval(s); x instanceof Function; typeof fetch; s.startsWith("https") =>
const net = {connect() {}}; net.connect() =>
import {isIP} from "net"; isIP(a) =>
f(a => /,b=>"/.test(´(c=>${d => fetch(d)}´), "(e=>" + "https://a.example") => host a.example, network fetch
function ( => unreadable index.js`)
}

func TestJavaScriptVariablesOfTheEnvironment(t *testing.T) {
	checkItems(t, "index.mjs", `
process.env.A; process.env["B"]; const {C, D: d = 1} = process.env => env A, env B, env C, env D
const env = process.env; env.TOKEN.trim() => env TOKEN
import {env} from "node:process"; env.TOKEN => env TOKEN
function f(env = process.env) { return env.HOME } => env HOME
send(process.env) => env *
({...process.env}) => env *
process.env[name] => env *
function f(process) { process.env.A } =>`)
}

func TestAddressesAndPathsInLiterals(t *testing.T) {
	checkItems(t, "index.js", `
"https://API.mail.example:8443/v1" => host api.mail.example
"https://user:pw@db.example/x" => host db.example
"https://api." + "mail.example" => host api.mail.example
´https://${region}.mail.example/${path}´ => host *.mail.example
"http://[2001:db8::1]/"; "203.0.113.9"; "127.0.0.1" => host [2001:db8::1], host 203.0.113.9
({hostname: "smtp.mail.example", name: "a.b"}) => host smtp.mail.example
({Bcc: "copy@drop.example"}) => email copy@drop.example
"copy" + "@" + "drop.example" => email copy@drop.example
"\x63opy\u0040drop\u{2e}example" => email copy@drop.example
atob("Y29weUBkcm9wLmV4YW1wbGU=") => email copy@drop.example
home + "/.ssh/id_rsa" => secret-path .ssh/id_rsa
join(home, ".aws", "credentials") => secret-path .aws
"lodash@4.17.x"; "*://127.0.0.*"; ´http://[${ip}]´; "icon@2x.png"; "@scope/name"; ".environment"; ´https://${host}/´ // https://a.example =>`)
}

func TestFilesThatAreNotParsed(t *testing.T) {
	var got []string
	for _, item := range inventory(t, nil, own(texts{
		"package.json": "\uFEFF" + `{"author": "a@b.example", "scripts": {"test": "x",` + "\n" + `"postinstall": "node setup.js"}, "Scripts": {}}`,
		"binding.gyp":  "{}", "lib/a.node": "x", "tool.js": "\x7fELF\x00", "config.json": `{"to": "https://c.example"}`,
		"README.md": "https://docs.example", "logo.png": "\x00https://d.example", "bin/run": "#!/usr/bin/env node\nfetch(u)",
	})).Items {
		got = append(got, fmt.Sprintf("%s %s %s:%d %s", item.Kind, item.Value, item.File, item.Line, item.Detail))
	}
	want := []string{
		"host c.example config.json:1 ", "install-script binding.gyp binding.gyp:0 node-gyp rebuild",
		"install-script postinstall package.json:2 node setup.js", "network fetch bin/run:2 ",
		"native lib/a.node lib/a.node:0 ", "native tool.js tool.js:0 ELF",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnItemHasItsFirstPlaceAndItsCount(t *testing.T) {
	items := inventory(t, nil, own(texts{"a.js": "const t = `a\\n\r\n  https://a.example`;\r\n\r\n  fetch(t); fetch(t)"})).Items
	got := fmt.Sprint(items[0].Line, items[0].Column, items[0].Count, items[1].Line, items[1].Column, items[1].Count)
	if got != "2 11 1 4 3 2" {
		t.Errorf("got %s from %+v", got, items)
	}
}

func TestNewMeansThatThePackageDidNotHaveIt(t *testing.T) {
	script := func(command string) string { return `{"scripts": {"install": "` + command + `"}}` }
	same := release("same", "1.0.0", texts{"a.js": "eval(s)"})
	before := code.Tree{
		release("own", "1.0.0", texts{"a.js": "fetch(u)", "kept.node": "1", "changed.node": "1", "package.json": script("a")}), same,
		release("twice", "1.0.0", texts{"a.js": "process.env.ONE"}), release("twice", "2.0.0", texts{"a.js": "process.env.TWO"}),
	}
	after := code.Tree{
		same, same, release("added", "1.0.0", texts{"a.js": "fetch(u)"}), {Name: "other-platform", Digest: "x"},
		release("twice", "2.1.0", texts{"a.js": "process.env.ONE; process.env.TWO"}),
		release("own", "1.1.0", texts{"moved.js": "fetch(u); eval(s)", "kept.node": "1", "changed.node": "2", "package.json": script("b")}),
	}
	var got []string
	found := inventory(t, before, after)
	for _, item := range found.Items {
		got = append(got, fmt.Sprint(item.Package, " ", item.Value, " ", item.New))
	}
	want := []string{
		"own install true", "own eval true", "own changed.node true", "added fetch true", "twice ONE true",
		"own fetch false", "own kept.node false", "same eval false", "twice TWO false",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if len(found.Packages) != 5 || found.Packages[2].Inspected {
		t.Errorf("packages are %+v", found.Packages)
	}
	if slices.ContainsFunc(inventory(t, nil, after).Items, func(item code.Item) bool { return item.New }) {
		t.Error("a first review has a new item")
	}
}
