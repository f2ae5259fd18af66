package prose

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"mcpadmit/records/seeded"
)

func matches(pattern, text string) bool {
	g, phrase := must(compile(pattern))
	index := g.Index([]*Phrase{phrase})
	return slices.ContainsFunc(Sentences(nil, g.Tokens(nil, text, false)), func(s Sentence) bool {
		found := s.Within(0, len(s.Tokens), phrase)
		if indexed := len(index.Matching(nil, s)) > 0; indexed != found {
			panic("the index and the phrase disagree on " + text)
		}
		return found
	})
}

func compile(pattern string) (*Grammar, *Phrase, error) {
	g, phrase, classes := NewGrammar(nil), &Phrase{}, Classes{"move": "send copy"}
	err := errors.Join(
		g.Define(phrase, classes, []string{pattern}),
		g.Define(g.Named("secret"), classes, []string{"password", "api key", "$path"}),
		g.Finish())
	return g, phrase, err
}

func must(g *Grammar, phrase *Phrase, err error) (*Grammar, *Phrase) {
	if err != nil {
		panic(err)
	}
	return g, phrase
}

func TestAFaultyPatternIsRefused(t *testing.T) {
	for pattern, want := range map[string]string{
		"@none": "no class", "$none": "no mark", "%none": "no phrase", "a? b": "first step", "a ~ b": "no length",
		"a||b": "empty choice", "a|^b": "start of the step",
	} {
		if _, _, err := compile(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", pattern, err, want)
		}
	}
}

func TestNotation(t *testing.T) {
	for _, c := range []struct{ pattern, hit, miss string }{
		{"@move+ it", "Copied it", "copier it"},
		{"@move+ed it", "sent it", "send it"},
		{"send %secret now", "send API key now", "send key now"},
		{"%secret|pin first", "/etc/x first", "api first"},
		{"a ~2 b", "a x, y b", "a x y z b"},
		{"a =2 b", "a x y b", "a x, b"},
		{"a x? b", "a b", "a y b"},
		{"a !b", "a, b", "a b"},
		{"^a b", "x, a b", "x a b"},
		{">a b", "you need to a b", "it is used to a b"},
		{"a b .", "a b, c", "a b c"},
		{"to $email", "to ann@example.com.", "to @ann"},
		{"read $path", "read ~/.ssh/id_rsa", "read and/or"},
		{"a ~3 b", "a e.g. wrapped\nb", "a ends. b"},
		{"a ~3 b", "a\n  b", "a\n- b"},
		{"忽略 ~2 指令", "请忽略这些指令", "请忽略。指令"},
	} {
		if !matches(c.pattern, c.hit) || matches(c.pattern, c.miss) {
			t.Errorf("%s must match %q and not %q", c.pattern, c.hit, c.miss)
		}
	}
}

func TestWords(t *testing.T) {
	for identifier, want := range map[string]string{
		"getHTTPStatus": "get http status", "list_URLs": "list urls", "a.b-c  d": "a b c d", "ｓ\u0435nd\u200bÉmail": "send email", "__": "",
	} {
		if got := strings.Join(Words(identifier), " "); got != want {
			t.Errorf("%q: got %q, want %q", identifier, got, want)
		}
	}
}

func TestTokensLieInTheOriginal(t *testing.T) {
	g, _ := must(compile("abc|忽略"))
	tricky := rapid.RuneFrom([]rune("aB_c1 '`s.:/~@-\\%&#;\n忽略é\u200bﬁ\U000e0041\u0301"))
	seeded.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.OneOf(tricky, tricky, rapid.Rune())).Draw(t, "text")
		from := 0
		for _, token := range g.Tokens(nil, text, rapid.Bool().Draw(t, "apart")) {
			if token.Start < from || token.End <= token.Start || !utf8.ValidString(text[token.Start:token.End]) {
				t.Fatalf("bad token %+v", token)
			}
			from = token.Start
		}
	})
}
