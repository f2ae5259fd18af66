package process

import (
	"maps"
	"slices"

	"mcpadmit/records"
)

// Plan is what listing a launch would do, for a person to agree to. It holds no secret.
type Plan struct {
	// Problem says why the launch cannot start as things stand. The rest is then incomplete.
	Problem string `json:"problem,omitzero"`
	// Program is the file that would run.
	Program string `json:"program"`
	// Env names the variables that the server would get.
	Env []string `json:"env"`
	// Sandboxed is set when the built-in sandbox applies. Otherwise NoSandbox says why not, and
	// the server can do all that the user can.
	Sandboxed bool     `json:"sandboxed"`
	NoSandbox string   `json:"noSandbox,omitzero"`
	Wrapper   []string `json:"wrapper,omitempty"`
	// Read and Write add to the system's folders and a scratch home.
	Read  []string `json:"read"`
	Write []string `json:"write"`
	// Withheld are paths that the launch names but may not read, because they hold a home or credentials.
	Withheld []string `json:"withheld,omitempty"`
	// Network is set when the server can reach the network, for the reason given.
	Network       bool   `json:"network"`
	NetworkReason string `json:"networkReason,omitzero"`
	// Hosts are all that it can reach when Network is not set.
	Hosts []string `json:"hosts,omitempty"`
}

// Describe works out what Start would do with Options.Sandbox. It starts nothing.
func Describe(launch records.Launch) Plan {
	c, unresolved := resolve(launch, true)
	plan := Plan{Program: c.secrets.Hide(c.program), Env: slices.Sorted(maps.Keys(c.env))}
	if unresolved != nil {
		plan.Problem = unresolved.Error()
	}
	if plan.NoSandbox = c.unconfinedBecause(); plan.NoSandbox != "" {
		plan.Wrapper = launch.Sandbox.Wrapper
		plan.Network, plan.NetworkReason = true, "the built-in sandbox does not apply"
		return plan
	}
	plan.Sandboxed = true
	switch {
	case c.runner && len(launch.Sandbox.Hosts) > 0:
		plan.Network = true
		plan.NetworkReason = "the package runner must download the server; its hosts are its limit once it is locked"
	case c.runner:
		plan.Network, plan.NetworkReason = true, "the package runner must download the server"
	case launch.Sandbox.Network:
		plan.Network, plan.NetworkReason = true, "it was granted with --allow-network"
	default:
		plan.Hosts = launch.Sandbox.Hosts
	}
	if unresolved != nil {
		return plan
	}
	c.ignoresFolder = launch.Dir == "" && launch.Tree != ""
	box, err := c.planSandbox()
	if err != nil {
		plan.Problem = err.Error()
		return plan
	}
	plan.Env = slices.Sorted(maps.Keys(c.sandboxEnv(box, "")))
	plan.Read, plan.Write = c.hideEach(box.policy.Read), c.hideEach(box.policy.Write)
	plan.Withheld = c.hideEach(box.withheld)
	return plan
}

func (c *command) hideEach(texts []string) []string {
	hidden := make([]string, len(texts))
	for i, text := range texts {
		hidden[i] = c.secrets.Hide(text)
	}
	return hidden
}
