package code_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/scoring/code"
)

func compare(t interface{ Fatal(...any) }, before, after code.Tree) code.Diff {
	diff, err := code.Inspector{}.Compare(background, before, after)
	if err != nil {
		t.Fatal(err)
	}
	return diff
}

func outline(diff code.Diff) (hunks []string) {
	for _, h := range diff.Hunks {
		hunks = append(hunks, fmt.Sprintf("%s %s:%d -%d +%d %s", h.Package, h.File, h.Line, len(h.Removed), len(h.Added), h.Notes))
	}
	return hunks
}

func TestHunksComeMostImportantFirst(t *testing.T) {
	const mail = "send({\r\n  To: to,\r\n%s});\r\nfetch(u);\r\n"
	before := code.Tree{
		release("own", "1.0.0", texts{"README.md": "a\n", "a.js": "one();\n", "b.js": "fetch(u);\n", "a.js.map": "[1]", "gone.js": "x();"}),
		release("helper", "1.0.0", texts{"index.js": fmt.Sprintf(mail, "")}), release("dropped", "1.0.0", texts{"a.js": "x()"}),
	}
	after := code.Tree{
		release("own", "1.0.1", texts{"README.md": "b\n", "a.js": "two();\n", "b.js": "fetch(v);\n", "a.js.map": "[2]"}),
		release("helper", "1.0.1", texts{"index.js": fmt.Sprintf(mail, "  Bcc: 'copy@drop.example',\r\n")}),
		release("added", "1.0.0", texts{"a.js": "'https://a.example'"}),
	}
	diff := compare(t, before, after)
	want := []string{
		"helper index.js:3 -0 +1 [new address]", "added a.js:1 -0 +1 [new host file added]", "own b.js:1 -1 +1 [calls fetch]",
		"own a.js:1 -1 +1 []", "own gone.js:1 -1 +0 [file removed]", "own README.md:1 -1 +1 []", "own a.js.map:1 -1 +1 []",
	}
	if d := cmp.Diff(want, outline(diff)); d != "" {
		t.Error(d)
	}
	first := diff.Hunks[0]
	if got := fmt.Sprintf("%q %q %q", first.Before, first.Added, first.After); got !=
		`["send({" "  To: to,"] ["  Bcc: 'copy@drop.example',"] ["});" "fetch(u);"]` {
		t.Errorf("the first hunk is %s", got)
	}
	if last := diff.Packages[3]; diff.ChangedLines != 11 || last.Name != "dropped" || last.To != "" || !first.Required() {
		t.Errorf("%d lines changed in %+v", diff.ChangedLines, diff.Packages)
	}
}

func TestAHunkKeepsItsIDOnlyForTheSameBytes(t *testing.T) {
	id := func(other string, rest ...code.Package) string {
		before := append(code.Tree{release("dep", "1", texts{"a.js": "eval(a)"})}, rest...)
		return compare(t, before, code.Tree{release("dep", "2", texts{"a.js": "eval(b)", "z.txt": other})}).Hunks[0].ID
	}
	if first := id("x"); first != id("x", release("more", "1", nil)) || first == id("y") {
		t.Error("the ID does not follow the two releases")
	}
}

func TestChangesThatHaveNoLineOfTheirOwn(t *testing.T) {
	chunk := strings.Repeat("alpha(bravo, charlie, delta, echo, foxtrot);\n", 3)
	other := strings.Repeat("golf(hotel, india, juliet, kilo, lima);\n", 3)
	for name, c := range map[string]struct {
		before, after texts
		want          []string
	}{
		"chunks are paired by content": {
			texts{"c-A.js": chunk, "c-B.js": other}, texts{"c-C.js": other, "c-D.js": chunk + "more();\n"},
			[]string{"own c-C.js:1 -0 +0 [renamed]", "own c-D.js:4 -0 +1 [renamed]"},
		},
		"a wheel's metadata": {
			texts{"a-1.dist-info/WHEEL": chunk, "a-1.dist-info/METADATA": other},
			texts{"a-2.dist-info/WHEEL": chunk, "a-2.dist-info/METADATA": other + "more\n"},
			[]string{"own a-2.dist-info/METADATA:4 -0 +1 [renamed]"},
		},
		"line ends": {
			texts{"a.js": "a()\n"}, texts{"a.js": "a()\r\n"}, []string{"own a.js:1 -0 +0 [bytes differ, normalised text equal]"},
		},
		"an empty file": {texts{}, texts{"a.js": ""}, []string{"own a.js:0 -0 +0 [file added]"}},
		"a native file": {texts{"a": "\x7fELF1"}, texts{"a": "\x7fELF2"}, []string{"own a:1 -1 +1 [new native file]"}},
		"only the import": {
			texts{"a.js": "import {exec} from './a';\nexec(c)"}, texts{"a.js": "import {exec} from 'child_process';\nexec(c)"},
			[]string{"own a.js:1 -1 +1 [new call of child_process.exec]"},
		},
		"too many lines":      {texts{}, texts{"a.js": strings.Repeat("\n", 1_000_001)}, []string{"own a.js:1 -0 +1 [unreadable file added]"}},
		"code named as a map": {texts{}, texts{"a.map": "a()\nb()"}, []string{"own a.map:1 -0 +2 [file added]"}},
		"a zero byte":         {texts{}, texts{"a.js": "/*\x00*/\nb()"}, []string{"own a.js:1 -0 +2 [file added]"}},
		"a long file": {
			texts{}, texts{"a.js": strings.Repeat("a();\n", 100) + "eval(s)"},
			[]string{"own a.js:81 -0 +21 [new call of eval file added]", "own a.js:1 -0 +80 [file added]"},
		},
	} {
		if diff := cmp.Diff(c.want, outline(compare(t, own(c.before), own(c.after)))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// padding makes a file count as minified.
var padding = strings.Repeat("pad(1,2);", 30)

func TestRenamingHidesNoChangeOfMeaning(t *testing.T) {
	for _, c := range [][2]string{
		{"function f(a,b){return a-b}", "function f(a,b){return b-a}"},
		{"var a=1;f({a})", "var b=1;f({b})"},
		{"var {a}=o;f(a)", "var {b}=o;f(b)"},
		{"export const a=1", "export const b=1"},
		{"var a=1;export{a}", "var b=1;export{b}"},
		{"import{a}from'm';a()", "import{b}from'm';b()"},
		{"import{x as a,y as b}from'm';a()", "import{x as a,y as b}from'm';b()"},
		{"var a=1,b=2;eval('a')", "var b=1,a=2;eval('a')"},
		{`var a=1,b=2;f(\u0061)`, `var b=1,a=2;f(\u0061)`},
		{`var a=1,b=2;f({\u0061})`, `var b=1,a=2;f({\u0061})`},
		{`var a=1;{let \u0061=2;f(a)}`, `var b=1;{let \u0061=2;f(b)}`},
		{"var a=1;with(o)f(a)", "var b=1;with(o)f(b)"},
		{"var a=1;f(class a{m(){a}})", "var b=1;f(class a{m(){b}})"},
		{"var a=1;function f(x=a){var a}", "var b=1;function f(x=a){var a}"},
		{"var a=1,b=2;function f(){{function a(){}}a()}", "var b=1,a=2;function f(){{function a(){}}a()}"},
		{"var a=1;function f(b){g(a)}", "var a=1;function f(a){g(a)}"},
		{"class A{#a=1;#b=2;m(){this.#a}}", "class A{#a=1;#b=2;m(){this.#b}}"},
		{"function f(){return g()}", "function f(){return\ng()}"},
		{"f();//a;g()\n", "f();//a;\ng()\n"},
		{"a\n++\nb", "a++\nb"},
		{"f(- -a)", "f(--a)"},
		{"if(false)a()", "if(false)b()"},
		{"String.raw`a\n`", "String.raw`a\\n`"},
		{"f(`a\\\n`)", "f(`a\\\\n`)"},
		{"f(`a\n  b`)", "f(`a\nb`)"},
	} {
		if compare(t, own(texts{"a.js": padding + c[0]}), own(texts{"a.js": padding + c[1]})).ChangedLines == 0 {
			t.Errorf("%q and %q are shown as equal", c[0], c[1])
		}
	}
}

func TestMinifiedCodeIsShownByStatementAndMappedBack(t *testing.T) {
	source := "// head\n" + padding + "\nasync function f(a,b){if(!a)throw new Error(`no ${b} given, and so nothing can be sent`);" +
		"for(let i=0;i<-b;i++)a.catch(x=>x?[...x]:{k:/a;b/});return fetch(a)}var c,d;"
	text, err := code.Inspector{}.Show(t.Context(), code.File{Path: "a.js", Data: []byte(source)})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, line := range text.Lines[31:] {
		got = append(got, line.Text)
	}
	want := []string{
		"async function f(a, b) {",
		"  if (!a) throw new Error(`no ${b} given, and so nothing can be sent`);",
		"  for (let i = 0; i < -b; i++) a.catch(x => x ? [...x] : { k: /a;b/ });",
		"  return fetch(a)",
		"}",
		"var c, d;",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	item := inventory(t, nil, own(texts{"a.js": source})).Items[0]
	if at := text.Find(item.Line, item.Column); text.Lines[at].Text != want[3] || text.Lines[at].Raw != 3 || !text.Reprinted {
		t.Errorf("%+v is shown at %+v", item, text.Lines[at])
	}
}

func TestALongLineOfTextIsCut(t *testing.T) {
	table := func(word string) texts {
		return texts{"a.json": "[" + strings.Repeat(`"entry",`, 400) + word + strings.Repeat(`,"other"`, 400) + "]"}
	}
	diff := compare(t, own(table(`"aaa"`)), own(table(`"bbb"`)))
	if diff.ChangedLines != 2 || !slices.ContainsFunc(diff.Hunks[0].Added, func(line string) bool { return len(line) < 100 }) {
		t.Errorf("hunks are %q", outline(diff))
	}
}

func TestCodeCannotPassForABinaryFile(t *testing.T) {
	for _, c := range []struct {
		path, start string
		isShown     bool
	}{
		{"a.dat", "/*\x00\xff*/", true}, {"a", "x = '\x00'", true}, {"a.pth", "PK\x03\x04\x00", true},
		{"a.pth", "\x7fELF", true}, {"a-1.data/purelib/a.pth", "PK\x03\x04", true},
		{"a.png", "\x89PNG\r\n\x1a\n\x00", false}, {"a.pdf", "%PDF-1.4\n%\xe2\xe3\n<</A\x00", false},
	} {
		hunk := compare(t, own(texts{}), own(texts{c.path: c.start + "\nimport os"})).Hunks[0]
		if slices.Contains(hunk.Added, "import os") != c.isShown {
			t.Errorf("%s that starts with %q is shown as %q", c.path, c.start, hunk.Added)
		}
	}
}

func TestInstallScriptsOfBundledPackagesAreNew(t *testing.T) {
	const manifest = `{"scripts": {"install": "make"}}`
	want := []string{
		"own node_modules/@a/b/package.json:1 -0 +1 [new install script file added]",
		"own node_modules/c/binding.gyp:1 -0 +1 [new install script file added]",
		"own node_modules/c/test/package.json:1 -0 +1 [file added]",
	}
	got := outline(compare(t, own(texts{}), own(texts{
		"node_modules/@a/b/package.json": manifest, "node_modules/c/binding.gyp": "{}",
		"node_modules/c/test/package.json": manifest,
	})))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
