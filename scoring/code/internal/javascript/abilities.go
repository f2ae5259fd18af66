package javascript

import (
	"slices"
	"strings"

	"mcpadmit/scoring/code/internal/syntax"
)

// modules gives the kind of every function in a module.
var modules = map[string]syntax.Kind{
	"child_process": syntax.Process, "cluster": syntax.Process, "cross-spawn": syntax.Process,
	"execa": syntax.Process, "node-pty": syntax.Process, "open": syntax.Process, "shelljs": syntax.Process,

	"dgram": syntax.Network, "dns": syntax.Network, "http": syntax.Network, "http2": syntax.Network,
	"https": syntax.Network, "net": syntax.Network, "tls": syntax.Network, "axios": syntax.Network,
	"cross-fetch": syntax.Network, "got": syntax.Network, "ky": syntax.Network, "node-fetch": syntax.Network,
	"nodemailer": syntax.Network, "superagent": syntax.Network, "undici": syntax.Network, "ws": syntax.Network,

	"fs": syntax.Files, "fs-extra": syntax.Files, "graceful-fs": syntax.Files,

	"vm": syntax.Eval,
}

// functions gives the kind of single functions. An empty kind excepts one from its module.
var functions = map[string]syntax.Kind{
	"fetch": syntax.Network, "WebSocket": syntax.Network, "XMLHttpRequest": syntax.Network,
	"EventSource": syntax.Network, "navigator.sendBeacon": syntax.Network,

	"eval": syntax.Eval, "Function": syntax.Eval, "module._compile": syntax.Eval, "process.binding": syntax.Eval,
	"process.dlopen": syntax.Eval, "worker_threads.Worker": syntax.Eval, "WebAssembly.Module": syntax.Eval,
	"WebAssembly.compile": syntax.Eval, "WebAssembly.instantiate": syntax.Eval,

	"process.execve": syntax.Process, "Bun.spawn": syntax.Process, "Bun.spawnSync": syntax.Process,

	"net.isIP": "", "net.isIPv4": "", "net.isIPv6": "", "fs.constants": "", "http.STATUS_CODES": "",
	"http.METHODS": "", "http2.constants": "", "axios.isAxiosError": "", "Function.prototype": "",
	"Function.call": "", "Function.apply": "", "Function.bind": "", "Function.toString": "",
}

const (
	globalObject = "globalThis"
	environment  = "process.env"
)

var (
	globalObjects = []string{globalObject, "global", "window", "self"}
	// holders are the globals and modules of which only some members matter.
	holders = []string{"process", "navigator", "module", "worker_threads", "WebAssembly", "Bun"}
	// sameModule are the members that stand for their module.
	sameModule = []string{"default", "promises"}
	// everydayWords are module names that are too often plain strings.
	everydayWords = []string{"open", "got", "ws", "ky", "cluster"}
)

func isPowerful(specifier string) bool {
	name := strings.TrimSuffix(strings.TrimPrefix(specifier, "node:"), "/promises")
	return modules[name] != "" && !slices.Contains(everydayWords, name)
}

// allSites adds what the uses come to, now that every variable has its values.
func (w *walker) allSites() []syntax.Site {
	called := map[string]bool{}
	for _, u := range w.uses {
		site := u.site()
		if module, _, isMember := strings.Cut(site.Value, "."); site.Kind != "" || isMember && u.manner == isCalled {
			called[module] = true
		}
		if site.Kind != "" {
			w.sites = append(w.sites, site)
		}
	}
	// A module whose calls cannot be followed, as in a webpack bundle, is listed itself.
	for _, u := range w.uses {
		if name := u.reference.module; u.manner == isLoaded && modules[name] != "" && !called[name] {
			w.sites = append(w.sites, syntax.Site{Kind: modules[name], Value: name, Offset: u.offset})
		}
	}
	return w.sites
}

func (u use) site() syntax.Site {
	path := u.reference.resolve(longestChain)
	site := syntax.Site{Value: path, Offset: u.offset}
	kind, listed := functions[path]
	module, _, isMember := strings.Cut(path, ".")
	switch name, isVariable := strings.CutPrefix(path, environment+"."); {
	case isVariable:
		site.Kind, site.Value = syntax.Env, name
	case path == environment && u.manner != isStored:
		site.Kind, site.Value = syntax.Env, syntax.AnyVariable
	case u.manner != isCalled && (u.manner != isPassed || path == "Function" || !isMember && !listed):
	case listed:
		site.Kind = kind
	default:
		site.Kind = modules[module]
	}
	return site
}

// longestChain bounds the members and aliases that are followed, which keeps the work linear.
const longestChain = 24

// resolve returns a path such as fs.readFile or process.env.HOME, or "" for what is of no interest.
func (r *reference) resolve(depth int) string {
	var path string
	switch {
	case r == nil || depth == 0:
		return ""
	case r.variable != nil:
		return r.variable.resolve(depth - 1)
	case r.module != "":
		if modules[r.module] != "" || slices.Contains(holders, r.module) {
			path = r.module
		}
	case r.wrapped:
		// Bundlers pass each module through a helper.
		if parent := r.parent.resolve(depth - 1); modules[parent] != "" || slices.Contains(holders, parent) {
			path = parent
		}
	default:
		path = memberPath(r.parent.resolve(depth-1), r.member)
	}
	if path == "" {
		return r.otherwise.resolve(depth / 2)
	}
	return path
}

func memberPath(parent string, member []byte) string {
	if parent == "" || member == nil {
		return parent
	}
	name := string(member)
	switch {
	case parent == globalObject:
		return globalPath(name)
	case parent == environment:
		return parent + "." + name
	case strings.Contains(parent, "."), slices.Contains(sameModule, name):
		return parent
	case functions[parent] != "" && parent != "Function":
		return parent
	}
	return parent + "." + name
}

func globalPath(name string) string {
	switch {
	case slices.Contains(globalObjects, name):
		return globalObject
	case functions[name] != "" || slices.Contains(holders, name):
		return name
	}
	return ""
}

func (v *variable) resolve(depth int) string {
	if v.resolved {
		return v.path
	}
	v.resolved = true
	if v.id == 0 {
		v.path = globalPath(v.name)
	}
	for _, origin := range v.origins {
		// The value of an environment variable is a plain string.
		if path := origin.resolve(depth); v.path == "" && !strings.HasPrefix(path, environment+".") {
			v.path = path
		}
	}
	return v.path
}
