package records_test

import (
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"mcpadmit/records"
)

func launchOfLine(t *testing.T, line string) records.Launch {
	t.Helper()
	words, err := shellquote.Split(line)
	if err != nil {
		t.Fatal(err)
	}
	return records.Launch{Command: words}
}

func TestLaunchPackage(t *testing.T) {
	commit, digest := strings.Repeat("a", 40), "sha256:"+strings.Repeat("b", 64)
	for line, want := range map[string]string{
		"npx -y @acme/mcp@1.2.3 /data":                              "npm @acme/mcp 1.2.3 exact",
		"env -u B PATH=/opt/npx npx mcp@latest":                     "npm mcp latest",
		"timeout 9 bash -lc 'A=1 exec uvx mcp-git==0.6.2'":          "pypi mcp-git 0.6.2 exact",
		"sh -c 'cd /srv && npx setup; npx mcp@1.0.0'":               "npm setup",
		"sh -c 'echo npx mcp'":                                      "",
		"env A=1 node server.js":                                    "",
		"sh -c":                                                     "",
		"npx @acme/mcp":                                             "npm @acme/mcp",
		"npx mcp@latest":                                            "npm mcp latest",
		"npx mcp@^1.2.3":                                            "npm mcp ^1.2.3",
		"npx mcp@1.2":                                               "npm mcp 1.2",
		"npx mcp@${VERSION:-1.2.3}":                                 "npm mcp ${VERSION:-1.2.3}",
		"npx -p mcp@1.2.3 -p helper serve":                          "npm helper",
		"npx --package=mcp@1.2.3-rc.1 serve -p 80":                  "npm mcp 1.2.3-rc.1 exact",
		"npx trusted@npm:other@1.0.0":                               "npm other 1.0.0 exact",
		"npx --registry https://u:p@npm.example/ mcp@1.0.0":         "npm mcp 1.0.0 exact https://npm.example/",
		"npm exec mcp@1.0.0 --registry=https://npm.example":         "npm mcp 1.0.0 exact https://npm.example",
		"npm exec --yes -- mcp@1.0.0 --package other":               "npm mcp 1.0.0 exact",
		"pnpm --silent dlx mcp@1.0.0":                               "npm mcp 1.0.0 exact",
		"/opt/bin/bunx mcp@1.0.0":                                   "npm mcp 1.0.0 exact",
		`cmd.exe /d /C 'C:\Program Files\nodejs\NPX.CMD' mcp@1.0.0`: "npm mcp 1.0.0 exact",
		"cmd /c 'npx -y mcp@1.0.0'":                                 "npm mcp 1.0.0 exact",
		"npx github:acme/mcp#main":                                  "npm github:acme/mcp main direct",
		"npx git+https://token@git.example/mcp.git#" + commit:       "npm git+https://git.example/mcp.git " + commit + " exact direct",
		"uvx mcp-git==0.6.2":                                        "pypi mcp-git 0.6.2 exact",
		"uvx -p 3.12 'mcp-git[cli]@2025.1.14'":                      "pypi mcp-git 2025.1.14 exact",
		"uvx mcp-git==0.6.*":                                        "pypi mcp-git 0.6.*",
		"uv tool run --from 'mcp-git>=1' serve":                     "pypi mcp-git >=1",
		"uvx --from git+https://git.example/m@" + commit + " serve": "pypi git+https://git.example/m " + commit + " exact direct",
		"uvx --from 'm @ git+https://git.example/m@v1.0.0' serve":   "pypi git+https://git.example/m v1.0.0 direct",
		"pipx run --spec mcp-git==1.0rc1 serve":                     "pypi mcp-git 1.0rc1 exact",
		"dnx Acme.Mcp@1.0.0 --yes":                                  "nuget Acme.Mcp 1.0.0 exact",
		"dnx Acme.Mcp --version 1.0.0 --yes -- --version 2":         "nuget Acme.Mcp 1.0.0 exact",
		"docker run --rm -ie TOKEN -v /a:/b mcp/git":                "oci mcp/git",
		"docker run -it --name x localhost:5000/git:1.2":            "oci localhost:5000/git 1.2",
		"docker --context x container run mcp/git:v1.2.3":           "oci mcp/git v1.2.3 exact",
		"podman run mcp/git:latest@" + digest:                       "oci mcp/git " + digest + " exact",
		"npx ./server":                                              "",
		"uvx --from . serve":                                        "",
		"uv run server.py":                                          "",
		"docker exec box serve":                                     "",
		"node server.js":                                            "",
		"npx -y":                                                    "",
		"cmd /c":                                                    "",
	} {
		found, ok := launchOfLine(t, line).Package()
		marks := map[bool]string{true: " exact"}[found.Exact] + map[bool]string{true: " direct"}[found.Direct]
		got := strings.Join(strings.Fields(strings.Join([]string{string(found.Ecosystem), found.Name, found.Version, marks, found.Registry}, " ")), " ")
		if got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", line, got, ok, want)
		}
	}
}

func TestAShellLineIsPinnedOnlyIfAllThatItStartsIs(t *testing.T) {
	isPinned := func(command ...string) bool {
		launch := records.Launch{Command: command}
		found, packaged := launch.Package()
		if found.Exact && launch.Unresolved() != "" {
			t.Errorf("%s is exact and unresolved", launch)
		}
		return launch.Unresolved() == "" && (found.Exact || !packaged)
	}
	expand := strings.NewReplacer("GOOD", "npx -y good@1.0.0", "BAD", "npx -y other@latest").Replace
	for _, line := range []string{
		"GOOD", "(GOOD)", "cd /srv && exec GOOD $DIR --token ${TOKEN} 2>>log | tee out", "export A=$(cat key); A=1 GOOD # BAD",
		"npx a@1.0.0 & GOOD", "set -e; exec 2>log; timeout 5 nice -n 1 GOOD", "cd ~ && ${HOME}/bin/node a.js", "echo 'a & BAD'; GOOD",
		`docker run -v $(pwd):/a -v "$DIR":/b -e A=${B:-c} image:1.2.3`, "uvx good[cli]==1.0", `bash -o pipefail -c 'GOOD'`,
		"strace -f GOOD", "server --runner npx --port 80", "server docker bash",
	} {
		if !isPinned("sh", "-c", expand(line)) {
			t.Errorf("%s is not pinned", line)
		}
	}
	for _, line := range []string{
		"strace -f BAD", "nvm exec 20 BAD", "corepack pnpm dlx other", "docker exec box BAD", "ssh host 'BAD'",
		"op run -- sh -c 'GOOD & BAD'", `op run -- 'C:\Program Files\npx.cmd' other`,
		"GOOD & BAD", "(BAD)", "{ BAD; }", "! BAD", "GOOD |& BAD", "GOOD\nBAD", "GOOD $(BAD)", "GOOD `BAD`", "GOOD <(BAD)",
		"A=$(BAD) GOOD", "export A=$(BAD); GOOD", "GOOD >$(BAD)", "GOOD <<E\n$(BAD)\nE", "if true; then BAD; fi", "coproc BAD",
		"for i in 1; do BAD; done", "case a in a) BAD;; esac", "npx() { ./x; }; GOOD", `n\p"x" other`, `$'\x6epx' other`, "np? other",
		"$CMD", "${CMD}", `exec "$@"`, "env $CMD", "eval 'BAD'", "trap 'BAD' EXIT", "echo other | xargs npx", "env -S 'BAD'",
		"curl https://example.com | sh", "echo BAD | bash -s x", "sh <<E\nBAD\nE", ". ./env; GOOD", "./x & GOOD", "./echo; GOOD",
		"npm install other && node a.js", "timeout 5 ./x GOOD", `sh -c "GOOD $A"`, "bash -c -- 'BAD'", "GOOD ${A:-; BAD}", "GOOD 'a",
		"npx --cache $A good@1.0.0", "npx --cache {a,other} good@1.0.0", "echo $((A)); GOOD", "echo ${A@P}; GOOD",
		"PS4='$''(BAD)'; set -x; GOOD", "npx -p good@1.0.0 BAD", "npx -p good@1.0.0 -c 'good; BAD'", "pwsh -Command 'BAD'",
		`cmd /c 'GOOD & BAD'`, `cmd /c GOOD '&&' BAD`, `cmd /c "echo ' & BAD & echo '"`, "cmd /c %CMD%", "busybox sh -c 'BAD'",
	} {
		if isPinned("sh", "-c", expand(line)) {
			t.Errorf("%s passes as pinned", line)
		}
	}
}

func TestALauncherIsNotTheServer(t *testing.T) {
	for line, want := range map[string]string{
		"npx tsx@4.0.0 src/index.ts":                          "launcher",
		"uvx some-runner==1.0 run server.py:app":              "launcher",
		"npx supergateway@1.0.0 --stdio 'npx -y a@1.0.0'":     "launcher",
		"npx supergateway@1.0.0 --stdio 'npx -y a@latest'":    "launcher, not exact",
		"npx any@1.0.0 -- uvx a":                              "launcher, not exact",
		"npx -y @smithery/cli@1.2.3 run @example/search":      "launcher, not exact",
		"op run -- npx a@latest":                              "not exact",
		"op run -- npx a@1.0.0":                               "",
		"npx a@1.0.0 --config a.config.js --engine docker /a": "",
	} {
		launch := launchOfLine(t, line)
		var got []string
		if launch.ThroughLauncher() {
			got = append(got, "launcher")
			if _, err := launch.Installation(); err == nil {
				t.Errorf("%s can be locked", line)
			}
		}
		if found, _ := launch.Package(); !found.Exact {
			got = append(got, "not exact")
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestLaunchBridgeURL(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y mcp-remote@0.1.29 https://mcp.example/sse --debug":              "https://mcp.example/sse",
		"npx mcp-remote --resource https://other.example https://mcp.example/a": "https://mcp.example/a",
		"npx -p mcp-remote mcp-remote ${ENDPOINT}":                              "${ENDPOINT}",
		"/usr/bin/mcp-remote https://mcp.example":                               "https://mcp.example",
		"npx mcp-remote":                "",
		"npx fetch https://mcp.example": "",
	} {
		if got, ok := launchOfLine(t, line).BridgeURL(); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", line, got, ok, want)
		}
	}
}

func TestLaunchLoopback(t *testing.T) {
	for address, want := range map[string]bool{
		"http://127.0.0.2:80/mcp": true, "http://[::1]/": true, "https://LOCALHOST./": true, "http://a.localhost": true,
		"http://localhost.example.com": false, "http://127.0.0.1@example.com": false, "http://10.0.0.1": false, "": false,
	} {
		if got := (records.Launch{URL: address}).Loopback(); got != want {
			t.Errorf("%s: got %v", address, got)
		}
	}
}

func TestAPackageBesideTheServerMustBePinnedOrLocked(t *testing.T) {
	for line, want := range map[string]string{
		"uvx --with other good==1.0":                     "other",
		"uv tool run -w 'a[b,c]==1,other>1,<3' good@1.0": "other",
		"sh -c 'pipx run --with=other good==1.0'":        "other",
		"uvx --with other good":                          "good",
		"uvx --with other==2.0 good==1.0 --with flag":    "",
	} {
		launch := launchOfLine(t, line)
		if own, _ := launch.Package(); own.Name != "good" {
			t.Errorf("%s: the server is taken to be %s", line, own.Name)
		}
		if got, found := launch.Unpinned(); got.Name != want || found != (want != "") {
			t.Errorf("%s: got %q, want %q", line, got.Name, want)
		}
		launch.Tree = records.HashOf(nil)
		if got, _ := launch.Unpinned(); got.Name == "other" {
			t.Errorf("%s: the lock does not pin it", line)
		}
	}
}
