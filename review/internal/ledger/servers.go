package ledger

import (
	"cmp"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
)

// Registered is a server as it was stored.
type Registered struct {
	*admission.Case
	// Secrets are the literal secrets that became references. Each variable must be exported.
	Secrets []records.SecretReference
}

// AddIn registers a server, and lets then do more within the same action.
func (l *Ledger) AddIn(tx *store.Tx, entry *records.LogEntry, server records.Server, then func(*Action) error) (added Registered, err error) {
	if added.Secrets, err = admission.Normalize(&server); err != nil {
		return added, err
	}
	if other, taken := store.Servers.Get(tx, server.Name, ""); other.Team.Archived {
		return added, records.Invalidf("a server named %s is archived; bring it back with `mcpadmit archive %[1]s --undo`, or choose another name", server.Name)
	} else if taken {
		return added, records.Invalidf("a server named %s exists already; change it with `mcpadmit edit %[1]s`, or choose another name", server.Name)
	}
	store.Servers.Put(tx, server.Name, "", server)
	store.Reviews.Put(tx, server.Name, "", admission.NewReview(LoadPolicy(tx), entry.At))
	added.Case, err = l.ActIn(tx, entry, server.Name, func(a *Action) error {
		a.Note("%s", server.Launch)
		a.noteTeam(records.Team{})
		if then != nil {
			return then(a)
		}
		return nil
	})
	return added, err
}

// Register changes how the server is registered, and takes its secrets out.
func (a *Action) Register(change func(*records.Server) error) ([]records.SecretReference, error) {
	if err := change(&a.Server); err != nil {
		return nil, err
	}
	a.Server.Name = a.Name
	secrets, err := admission.Normalize(&a.Server)
	a.Server.Launch.Tree = a.treeAfterEdit()
	a.followLaunch()
	a.noteTeam(a.Before.Server.Team)
	return secrets, err
}

// noteTeam logs a change of people. Rewinding reads the note, so its words must not change.
func (a *Action) noteTeam(before records.Team) {
	if team := a.Server.Team; team != before {
		a.Note("reviewer %s, domain owner %s", cmp.Or(team.Reviewer, nobody), cmp.Or(team.Owner, nobody))
	}
}
