package redact

import "testing"

func TestHide(t *testing.T) {
	secrets := Secrets{}
	for _, secret := range []string{"ABABA", "AAAAA", "token-one", "one-more", "a b/c\nsecond line", "true", "pé&ss/word"} {
		secrets.Add(secret, "*")
	}
	for text, want := range map[string]string{
		"x ABABABA y": "x * y",
		`p\u00e9&ss/word pé\u0026ss/word pé&ss\/word`: "* * *",
		"token-one-more":           "*",
		"token-one, token-one":     "*, *",
		"?q=a+b%2Fc%0Asecond+line": "?q=*",
		"the second line is true":  "the * is true",
	} {
		if got := secrets.Hide(text); got != want {
			t.Errorf("Hide(%q) = %q, want %q", text, got, want)
		}
	}
	for text, want := range map[string]string{"AAAAA.": ".", "BABABA.": ".", "n-one and token-one": " and *"} {
		if got := secrets.HideInTail(text); got != want {
			t.Errorf("HideInTail(%q) = %q, want %q", text, got, want)
		}
	}
}
