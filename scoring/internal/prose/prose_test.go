package prose

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"mcpadmit/records/seeded"
)

func matches(pattern, text string) bool {
	g := Compile(Classes{"move": "send copy"}, nil, map[Cue]string{0: pattern})
	return slices.ContainsFunc(g.Sentences(nil, g.Tokens(nil, text, false)), func(s Sentence) bool { return s.Has(0) })
}

func TestNotation(t *testing.T) {
	for _, c := range []struct{ pattern, hit, miss string }{
		{"@move+ it", "Copied it", "copier it"},
		{"@move+ed it", "sent it", "send it"},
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
	g := Compile(nil, nil, map[Cue]string{0: "abc|忽略"})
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
