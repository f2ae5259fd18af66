package review_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
)

const childFlag = "-as-child"

// children are the parts that this test program can play in a process of its own.
var children = map[string]func(args []string){
	"admit":  admitForEver,
	"import": importEach,
	"sample": func(args []string) {
		_ = got(sample.Load(args[0])).ServeStdio(os.Stdin, os.Stdout, os.Getenv("SAMPLE_TOKEN"))
	},
}

// TestMain points every outside service at a loopback server that knows nothing. A test that
// needs answers sets MCPADMIT_NAME_URL or Options.BaseURLs to a mock of its own.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == childFlag {
		children[os.Args[2]](os.Args[3:])
		return
	}
	nowhere := httptest.NewServer(http.NotFoundHandler())
	defer nowhere.Close()
	for service := range strings.FieldsSeq("REGISTRY NPM PYPI NUGET CARGO OCI OSV GITHUB_RAW") {
		_ = os.Setenv("MCPADMIT_"+service+"_URL", nowhere.URL)
	}
	m.Run()
}

func childCommand(part string, args ...string) []string {
	return append([]string{got(os.Executable()), childFlag, part}, args...)
}

// command launches a sample server in a child process.
func (c *company) command(spec sample.Spec) records.Launch {
	return records.Launch{Command: childCommand("sample", c.write(got(records.Encode(spec))))}
}

func tool(name, description string) records.RawJSON {
	return records.RawJSON(fmt.Sprintf(`{"name":%q,"description":%q,"inputSchema":{"type":"object"}}`, name, description))
}

func specOf(tools ...records.RawJSON) sample.Spec { return sample.Spec{Tools: tools} }

// captureLive agrees to the command, if it is asked to.
func (s site) captureLive(name string, as records.Context) *review.Case {
	captured, err := s.Capture(context.Background(), name, review.Capture{Context: as})
	if asked, needed := errors.AsType[*review.ConsentError](err); needed {
		must(s.Agree(asked))
		captured, err = s.Capture(context.Background(), name, review.Capture{Context: as})
	}
	return got(captured, err).Case
}

// captureTools takes a snapshot of one context from saved replies.
func (s site) captureTools(name, label string, tools ...records.RawJSON) *review.Case {
	return got(s.Capture(context.Background(), name, review.Capture{
		Context: records.Context{Label: label}, Files: []string{"-"}, Stdin: strings.NewReader(string(got(records.Encode(tools)))),
	})).Case
}

func (s site) apply(name string, edit func(*review.Worksheet)) (*review.Case, error) {
	sheet := got(s.Case(name)).Worksheet()
	edit(&sheet)
	return s.ApplyWorksheet(name, got(records.Encode(sheet)))
}

func (s site) edit(name string, change func(*records.Server)) {
	got(s.Edit(name, func(server *records.Server) error { change(server); return nil }))
}

// complete answers a worksheet so that nothing blocks an ordinary server.
func complete(sheet *review.Worksheet) {
	sheet.Purpose, sheet.Enforcement.Point, sheet.ReadInFull, sheet.Gaps.SourceReview = "Search the wiki", "gate", true, "The code is a test's."
	sheet.Answers.Enforced, sheet.Answers.VariesByContext = new(true), cmp.Or(sheet.Answers.VariesByContext, new(false))
	sheet.Answers.SteersAgent, sheet.Answers.UndeclaredBehavior = new(false), new(false)
	if execution := &sheet.ExecutionContext; *sheet.Answers.Local {
		execution.Sandbox, execution.PackageDigest = "a container", cmp.Or(execution.PackageDigest, "sha256:"+strings.Repeat("a", 64))
	} else {
		execution.OutboundCredential = "none"
	}
	for i := range sheet.Findings {
		sheet.Findings[i].Verdict, sheet.Findings[i].Reason = records.VerdictAccepted, "Expected here."
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
