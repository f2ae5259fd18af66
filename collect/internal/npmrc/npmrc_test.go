package npmrc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpadmit/records"
)

func TestRegistryFollowsNPMsOrder(t *testing.T) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(strings.ToLower(name), "npm_config_") {
			t.Setenv(name, "")
		}
	}
	project, user := t.TempDir(), filepath.Join(t.TempDir(), "npmrc")
	t.Setenv("PATH", project)
	t.Setenv("npm_config_userconfig", user)
	t.Setenv("TEAM", "team")
	launch, wanted := records.Launch{Dir: project}, records.Package{Name: "@acme/docs"}
	write := func(path, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := (Config{}).Registry(t.Context(), wanted); err == nil || !strings.Contains(err.Error(), "MCPADMIT_NPM_URL") {
		t.Errorf("with no configuration: %v", err)
	}
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() {
			write(user, "; registry=https://old.example.com\nregistry = https://me:secret@user.example.com/\n//user.example.com/:_authToken=secret\n")
		}, "https://user.example.com/"},
		{func() { write(filepath.Join(project, ".npmrc"), `registry="https://${TEAM}.example.com" # ours`) }, "https://team.example.com"},
		{func() { t.Setenv("NPM_CONFIG_REGISTRY", "https://shell.example.com") }, "https://shell.example.com"},
		{func() { launch.Env = map[string]records.Template{"npm_config_registry": "https://env.example.com"} }, "https://env.example.com"},
		{func() { wanted.Registry = "https://flag.example.com" }, "https://flag.example.com"},
		{func() { write(user, "@acme:registry=https://scope.example.com\r\n") }, "https://scope.example.com"},
	} {
		step.change()
		if got, err := Read(launch).Registry(t.Context(), wanted); got != step.want || err != nil {
			t.Errorf("got %q (%v), want %q", got, err, step.want)
		}
	}
	write(user, "@acme:registry=https://scope.example.com/${TEAM}/")
	if got, err := Read(launch).Registry(t.Context(), wanted); err == nil {
		t.Errorf("a variable in the path was expanded: %s", got)
	}
}
