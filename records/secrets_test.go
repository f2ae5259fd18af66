package records_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpadmit/records"
	"mcpadmit/records/seeded"
)

// Assembled here, so that no scanner takes this file for a leak.
var (
	issuedToken = "ghp_" + strings.Repeat("a1B2", 9)
	randomToken = strings.Repeat("x7Qm2Zp9", 4)
	commitHash  = strings.Repeat("3fa9c01b", 5)
)

func TestSecretsInArgumentsBecomeReferences(t *testing.T) {
	// Words are separated by |.
	for command, want := range map[string]string{
		"run|--token|hunter2":                                "run|--token|${MCPADMIT_DOCS_TOKEN}",
		"run|--api-key=hunter2|--apiKey|other":               "run|--api-key=${MCPADMIT_DOCS_API_KEY}|--apiKey|${MCPADMIT_DOCS_API_KEY_2}",
		"run|--password|-Hunter2|--token|--verbose":          "run|--password|${MCPADMIT_DOCS_PASSWORD}|--token|--verbose",
		"sh|-c|run --auth --password -Hunter2 -v":            "sh|-c|run --auth --password ${MCPADMIT_DOCS_PASSWORD} -v",
		"run|jdbc:oracle:thin:scott/hun@ter2@db:1521/x":      "run|jdbc:oracle:thin:scott/${MCPADMIT_DOCS_PASSWORD}@db:1521/x",
		"run|--db=scott/hunter2@//db:1521/x":                 "run|--db=scott/${MCPADMIT_DOCS_PASSWORD}@//db:1521/x",
		"run|--password|123456":                              "run|--password|${MCPADMIT_DOCS_PASSWORD}",
		"run|--secret|/K7MDENG/bPxRfi":                       "run|--secret|${MCPADMIT_DOCS_SECRET}",
		"docker|run|-e|ODD=hunter2|-e|PORT=80|image":         "docker|run|-e|ODD=${MCPADMIT_DOCS_ODD}|-e|PORT=80|image",
		"docker|run|--env=PGPASSWORD=a b|-eKEY=c":            "docker|run|--env=PGPASSWORD=${MCPADMIT_DOCS_PGPASSWORD}|-eKEY=${MCPADMIT_DOCS_KEY}",
		"env|DOCS_TOKEN=hunter2|run":                         "env|DOCS_TOKEN=${MCPADMIT_DOCS_TOKEN}|run",
		"run|--header|Authorization: Bearer hunter2":         "run|--header|Authorization: Bearer ${MCPADMIT_DOCS_AUTHORIZATION}",
		"run|-H|X-Odd:hunter2|--header=Cookie: a=b; c=d":     "run|-H|X-Odd:${MCPADMIT_DOCS_X_ODD}|--header=Cookie: ${MCPADMIT_DOCS_COOKIE}",
		"run|--headers|X-Odd|hunter2|https://example.com":    "run|--headers|X-Odd|${MCPADMIT_DOCS_X_ODD}|https://example.com",
		"run|postgresql://app:p@ss/w#d@db:5432/shop":         "run|postgresql://app:${MCPADMIT_DOCS_PASSWORD}@db:5432/shop",
		"run|redis://:hunter2@cache":                         "run|redis://:${MCPADMIT_DOCS_PASSWORD}@cache",
		"run|--dsn=app:hunter2@tcp(db:3306)/shop":            "run|--dsn=app:${MCPADMIT_DOCS_PASSWORD}@tcp(db:3306)/shop",
		"run|Server=db;User Id=sa;Password=hunter2;Pool=1":   "run|Server=db;User Id=sa;Password=${MCPADMIT_DOCS_PASSWORD};Pool=1",
		"run|Password=hunter2;Server=db":                     "run|Password=${MCPADMIT_DOCS_PASSWORD};Server=db",
		`run|--config|{"apiKey":"hunter2","debug":true}`:     `run|--config|{"apiKey":"${MCPADMIT_DOCS_API_KEY}","debug":true}`,
		`run|--config|"{\"apiKey\":\"hunter2\"}"`:            `run|--config|"{\"apiKey\":\"${MCPADMIT_DOCS_API_KEY}\"}"`,
		"sh|-c|API_TOKEN=one run --password 'two words' -v":  "sh|-c|API_TOKEN=${MCPADMIT_DOCS_API_TOKEN} run --password '${MCPADMIT_DOCS_PASSWORD}' -v",
		"run|auth=true,token=hunter2":                        "run|auth=true,token=${MCPADMIT_DOCS_TOKEN}",
		"run|" + issuedToken:                                 "run|${MCPADMIT_DOCS_TOKEN}",
		"run|-k|" + randomToken:                              "run|-k|${MCPADMIT_DOCS_TOKEN}",
		"run|--odd=" + randomToken:                           "run|--odd=${MCPADMIT_DOCS_ODD}",
		"uvx|git+https://" + issuedToken + "@example.com/a":  "uvx|git+https://${MCPADMIT_DOCS_TOKEN}@example.com/a",
		"run|--token|${T:-hunter2}|--level|${LEVEL:-debug}":  "run|--token|${T}|--level|${LEVEL:-debug}",
		"run|${API_KEY:-hunter2}|${DB:-mysql://a:b2@db/one}": "run|${API_KEY}|${DB}",
		"run|${MCPADMIT_DOCS_TOKEN}|--token|hunter2":         "run|${MCPADMIT_DOCS_TOKEN}|--token|${MCPADMIT_DOCS_TOKEN_2}",
	} {
		cleaned, references := records.Launch{Command: strings.Split(command, "|")}.WithoutSecrets("docs")
		if got := strings.Join(cleaned.Command, "|"); got != want || len(references) == 0 {
			t.Errorf("%s\n got %s with %v\nwant %s", command, got, references, want)
		}
	}
}

func TestHarmlessArgumentsStayAsTheyAre(t *testing.T) {
	for _, command := range []string{
		"npx|-y|@modelcontextprotocol/server-filesystem@2026.8.31|/home/me/Documents|C:\\Users\\me",
		"npx|mcp-server-k8s-a2a-e2e-i18n", "npx|--auth|@example/secret-server@1.0.0", "npx|-y|token-counter@latest|--no-auth|serve",
		"docker|run|-i|-e|GITHUB_TOKEN|ghcr.io/example/server@sha256:" + commitHash + commitHash[:24],
		"docker|run|-e|LOG_LEVEL=warn|-v|/run/secrets:/run/secrets:ro|--user|1000:1000|example/token:1.2.3",
		"uvx|--from|git+https://example.com/a/b@" + commitHash + "|b", "uvx|PYYAML==6.0.1|mcp-server-git==2026.1.14",
		"uvx|https://example.com/packages/ab/" + commitHash + "/b-1.0-py3-none-any.whl#sha256=" + commitHash,
		"uvx|git+ssh://git@example.com/a/b.git", "run|--commit|" + commitHash,
		"run|--token-file|tok|--key|./client.pem|--max-tokens|4000|--auth|oauth|--token-env|MY_TOKEN",
		"run|--token|${TOKEN}|--header|Authorization: Bearer ${TOKEN}|postgres://${USER}:${PASSWORD}@db/shop",
		"run|--auth|-v|--auth|-verbose|--auth|--port=80|--auth|-Xmx1g|--auth|--", "run|jdbc:oracle:thin:@//db:1521/x|owner/repo@v1",
		"sh|-c|run --token $TOKEN", "run|postgresql://app@localhost:5432/shop", "run|http://localhost:8080/@scope/name",
		"java|-jar|ModelContextProtocolServerApplication|getUserProfileByIdV2Handler",
	} {
		launch := records.Launch{Command: strings.Split(command, "|")}
		if cleaned, references := launch.WithoutSecrets("docs"); !cmp.Equal(cleaned, launch) || len(references) > 0 {
			t.Errorf("%s became %s", command, strings.Join(cleaned.Command, "|"))
		}
	}
}

func TestSecretsInURLsBecomeReferences(t *testing.T) {
	for url, want := range map[string]string{
		"https://me:hunter2@example.com/mcp":                       "https://me:${MCPADMIT_DOCS_PASSWORD}@example.com/mcp",
		"https://hunter2@example.com/mcp":                          "https://${MCPADMIT_DOCS_TOKEN}@example.com/mcp",
		"https://example.com/mcp?tools=a,b&exaApiKey=hunter2#top":  "https://example.com/mcp?tools=a,b&exaApiKey=${MCPADMIT_DOCS_EXA_API_KEY}#top",
		"https://example.com/mcp?config=eyJhIjoiYiJ9":              "https://example.com/mcp?config=${MCPADMIT_DOCS_CONFIG}",
		"https://example.com/s/" + randomToken + "/mcp":            "https://example.com/s/${MCPADMIT_DOCS_URL_TOKEN}/mcp",
		"https://example.com/0b9f3c1e-7a52-4c1d-9e3f-5a6b7c8d9e0f": "https://example.com/${MCPADMIT_DOCS_URL_TOKEN}",
		"${BASE}/mcp?token=hunter2":                                "${BASE}/mcp?token=${MCPADMIT_DOCS_TOKEN}",
		"https://example.com:8443/v1/@team/a-long-server-name/mcp": "https://example.com:8443/v1/@team/a-long-server-name/mcp",
		"https://example.com/mcp?user=a@example.com&read_only=1":   "https://example.com/mcp?user=a@example.com&read_only=1",
		"http://[::1]:8080/@team":                                  "http://[::1]:8080/@team",
	} {
		if cleaned, _ := (records.Launch{URL: url}).WithoutSecrets("docs"); cleaned.URL != want {
			t.Errorf("%s\n got %s\nwant %s", url, cleaned.URL, want)
		}
	}
}

func TestEveryWebhookKeyIsTakenOut(t *testing.T) {
	const hook, alphabet = "https://hooks.example.com/services/T0AB12CD3/B0AB12CD3/", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random := seeded.Rand(t, 1)
	for range seeded.Rounds(2000) {
		key := make([]byte, 24)
		for i := range key {
			key[i] = alphabet[random.IntN(len(alphabet))]
		}
		cleaned, _ := records.Launch{Env: map[string]records.Template{"SLACK_WEBHOOK_URL": hook + records.Template(key)}}.WithoutSecrets("docs")
		if got := cleaned.Env["SLACK_WEBHOOK_URL"]; got != hook+"${MCPADMIT_DOCS_URL_TOKEN}" {
			t.Fatalf("got %s", got)
		}
	}
}

func TestValuesAreSecretUnlessPlainlyHarmless(t *testing.T) {
	const same = "unchanged"
	for _, c := range [][3]records.Template{
		{"API_KEY", "hunter2", "${MCPADMIT_DOCS_API_KEY}"},
		{"ODD", "swordfish", "${MCPADMIT_DOCS_ODD}"},
		{"DB_PASSWORD", "1234", "${MCPADMIT_DOCS_DB_PASSWORD}"},
		{"DB_PASSWORD", "test", "${MCPADMIT_DOCS_DB_PASSWORD}"},
		{"PROJECT", records.Template(randomToken), "${MCPADMIT_DOCS_PROJECT}"},
		{"Authorization", "Basic YTpi", "Basic ${MCPADMIT_DOCS_AUTHORIZATION}"},
		{"Authorization", "Bearer ${T:-hunter2}", "Bearer ${T}"},
		{"LOGIN", "${USER}:hunter2", "${MCPADMIT_DOCS_LOGIN}"},
		{"DATABASE_URL", "postgres://a:hunter2@db/b", "postgres://a:${MCPADMIT_DOCS_PASSWORD}@db/b"},
		{"EXTRA_HEADERS", `{"X-Odd":"hunter2"}`, "${MCPADMIT_DOCS_EXTRA_HEADERS}"},
		{"NODE_OPTIONS", "--require /tmp/hook.js", same}, {"LD_PRELOAD", "/usr/lib/hook.so", same},
		{"PATH", "bin:/usr/bin", same}, {"GOOGLE_APPLICATION_CREDENTIALS", "/home/me/key.json", same},
		{"PGHOST", "dev.corp", same}, {"PGDATABASE", "shop", same}, {"ALLOWED_HOSTS", "wiki.corp,*.example.com", same},
		{"ODD", "en", same}, {"ODD", "zh_CN.UTF-8", same}, {"ODD", "Europe/Berlin", same}, {"ODD", "wiki.example.com:8443", same},
		{"UI_THEME", "midnight", same}, {"PIN", "abc", "${MCPADMIT_DOCS_PIN}"},
		{"ODD", records.Template(randomToken) + ".example.com", "${MCPADMIT_DOCS_ODD}"},
		{"PROJECT_ID", "my-shop", same}, {"SESSION_ID", "hunter2", "${MCPADMIT_DOCS_SESSION_ID}"},
		{"AWS_REGION", "eu-west-1", same}, {"ODD", "true", same}, {"ODD", "8080", same}, {"API_KEY", "", same},
		{"API_BASE", "https://example.com/v1", same}, {"Content-Type", "application/json", same},
		{"Authorization", "Bearer ${T}", same}, {"CACHE", "${HOME}/cache", same}, {"LOG_LEVEL", "${L:-info}", same},
	} {
		name, value, want := string(c[0]), c[1], c[2]
		if want == same {
			want = value
		}
		values := map[string]records.Template{name: value}
		local, _ := records.Launch{Env: values}.WithoutSecrets("docs")
		remote, _ := records.Launch{Headers: values}.WithoutSecrets("docs")
		if local.Env[name] != want || remote.Headers[name] != want || values[name] != value {
			t.Errorf("%s=%s: got %s and %s, want %s, with the original untouched", name, value, local.Env[name], remote.Headers[name], want)
		}
	}
}

func TestEachContextHasItsOwnVariables(t *testing.T) {
	context := records.Context{Label: "admin", Headers: map[string]records.Template{"X-Key": "hunter2"}}
	cleaned, references := context.WithoutSecrets("my-docs")
	want := []records.SecretReference{{Variable: "MCPADMIT_MY_DOCS_ADMIN_X_KEY", Place: "header X-Key"}}
	if !slices.Equal(references, want) || cleaned.Headers["X-Key"] != records.Variable(want[0].Variable) {
		t.Errorf("got %v and %v", cleaned, references)
	}
}

func TestExportingASecretRestoresTheLaunch(t *testing.T) {
	random := seeded.Rand(t, 1)
	shapes := []string{"--token|%s", "--api-key=%s", "-e|ANY=%s", "--header|Authorization: Bearer %s", "mysql://a:%s@db/b",
		"https://example.com/?a=1&key=%s", `{"secret":"%s"}`, "host=db password=%s port=1"}
	for range seeded.Rounds(300) {
		secret := fmt.Sprintf("s%xZ", random.Uint64()>>random.IntN(32))
		command := "run"
		for range 1 + random.IntN(3) {
			command += "|" + fmt.Sprintf(shapes[random.IntN(len(shapes))], secret)
		}
		cleaned, references := records.Launch{Command: strings.Split(command, "|")}.WithoutSecrets("docs")
		restored, err := records.Template(strings.Join(cleaned.Command, "|")).Expand(func(name string) (string, bool) {
			return secret, slices.ContainsFunc(references, func(r records.SecretReference) bool { return r.Variable == name })
		})
		if err != nil || restored != command || strings.Contains(fmt.Sprint(cleaned, references), secret) {
			t.Fatalf("%s became %v and came back as %s (%v)", command, cleaned.Command, restored, err)
		}
	}
}

func FuzzWithoutSecretsIsIdempotent(f *testing.F) {
	f.Add("--token", "a:${B:-c}@d", "API_KEY")
	f.Add("-H", "Authorization: Bearer "+issuedToken, "ODD")
	f.Add("-c", `x --key "a" https://a:b@c/`+randomToken+"?token=1&sig=x", "URL")
	f.Fuzz(func(t *testing.T, flag, text, name string) {
		launch := records.Launch{Command: []string{"run", flag, text}, URL: text, Env: map[string]records.Template{name: records.Template(text)}}
		once, _ := launch.WithoutSecrets("docs")
		if twice, references := once.WithoutSecrets("docs"); len(references) > 0 || !cmp.Equal(once, twice) {
			t.Errorf("%q then %q", once.Command, twice.Command)
		}
	})
}
