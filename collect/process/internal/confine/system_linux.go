package confine

import (
	"path/filepath"
	"strings"
)

// systemPaths are what runtimes read. /etc is taken piecemeal, because root could read its keys.
// Landlock itself keeps the environment and memory of outside processes in /proc closed.
const systemPaths = `/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store /proc
	/sys/devices/system/cpu /sys/devices/system/node /sys/fs/cgroup /sys/kernel/mm
	/etc/ld.so.* /etc/ld-musl* /etc/alternatives /etc/passwd /etc/group /etc/nsswitch.conf /etc/os-release
	/etc/debian_version /etc/alpine-release /etc/lsb-release /etc/localtime /etc/timezone /etc/locale.alias /etc/mime.types
	/etc/hosts /etc/host.conf /etc/resolv.conf /etc/gai.conf /etc/services /etc/protocols
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/ca-bundle.pem /etc/ssl/openssl.cnf /etc/ca-certificates /var/lib/ca-certificates
	/etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/openssl.cnf /etc/crypto-policies
	/etc/python* /etc/java* /etc/perl /etc/php* /etc/dotnet /etc/fonts`

func presentSystemPaths() []string {
	var paths []string
	for pattern := range strings.FieldsSeq(systemPaths) {
		matches, _ := filepath.Glob(pattern)
		paths = append(paths, matches...)
	}
	return paths
}
