package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"mcpadmit/records/internal/pattern"
)

var (
	// A template is filled in before the shell reads the line, so its default is part of the line.
	activeDefault = pattern.New("\\$\\{\\w+:-[^}]*[;&|<>()`'\"$\\\\\\s]")
	// What follows a backslash is taken as it is. Inside double quotes, only these characters are.
	escaped       = pattern.New(`(?s)\\(.)`)
	escapedQuoted = pattern.New("\\\\([$`\"\\\\])")
)

// line reads every command of a line, wherever it stands: in a list, a subshell, a function or a word.
func (r *reader) line(line string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || activeDefault.MatchString(line) {
		r.giveUp("its shell line cannot be parsed")
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		evaluates := false
		switch node := node.(type) {
		case *syntax.CallExpr:
			r.command(arguments(line, node.Args), true)
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.TestClause, *syntax.CStyleLoop:
			evaluates = true
		case *syntax.ParamExp:
			evaluates = !node.Short && pattern.Variable().FindString(source(line, node)) != source(line, node)
		case *syntax.Word:
			text, _ := unquoted(line, node.Parts, escaped)
			evaluates = strings.Contains(text, "$(") || strings.Contains(text, "`")
		}
		// Bash runs a command that it finds in a value: in a subscript, a prompt or BASH_ENV.
		if evaluates {
			r.giveUp("the shell may evaluate " + source(line, node) + " as a command")
		}
		return true
	})
}

func source(line string, node syntax.Node) string {
	return line[node.Pos().Offset():node.End().Offset()]
}

// arguments gives twice a word that can become several, so that it cannot pass for one flag's value.
func arguments(line string, words []*syntax.Word) (texts []string) {
	for _, word := range words {
		text, splits := unquoted(line, word.Parts, escaped)
		texts = append(texts, text)
		if splits && len(texts) > 1 {
			texts = append(texts, "$_")
		}
	}
	return texts
}

// unquoted keeps a variable as it is written, and has $_ for any other value that only the shell knows.
func unquoted(line string, parts []syntax.WordPart, escape pattern.Lazy) (text string, splits bool) {
	var joined strings.Builder
	for _, part := range parts {
		piece := "$_"
		switch part := part.(type) {
		case *syntax.Lit:
			piece = escape().ReplaceAllString(part.Value, "$1")
			splits = splits || strings.ContainsAny(part.Value, "*?[{")
		case *syntax.SglQuoted:
			if !part.Dollar {
				piece = part.Value
			}
		case *syntax.DblQuoted:
			piece, _ = unquoted(line, part.Parts, escapedQuoted)
			splits = splits || strings.Contains(piece, "$@")
		case *syntax.ParamExp:
			piece = source(line, part)
			splits = splits || part.Short && piece != "$HOME" && piece != "$PWD"
		default:
			splits = splits || source(line, part) != "$(pwd)"
		}
		joined.WriteString(piece)
	}
	return joined.String(), splits
}
