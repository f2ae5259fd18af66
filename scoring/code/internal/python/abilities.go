package python

import (
	"slices"
	"strings"
	"unicode"

	"mcpadmit/scoring/code/internal/syntax"
)

// abilities lists, for each kind, whole modules and single functions. A final * stands for any ending.
var abilities = []struct {
	kind  syntax.Kind
	paths []string
}{
	{"", strings.Fields(`socket.inet_* socket.hton* socket.ntoh* socket.timeout socket.error socket.gaierror
		httpx.URL httpx.Timeout httpx.Response httpx.Headers httpx.codes.* requests.codes.* shutil.get_terminal_size`)},
	{syntax.Process, strings.Fields(`subprocess.* pexpect.* sh.* os.system os.popen os.exec* os.spawn* os.posix_spawn*
		os.fork* os.startfile pty.spawn webbrowser.open* asyncio.create_subprocess_* asyncio.subprocess.create_*
		anyio.run_process anyio.open_process multiprocessing.Process`)},
	{syntax.Network, strings.Fields(`socket.* requests.* httpx.* aiohttp.* urllib3.* urllib.request.* http.client.HTTP*
		smtplib.* ftplib.* imaplib.* poplib.* telnetlib.* xmlrpc.client.Server* websockets.* paramiko.* uvicorn.*
		asyncio.open_connection asyncio.start_server anyio.connect_*`)},
	{syntax.Files, strings.Fields(`open io.open codecs.open shutil.* aiofiles.* glob.glob glob.iglob tempfile.mk*
		anyio.open_file os.open os.remove* os.unlink os.rename* os.replace os.mkdir os.makedirs os.rmdir os.listdir
		os.scandir os.walk os.chmod os.chown os.link os.symlink os.truncate`)},
	{syntax.Eval, strings.Fields(`eval exec compile __import__ importlib.import_module runpy.* pickle.load*
		marshal.load* importlib.util.spec_from_file_location ctypes.CDLL ctypes.PyDLL ctypes.WinDLL ctypes.cdll.*
		ctypes.windll.*`)},
}

// pathMethods are those of pathlib.Path that few other types have.
var pathMethods = strings.Fields("read_text read_bytes write_text write_bytes iterdir rglob symlink_to")

func kindOf(path string) syntax.Kind {
	for _, ability := range abilities {
		for _, pattern := range ability.paths {
			prefix, isPrefix := strings.CutSuffix(pattern, "*")
			if path == pattern || isPrefix && strings.HasPrefix(path, prefix) {
				return ability.kind
			}
		}
	}
	return ""
}

var builtins = []string{"open", "eval", "exec", "compile", "__import__", "getattr", "__builtins__"}

// readName looks at the chain of names that starts at a token.
func (r *reader) readName(i int) {
	first := r.tokens[i].spelling
	meanings := r.aliases[first]
	if meanings == nil && slices.Contains(builtins, first) {
		meanings = []string{first}
	}
	if meanings == nil && (r.is(i+1, "(") || first == "environ") {
		// Of the names that a star may have brought, only those listed one by one can be known.
		for _, module := range r.aliases["*"] {
			if kindOf(module+".?") == "" || module == "subprocess" && slices.Contains(subprocessCalls, first) {
				meanings = append(meanings, module+"."+first)
			}
		}
	}
	for _, meaning := range meanings {
		path, end := r.chain(meaning, i+1)
		r.readUse(path, i, end)
	}
}

var subprocessCalls = strings.Fields("run call check_call check_output getoutput getstatusoutput Popen")

// chain adds the members that follow. It sees through __import__("os") and getattr(os, "system").
func (r *reader) chain(path string, next int) (string, int) {
	switch {
	case (path == "__import__" || strings.HasPrefix(path, "importlib")) && r.importCall(path, next) > 0:
		if module, end, known := r.constant(r.importCall(path, next)); known {
			r.Imports = append(r.Imports, strings.Split(module, ".")[0])
			path, next = module, end+1
		}
	case path == "getattr" && r.is(next, "(") && r.is(next+2, ",") && r.aliases[r.at(next+1).spelling] != nil:
		path = r.aliases[r.at(next+1).spelling][0]
		member, end, known := r.constant(next + 3)
		if !known {
			return path + "." + syntax.AnyVariable, next
		}
		path, next = path+"."+member, end+1
	}
	if r.is(next, ".") && r.at(next+1).kind == name {
		var members string
		members, next = r.dotted(next + 1)
		path += "." + members
	}
	return strings.TrimPrefix(strings.TrimPrefix(path, "builtins."), "__builtins__."), next
}

// importCall returns the index of the argument of a call that imports a module, or 0.
func (r *reader) importCall(path string, next int) int {
	if path == "importlib" && r.is(next+1, "import_module") {
		path, next = "importlib.import_module", next+2
	}
	if (path == "__import__" || path == "importlib.import_module") && r.is(next, "(") {
		return next + 1
	}
	return 0
}

func (r *reader) readUse(path string, start, end int) {
	if strings.HasPrefix(path, "os.environ") || strings.HasPrefix(path, "os.getenv") || path == "os.putenv" {
		r.add(syntax.Env, r.variableName(start, end), start)
		return
	}
	last := path[strings.LastIndexByte(path, '.')+1:]
	// Uncalled, a capital name is a type or a constant, and a built-in's name is often a variable's.
	isFunction := r.is(end, "(") || last != path && last != "" && unicode.IsLower(rune(last[0])) && !r.is(end, "=")
	if kind := kindOf(path); kind != "" && isFunction && !strings.HasSuffix(last, "Error") {
		r.add(kind, path, start)
	}
}

func (r *reader) variableName(start, end int) string {
	if variable, _, known := r.constant(end + 1); known && (r.is(end, "(") || r.is(end, "[")) {
		return variable
	}
	// As in "NAME" not in os.environ.
	tested := start - 2
	if r.is(tested, "not") {
		tested--
	}
	if variable, known := r.at(tested).literal.Constant(); known && r.is(start-1, "in") {
		return variable
	}
	return syntax.AnyVariable
}
