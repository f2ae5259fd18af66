package source

import "testing"

func TestAnExtraneousPackageIsNotLocked(t *testing.T) {
	file := lockfile{Packages: map[string]lockEntry{
		"":                  {Dependencies: map[string]string{"app": "1.0.0"}},
		"node_modules/app":  {Version: "1.0.0"},
		"node_modules/peer": {Version: "5.0.0", Extraneous: true},
	}}
	packages, err := file.packages()
	if err != nil || len(packages) != 1 || packages[0].Name != "app" {
		t.Errorf("got %v, %v", packages, err)
	}
}
