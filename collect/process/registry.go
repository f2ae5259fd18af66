package process

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/collect/file"
	"mcpadmit/collect/internal/npmrc"
	"mcpadmit/records"
)

var (
	npmSetting       = regexp.MustCompile(`^(@[^:]+:registry|registry|proxy|https-proxy|noproxy|cafile|ca(\[\])?|strict-ssl)$`)
	npmTokenVariable = regexp.MustCompile(`^//[^=]+=\$\{(\w+)\}$`)
	pythonPrivate    = regexp.MustCompile(`(?im)^\s*[\w-]*(password|token|client-cert|cache-dir)[\w-]*\s*[=:].*$`)
	nugetPrivate     = regexp.MustCompile(`(?is)<(packageSourceCredentials|apikeys|clientCertificates|config)>.*?</(packageSourceCredentials|apikeys|clientCertificates|config)>`)
	certificateFile  = regexp.MustCompile(`(?m)^\s*(?:cafile|cert)\s*=\s*"?([^"\r\n]+)`)
)

// registryFiles are the user's registry settings without their credentials, by their place in a
// home. The package that a runner fetches can read whatever the runner can.
func (c *command) registryFiles(home string) map[string]string {
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	files := map[string]string{}
	switch installed, _ := c.launch.Package(); installed.Ecosystem {
	case records.EcosystemNPM:
		files[".npmrc"] = c.npmSettings(home)
	case records.EcosystemPyPI:
		pip := readFirst(os.Getenv("PIP_CONFIG_FILE"), filepath.Join(config, "pip", "pip.conf"), filepath.Join(home, ".pip", "pip.conf"), "/etc/pip.conf")
		uv := readFirst(os.Getenv("UV_CONFIG_FILE"), filepath.Join(config, "uv", "uv.toml"), "/etc/uv/uv.toml")
		files[".config/pip/pip.conf"] = pythonPrivate.ReplaceAllString(pip, "")
		files[".config/uv/uv.toml"] = pythonPrivate.ReplaceAllString(uv, "")
	case records.EcosystemNuGet:
		const place = ".nuget/NuGet/NuGet.Config"
		files[place] = nugetPrivate.ReplaceAllString(readFirst(filepath.Join(home, place)), "")
	}
	for name, text := range files {
		files[name] = withoutCredentials(text)
	}
	return files
}

// npmSettings keeps a token's line only if it refers to a variable that the launch declares.
func (c *command) npmSettings(home string) string {
	var kept strings.Builder
	// A project's file is left out: its cafile would choose what the sandbox may read.
	for _, setting := range npmrc.Read(records.Launch{Dir: home}) {
		line := setting.Key + "=" + setting.Value
		token := npmTokenVariable.FindStringSubmatch(line)
		if npmSetting.MatchString(setting.Key) || token != nil && c.declares(token[1]) {
			kept.WriteString(line + "\n")
		}
	}
	return kept.String()
}

// certificateFiles are the CAs that the environment and the registry settings name.
func (c *command) certificateFiles(settings map[string]string) []string {
	var paths []string
	for name, value := range c.env {
		if slices.Contains(certificateVariables, strings.ToUpper(name)) {
			paths = append(paths, filepath.SplitList(value)...)
		}
	}
	for _, text := range settings {
		for _, match := range certificateFile.FindAllStringSubmatch(text, -1) {
			paths = append(paths, strings.TrimSpace(match[1]))
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

func withoutCredentials(text string) string { return urlCredential.ReplaceAllString(text, "://") }

func readFirst(paths ...string) string {
	for _, path := range paths {
		if text, err := file.Read(path, file.Settings); err == nil {
			return string(text)
		}
	}
	return ""
}
