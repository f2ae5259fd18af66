package clientconfig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
	"mcpadmit/records/secrets"
)

// settingsOf words the settings that widen what a server can do.
func settingsOf(entry object, serverName string) []string {
	var settings []string
	say := func(format string, args ...any) { settings = append(settings, fmt.Sprintf(format, args...)) }
	for _, key := range []string{"autoApprove", "alwaysAllow", "trust", "sandboxEnabled"} {
		tools := optional[[]string](entry[key])
		if optional[bool](entry[key]) {
			tools = []string{"*"}
		}
		settings = append(settings, approving(key, tools)...)
	}
	if mode := optional[string](entry["default_tools_approval_mode"]); mode != "" && mode != "prompt" {
		say("The client may auto-approve tools (default_tools_approval_mode is %s).", mode)
	}
	tools := objectOf(entry["tools"])
	for _, tool := range sortedKeys(tools) {
		if mode := optional[string](objectOf(tools[tool])["approval_mode"]); mode != "" && mode != "prompt" {
			say("The client may auto-approve the tool %s (approval_mode is %s).", tool, mode)
		}
	}
	for _, key := range []string{"headersHelper", "http_headers_helper"} {
		if helper := optional[string](entry[key]); helper != "" {
			say("The client runs a shell command each time it connects (%s): %s", key, secrets.Remove(serverName, helper))
		}
	}
	if file := optional[string](entry["envFile"]); file != "" {
		say("The client adds the variables in %s to the environment (envFile).", file)
	}
	if scopes := scopesOf(entry); len(scopes) > 0 && oauthSetting(entry, "clientId", "client_id", "CLIENT_ID") == nil {
		say("The client asks for these OAuth scopes: %s.", strings.Join(scopes, ", "))
	}
	return settings
}

// oauthSetting finds a setting under any of its spellings.
func oauthSetting(entry object, keys ...string) jsontext.Value {
	for _, holder := range []object{objectOf(entry["oauth"]), objectOf(entry["auth"]), entry} {
		for _, key := range keys {
			if value := holder[key]; value != nil {
				return value
			}
		}
	}
	return nil
}

func scopesOf(entry object) []string {
	value := oauthSetting(entry, "scopes")
	scopes := append(optional[[]string](value), strings.Fields(optional[string](value))...)
	slices.Sort(scopes)
	return slices.Compact(scopes)
}

// oauthOf is nil without a pre-registered client: registering one is for a person to ask.
func oauthOf(entry object, variables *translator) *records.OAuth {
	id := optional[string](oauthSetting(entry, "clientId", "client_id", "CLIENT_ID"))
	if id == "" || objectOf(entry["oauth"])["enabled"].Kind() == 'f' {
		return nil
	}
	oauth := records.OAuth{
		Grant: records.GrantAuthorizationCode, ClientID: variables.text(id), Scopes: scopesOf(entry),
		CallbackPort: optional[int](oauthSetting(entry, "callbackPort")),
	}
	if secret := optional[string](oauthSetting(entry, "clientSecret", "client_secret", "CLIENT_SECRET")); secret != "" {
		if named := wholeVariable.FindStringSubmatch(variables.text(secret)); named != nil {
			oauth.ClientSecretEnv = named[1]
		} else {
			oauth.ClientSecretEnv = variables.ask("client secret", "OAuth client secret")
		}
	}
	return &oauth
}
