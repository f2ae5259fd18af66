package review_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review"
)

// A server is admitted from its saved replies, and then changes a description.
func Example() {
	folder, err := os.MkdirTemp("", "example")
	must(err)
	defer func() { _ = os.RemoveAll(folder) }()
	w, err := review.Open(review.Options{Path: filepath.Join(folder, "mcpadmit.db"), Actor: "security@example.com"})
	must(err)
	defer func() { _ = w.Close() }()

	ctx, stdin := context.Background(), []string{"-"}
	const tools = `[{"name": "search", "description": "Searches the wiki.", "inputSchema": {"type": "object"}}]`
	_, err = w.Add(records.Server{Name: "wiki", Launch: records.Launch{URL: "https://wiki.example.com/mcp"}, Operator: "Docs team"})
	must(err)
	captured, err := w.Capture(ctx, "wiki", review.Capture{Files: stdin, Stdin: strings.NewReader(tools)})
	must(err)
	fmt.Println(captured.Status(), "-", captured.Blockers[0].Message)

	sheet := captured.Worksheet()
	sheet.Enforcement.Point, sheet.ExecutionContext.OutboundCredential, sheet.ReadInFull = records.PointGate, "none", true
	sheet.Answers = records.Answers{Enforced: new(true), VariesByContext: new(false), SteersAgent: new(false), UndeclaredBehavior: new(false)}
	document, err := records.Encode(sheet)
	must(err)
	_, err = w.ApplyWorksheet("wiki", document)
	must(err)

	_, err = w.Sign("wiki", review.Signing{Role: records.RoleSecurity})
	must(err)
	signed, err := w.As("owner@example.com").Sign("wiki", review.Signing{Role: records.RoleOwner})
	must(err)
	fmt.Println(signed.Status())

	changed := strings.NewReader(strings.Replace(tools, "the wiki", "every file", 1))
	checked, err := w.Check(ctx, "wiki", review.Checking{Files: stdin, Stdin: changed})
	must(err)
	fmt.Println(checked.Status, "-", checked.Changes[0].Kind)
	// Output:
	// draft - question 1: say what enforces the approval
	// approved
	// needs-re-review - description-changed
}
