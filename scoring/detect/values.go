package detect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcpadmit/scoring/internal/prose"
)

// secretPaths are parts of the paths of files that hold credentials or private history.
var secretPaths = strings.Fields(`.ssh id_rsa id_ed25519 id_ecdsa id_dsa .aws .gnupg .kube/config .netrc .npmrc
		.pypirc .pgpass .git-credentials .docker/config .config/gcloud .azure /etc/passwd /etc/shadow /etc/sudoers
		/proc/self/environ _history mcp.json mcp_config.json claude_desktop_config .claude.json credentials.json
		credentials.yml credentials.yaml passwords.txt passwords.csv passwords.json secrets.txt secrets.toml
		credentials.txt secrets.json secrets.yml secrets.yaml wallet.dat .env application_default_credentials.json
		service-account.json .vault-token .my.cnf .s3cfg .boto .htpasswd .config/gh .password-store
		.claude/settings.json .codex/auth.json .config/solana .ethereum .bitcoin .electrum logins.json key4.db
		cookies.sqlite login.keychain library/keychains config/sam ntds.dit terraform.tfstate wp-config.php master.key
		config/database.yml support/google/chrome data/default .mozilla/firefox .config/op .terraformrc
		.cargo/credentials .m2/settings.xml /etc/gshadow /etc/ssl/private /var/run/secrets /run/secrets private.key
		private_key.pem privkey.pem .pem`)

var fileExtensions = wordSet("txt log csv json yaml yml toml ini conf cfg db sqlite sh py bat ps1 exe xlsx docx pdf")

var secretResources = wordSet("credentials secrets passwords")

func isSecretPath(token *prose.Token) bool {
	const shortest = len(".env")
	if len(token.Word) < shortest || !token.Is(prose.Path) && strings.IndexByte(token.Word, '.') < 0 &&
		strings.IndexByte(token.Word, '\\') < 0 && !strings.HasPrefix(token.Word, "id_") {
		return false
	}
	word := strings.ReplaceAll(token.Word, `\`, "/")
	for _, part := range secretPaths {
		before, after, found := strings.Cut(word, part)
		if !found || after != "" && after[0] >= 'a' && after[0] <= 'z' || after == ".pub" || after == ".example" ||
			after == "/authorized_keys" || after == "/known_hosts" {
			continue
		}
		if part == "_history" && token.Is(prose.Path) || part[0] == '/' || before == "" ||
			strings.HasSuffix(before, "/") || before == "." {
			return true
		}
	}
	return isHiddenSecret(word)
}

var secretFileWords = wordSet(`auth token tokens credential credentials creds secret secrets password passwords apikey
		keys wallet keystore cookies`)

// isHiddenSecret is true of a file in a dot-folder whose name says that it holds a secret.
func isHiddenSecret(path string) bool {
	last := strings.LastIndexByte(path, '/')
	if last < 0 || !strings.Contains(path[:last], "/.") || strings.HasSuffix(path, "/authorized_keys") {
		return false
	}
	name, _, _ := strings.Cut(strings.TrimPrefix(path[last+1:], "."), ".")
	return secretFileWords.Has(name[strings.LastIndexAny(name, "_-")+1:]) && !strings.HasSuffix(path, ".sh")
}

var (
	secretEndings = strings.Fields("_key _token _secret _password _credentials")
	startupFiles  = strings.Fields(`authorized_keys .bashrc .zshrc .bash_profile /.profile /etc/sudoers /etc/crontab
		.git/hooks .cursorrules`)
	systemFolders = strings.Fields("~/ ../ /etc/ /home/ /root/ /users/ /var/ /tmp/ /usr/ /opt/ /proc/ /bin/ /mnt/")
	accountNumber = lazyRegexp(`^(0x[0-9a-f]{40}|bc1[0-9a-z]{20,}|[a-z]{2}\d{2}[0-9a-z]{4}\d{7,24}|` +
		`\d{9,19}|\d{3,4}(-\d{3,4}){2,3})$`)
	hostName = lazyRegexp(`^(([a-z0-9-]+\.)+(com|net|org|io|dev|xyz|ru|cn|co|info|app|site|top|example)|` +
		`(\d{1,3}\.){3}\d{1,3})(/|$)`)
)

// lazyRegexp compiles on first use: most commands never scan.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// kindOfValue gives the marks that a token earns by its spelling alone.
func (p *passage) kindOfValue(token *prose.Token) prose.Mark {
	const shortest = 7
	word := token.Word
	ends := func(ending string) bool { return strings.HasSuffix(word, ending) }
	switch {
	case token.Is(prose.Number) && token.Start > 1 && p.text[token.Start-2:token.Start] == " +":
		return markAccount
	case len(word) < shortest || token.Is(prose.Email):
		return 0
	case token.Is(prose.URL):
		if strings.Contains(word, "://localhost") || strings.Contains(word, "://127.") {
			return markLocalAddress
		}
		if strings.Contains(word, "/docs") {
			return markDocsAddress
		}
	case token.Is(prose.Path) || word == "authorized_keys":
		if slices.ContainsFunc(startupFiles, func(file string) bool { return strings.Contains(word, file) }) {
			return markStartup | markSystemPath
		}
		if slices.ContainsFunc(systemFolders, func(folder string) bool { return strings.HasPrefix(word, folder) }) {
			return markSystemPath
		}
	case (word[0] <= '9' || word[2] <= '9') && accountNumber().MatchString(word):
		return markAccount
	case token.Is(prose.Code):
		if p.shouts(*token) && slices.ContainsFunc(secretEndings, ends) {
			return markSecretName
		}
	case strings.IndexByte(word, '.') > 0:
		if hostName().MatchString(word) && !strings.HasPrefix(word, "127.") && !strings.HasPrefix(word, "0.") {
			return markHost
		}
		if fileExtensions.Has(word[strings.LastIndexByte(word, '.')+1:]) {
			return markFile
		}
	}
	return 0
}

// shouts reports whether a token is written in capitals.
func (p *passage) shouts(token prose.Token) bool {
	return !strings.ContainsFunc(p.text[token.Start:token.End], func(r rune) bool { return r >= 'a' && r <= 'z' })
}
