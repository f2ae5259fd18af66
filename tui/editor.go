package tui

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/kballard/go-shellquote"

	"mcpadmit/records"
	"mcpadmit/review"
)

func editorCommand() ([]string, error) {
	fallback := "vi"
	if runtime.GOOS == "windows" {
		fallback = "notepad"
	}
	named := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), fallback)
	if _, err := exec.LookPath(named); err == nil {
		return []string{named}, nil
	}
	return shellquote.Split(named)
}

func (r *root) Edit(text string, done func(string, error)) {
	failed := func(err error) {
		done("", fmt.Errorf("the editor failed: %w; your text is kept here, and $VISUAL or $EDITOR names the editor", err))
	}
	r.later(func() func() {
		command, commandErr := editorCommand()
		file, err := os.CreateTemp("", "mcpadmit-*.txt")
		if err != nil {
			return func() { failed(err) }
		}
		_, writeErr := file.WriteString(text)
		if err := errors.Join(commandErr, writeErr, file.Close()); err != nil {
			_ = os.Remove(file.Name())
			return func() { failed(err) }
		}
		edit := tea.ExecProcess(exec.Command(command[0], append(command[1:], file.Name())...), func(runErr error) tea.Msg {
			edited, readErr := review.ReadFile(file.Name())
			_ = os.Remove(file.Name())
			edited, decodeErr := records.DecodeText(edited)
			if err := errors.Join(runErr, readErr, decodeErr); err != nil {
				return apply(func() { failed(err) })
			}
			return apply(func() { done(strings.TrimRight(strings.ReplaceAll(string(edited), "\r\n", "\n"), "\n"), nil) })
		})
		return func() { r.commands = append(r.commands, edit) }
	})
}
