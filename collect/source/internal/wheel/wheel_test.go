package wheel

import (
	"strings"
	"testing"
)

var (
	linux = Python{Minor: 12, Platform: "linux-x86_64", System: "2.28", Markers: map[string]string{
		"python_full_version": "3.12.4", "sys_platform": "linux", "platform_machine": "x86_64",
	}}
	alpine   = Python{Minor: 12, Platform: "linux-x86_64"}
	threaded = Python{Minor: 13, Flags: "t", Platform: "linux-x86_64", System: "2.28"}
	mac      = Python{Minor: 12, Platform: "macosx-10.9-universal2", System: "14.5", Markers: map[string]string{"platform_machine": "arm64"}}
	windows  = Python{Minor: 12, Platform: "win-amd64"}
)

func TestEachPythonTakesItsOwnWheel(t *testing.T) {
	// The last of each list is the one to take, unless it is "none".
	for _, c := range []struct {
		python Python
		tags   string
	}{
		{linux, "py2.py3-none-any"},
		{linux, "py3-none-any cp311-cp311-manylinux1_x86_64 cp38-abi3-manylinux1_x86_64 cp312-cp312-manylinux2014_x86_64"},
		{linux, "cp312-none-any cp312-cp312-manylinux_2_34_x86_64 cp312-cp312-musllinux_1_2_x86_64 py3-none-manylinux_2_28_x86_64"},
		{linux, "py2-none-any cp313-abi3-manylinux1_x86_64 cp312-cp312-manylinux2014_aarch64 pp310-pypy310_pp73-linux_x86_64 none"},
		{alpine, "cp312-cp312-manylinux2014_x86_64 cp312-cp312-musllinux_1_1_x86_64"},
		{threaded, "cp313-cp313-manylinux1_x86_64 cp38-abi3-manylinux1_x86_64 cp313-cp313t-manylinux1_x86_64"},
		{mac, "cp312-cp312-macosx_15_0_arm64 cp312-cp312-macosx_10_9_x86_64 cp312-cp312-macosx_10_9_universal2"},
		{windows, "cp312-cp312-win32 py3-none-any cp312-cp312-win_amd64"},
	} {
		var files []string
		for tag := range strings.FieldsSeq(c.tags) {
			// The best comes first, so that no tie can choose it.
			files = append([]string{"a-1.0-" + tag + ".whl"}, files...)
		}
		if got := c.python.Best(files); got != 0 && !strings.HasSuffix(c.tags, " none") || got != -1 && strings.HasSuffix(c.tags, " none") {
			t.Errorf("%s took number %d of %s", c.python.Platform, got, files)
		}
	}
}

func TestMarkers(t *testing.T) {
	for marker, want := range map[string]bool{
		"":                                true,
		"python_full_version < '3.9'":     false,
		"python_full_version == '3.12.*'": true,
		"python_full_version != '3.12.*'": false,
		"'86' in platform_machine and sys_platform not in 'win32 cygwin'":                       true,
		"sys_platform == 'win32' and platform_machine == 'ARM64' or sys_platform != \"darwin\"": true,
		"sys_platform == 'win32' and (platform_machine == 'ARM64' or sys_platform != 'darwin')": false,
	} {
		if got, err := linux.Needs(marker); got != want || err != nil {
			t.Errorf("%s gave %t, %v", marker, got, err)
		}
	}
	for _, marker := range []string{"unknown == 'a'", "(sys_platform == 'a'", "sys_platform ~ 'a'", "sys_platform"} {
		if _, err := linux.Needs(marker); err == nil {
			t.Errorf("%s was understood", marker)
		}
	}
}
