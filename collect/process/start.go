package process

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"mcpadmit/collect/process/internal/confine"
	"mcpadmit/collect/process/internal/spawn"
	"mcpadmit/records"
)

func (p *Process) start(c *command, opts Options) error {
	if opts.Confined {
		if err := CanConfine(c.launch, nil); err != nil {
			return err
		}
		return p.startConfined(c, opts)
	}
	reason := "it was started for use, not for listing"
	if opts.Sandbox {
		reason = c.unconfinedBecause()
	}
	switch {
	case reason == "":
		return p.startConfined(c, opts)
	case opts.Sandbox && c.hostsUnenforceable():
		return fmt.Errorf("the server may reach only certain hosts, and %s; "+
			"list it on Linux, or without limits after %s",
			reason, editCommand(p.name, "--no-sandbox"))
	}
	p.confinement = records.Confinement{
		Mechanism: records.Unsandboxed, Enforced: []string{},
		NotEnforced: []string{"any limit on files, the network or other processes: " + reason},
	}
	spec := spawn.Spec{Path: c.program, Args: c.args, Env: environ(c.env), Dir: c.dir, Stderr: p.stderr}
	if len(c.wrapper) > 0 {
		p.confinement.Mechanism = records.Wrapped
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

func (p *Process) startConfined(c *command, opts Options) error {
	// The folder from which a client starts the gate must not add to what was approved.
	c.ignoresFolder = c.launch.Dir == "" && (opts.Confined || c.launch.Tree != "")
	box, err := c.planSandbox()
	if err != nil {
		return err
	}
	if opts.Confined {
		box.policy.Strict, p.grace = true, finishGrace
	}
	box.policy.Egress.Refused = opts.Refused
	if p.scratch, err = newScratch(box.homeFiles); err != nil {
		err = fmt.Errorf("cannot make a scratch home: %w; point TMPDIR at a folder with room", err)
		return errors.Join(err, p.leaveSandbox())
	}
	p.namedPaths = c.namedPaths(box.withheld)
	switch err = p.enterSandbox(c, box, homePaths(c.launch, opts.Listed)); {
	case err == nil:
		return nil
	case errors.Is(err, confine.ErrNoNamespaces):
		err = fmt.Errorf("cannot limit the server to its hosts: %w; %s", err, namespaceCure())
	case opts.Confined:
		err = fmt.Errorf("cannot start %s in the sandbox that its record demands: %s",
			c.launch.Command[0], p.Redact(err.Error()))
	default:
		err = fmt.Errorf("cannot start %s in the sandbox: %s; %s",
			c.launch.Command[0], p.Redact(err.Error()), p.sandboxHint())
	}
	return errors.Join(err, p.leaveSandbox())
}

// enterSandbox mounts the scratch home at its usual path, which any number of servers can do at once.
// Without private mounts it makes the home there, if that path is free.
func (p *Process) enterSandbox(c *command, box *sandbox, homes []string) error {
	for _, home := range homes {
		if release, held := confine.HoldMountPoint(home); held {
			box.policy.ScratchAt = home
			if err := p.spawnConfined(c, box, home); !errors.Is(err, confine.ErrNoNamespaces) {
				p.releaseHome = release
				return err
			}
			box.policy.ScratchAt = ""
			release()
		}
		if os.Mkdir(home, 0o700) == nil {
			err := errors.Join(removeScratch(p.scratch), fillScratch(home, box.homeFiles))
			p.scratch = home
			if err != nil {
				return err
			}
			break
		}
	}
	return p.spawnConfined(c, box, p.scratch)
}

func (p *Process) spawnConfined(c *command, box *sandbox, home string) error {
	spec := spawn.Spec{
		// Python finds its virtual environment from its own name, which must hold in any directory.
		Path: c.program, Args: append([]string{c.program}, c.args[1:]...),
		Env: environ(c.sandboxEnv(box, home)), Dir: home, Stderr: p.stderr, Scratch: p.scratch,
	}
	if box.keepsDir {
		spec.Dir = c.dir
	}
	started, err := confine.Start(spec, box.policy)
	p.child, p.confinement, p.relay = started.Child, started.Confinement, started.Relay
	p.confinement.FixedHome = home == fixedHome(c.launch)
	return err
}

func (p *Process) leaveSandbox() error {
	if p.relay != nil {
		p.relay.Close()
	}
	if p.releaseHome != nil {
		p.releaseHome()
	}
	return removeScratch(p.scratch)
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
