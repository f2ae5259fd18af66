package records_test

import (
	"strings"
	"testing"

	"mcpadmit/records"
)

func TestAVersionIsWrittenIntoTheLaunch(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @a/b --port 1":              "npx -y @a/b@2.0.0 --port 1",
		"cmd /c npx.cmd -y @a/b@^1 @a/b":    "cmd /c npx.cmd -y @a/b@2.0.0 @a/b",
		"npm exec --package=@a/b@next -- c": "npm exec --package=@a/b@2.0.0 -- c",
		"pnpm dlx x@npm:@a/b@=1.0.0":        "pnpm dlx x@npm:@a/b@2.0.0",
		"env A=1 npx @a/b":                  "another program starts its package runner",
		"npx -p @a/b -c c":                  "it runs a shell line",
		"npx github:a/b":                    "it installs from git",
		"npx @a/b@${V}":                     "a variable chooses its package",
		"node server.js":                    "it installs no package",
	} {
		launch, err := records.Launch{Command: strings.Fields(command)}.WithVersion("@a/b", "2.0.0")
		if err == nil && launch.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %s, %v; want %s", command, launch, err, want)
		}
	}
}
