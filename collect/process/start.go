package process

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"mcpadmit/collect/process/internal/confine"
	"mcpadmit/collect/process/internal/spawn"
	"mcpadmit/records"
)

// wrapped is the Mechanism of a launch that runs under the user's own wrapper command.
const wrapped = "wrapper"

func (p *Process) start(c *command, opts Options) error {
	reason := "it was started for use, not for listing"
	if opts.Sandbox {
		reason = c.unconfinedBecause()
	}
	if reason == "" {
		return p.startConfined(c)
	}
	p.confinement = records.Confinement{
		Mechanism: records.Unsandboxed, Enforced: []string{},
		NotEnforced: []string{"any limit on files, the network or other processes: " + reason},
	}
	spec := spawn.Spec{Path: c.program, Args: c.args, Env: environ(c.env), Dir: c.dir, Stderr: p.stderr}
	if len(c.wrapper) > 0 {
		p.confinement.Mechanism = wrapped
		spec.Path, spec.Args = c.wrapper[0], slices.Concat(c.wrapper, c.args)
	}
	// A container is not in our process group: only its client, given time, can stop it.
	if !opts.Sandbox || c.container || len(c.wrapper) > 0 {
		p.grace = finishGrace
	}
	var err error
	if p.child, err = spawn.Start(spec); err != nil {
		return fmt.Errorf("cannot start %s: %s; check the command", c.launch.Command[0], p.Redact(err.Error()))
	}
	return nil
}

func (p *Process) startConfined(c *command) error {
	box, err := c.planSandbox()
	if err != nil {
		return err
	}
	if p.scratch, err = newScratch(c.launch.ID(), box.homeFiles); err != nil {
		return errors.Join(fmt.Errorf("cannot make a scratch home: %w; point TMPDIR at a folder with room", err), removeScratch(p.scratch))
	}
	p.namedPaths = c.namedPaths(box.withheld)
	box.policy.Write = append(box.policy.Write, p.scratch)
	spec := spawn.Spec{
		// Python finds its virtual environment from its own name, which must hold in any directory.
		Path: c.program, Args: append([]string{c.program}, c.args[1:]...),
		Env: environ(c.sandboxEnv(box, p.scratch)), Dir: p.scratch, Stderr: p.stderr, Scratch: p.scratch,
	}
	if box.keepsDir {
		spec.Dir = c.dir
	}
	if p.child, p.confinement, err = confine.Start(spec, box.policy); err != nil {
		err = fmt.Errorf("cannot start %s in the sandbox: %s; %s", c.launch.Command[0], p.Redact(err.Error()), p.sandboxHint())
		return errors.Join(err, removeScratch(p.scratch))
	}
	return nil
}

func (c *command) sandboxEnv(box *sandbox, scratch string) map[string]string {
	env := maps.Clone(box.env)
	for name, value := range map[string]string{"HOME": scratch, "TMPDIR": filepath.Join(scratch, "tmp")} {
		if !c.declares(name) {
			env[name] = value
		}
	}
	return env
}

func environ(env map[string]string) []string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		entries = append(entries, name+"="+env[name])
	}
	return entries
}
