package process

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
)

var (
	// runtimeVariables are what any runtime needs in order to start. None holds a secret.
	runtimeVariables = strings.Fields(`PATH HOME TMPDIR LANG LC_ALL LC_CTYPE TZ
		PYENV_ROOT PYENV_VERSION RBENV_ROOT VOLTA_HOME ASDF_DATA_DIR MISE_DATA_DIR JAVA_HOME DOTNET_ROOT
		APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA
		PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP TMP USERPROFILE WINDIR`)
	// certificateVariables name the CAs that a package runner must trust.
	certificateVariables = strings.Fields(`SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS NPM_CONFIG_CAFILE
		REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT`)
	// registryVariables lead a package runner to its registry. Tools read them in either case.
	registryVariables = strings.Fields(`HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
		NPM_CONFIG_REGISTRY NPM_CONFIG_PROXY NPM_CONFIG_HTTPS_PROXY NPM_CONFIG_NOPROXY NPM_CONFIG_STRICT_SSL
		COREPACK_NPM_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY
		PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST
		UV_INDEX UV_DEFAULT_INDEX UV_INDEX_URL UV_EXTRA_INDEX_URL UV_NATIVE_TLS UV_PYTHON_INSTALL_MIRROR`)
	// engineVariables lead a container client to its engine.
	engineVariables = strings.Fields(`DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG DOCKER_CERT_PATH DOCKER_TLS_VERIFY
		CONTAINER_HOST XDG_RUNTIME_DIR`)
)

// urlCredential matches the user and password in a URL.
var urlCredential = regexp.MustCompile(`://([^/\s"']+)@`)

// inherit copies the part of our environment that the child gets without declaring it.
func (c *command) inherit() {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if name = variableName(name); !c.inherits(name) {
			continue
		}
		c.env[name] = value
		for _, match := range urlCredential.FindAllStringSubmatch(value, -1) {
			secret := match[1][strings.IndexByte(match[1], ':')+1:]
			c.secrets.Add(secret, "***")
			if plain, err := url.PathUnescape(secret); err == nil {
				c.secrets.Add(plain, "***")
			}
		}
	}
}

func (c *command) inherits(name string) bool {
	switch upper := strings.ToUpper(name); {
	case slices.Contains(runtimeVariables, name):
		return true
	case c.container:
		return slices.Contains(engineVariables, name)
	default:
		return c.runner && (slices.Contains(registryVariables, upper) || slices.Contains(certificateVariables, upper))
	}
}

// unsetOptional reports a value that is only ${NAME:-}, for a variable that is not set. It stays
// unset, since many servers take "" for a value and fail on it.
func unsetOptional(value records.Template) bool {
	names := value.Variables()
	if len(names) != 1 || string(value) != "${"+names[0]+":-}" {
		return false
	}
	_, set := os.LookupEnv(names[0])
	return !set
}
