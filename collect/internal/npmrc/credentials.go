package npmrc

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"mcpadmit/collect/internal/redact"
	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

// Transport adds to each request the credential that is set for its host and path, if any.
func (c Config) Transport(next http.RoundTripper) http.RoundTripper {
	return web.Authorizing{Header: c.authorization, Next: next}
}

// authorization takes the setting with the longest path, as npm does.
func (c Config) authorization(address *url.URL) string {
	if address.Scheme != "https" && !records.IsLoopback(address.Hostname()) {
		return ""
	}
	for folder := path.Clean("/" + address.Path); ; folder = path.Dir(folder) {
		place := "//" + address.Host + strings.TrimSuffix(folder, "/")
		value := func(name string) string { return expanded(c.get(place+"/:"+name, c.get(place+":"+name, ""))) }
		password, _ := base64.StdEncoding.DecodeString(value("_password"))
		switch {
		case value("_authToken") != "":
			return "Bearer " + value("_authToken")
		case value("_auth") != "":
			return "Basic " + value("_auth")
		case len(password) > 0:
			return web.Basic(url.UserPassword(value("username"), string(password)))
		case folder == "/":
			return ""
		}
	}
}

// expanded is "" if the value refers to a variable that is not set.
func expanded(value string) string {
	value, err := records.Template(value).Expand(os.LookupEnv)
	if err != nil {
		return ""
	}
	return value
}

// Secrets are the credentials of every registry, for hiding in what npm prints.
func (c Config) Secrets() redact.Secrets {
	secrets := redact.Secrets{}
	for _, setting := range c {
		if key := strings.ToLower(setting.Key); strings.Contains(key, "_auth") || strings.HasSuffix(key, "_password") {
			secrets.Add(expanded(setting.Value), "***")
		}
	}
	return secrets
}
