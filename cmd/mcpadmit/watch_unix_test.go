//go:build unix

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMonitorWhoseOutputIsClosedPostsThatItHasStopped(t *testing.T) {
	t.Parallel()
	posts, db := make(chan []byte, 10), filepath.Join(t.TempDir(), "mcpadmit.db")
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posts <- body
	}))
	defer hook.Close()
	if err := exec.Command("mcpadmit", "add", "docs", "--url", hook.URL, "--db", db).Run(); err != nil {
		t.Fatal(err)
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = writer.Close() }()
	_ = reader.Close()
	watch := exec.Command("mcpadmit", "watch", "--webhook", hook.URL, "--db", db)
	watch.Stdout = writer
	err = watch.Run()
	if watch.ProcessState.ExitCode() != exitUnfinished || len(posts) != 1 ||
		!strings.Contains(string(<-posts), "the monitor has stopped") {
		t.Errorf("it ended with %v, and without the post", err)
	}
}
