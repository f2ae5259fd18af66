package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/collect/clientconfig"
	"mcpadmit/records"
	"mcpadmit/records/store"
)

// register finds servers by launch, and names that are free.
type register struct {
	launches map[records.Hash][]*namedLaunch
	// taken is keyed by the prefix of secret variables, which two servers must never share.
	taken map[string]bool
}

// namedLaunch is one way to reach a stored server.
type namedLaunch struct {
	name   string
	launch records.Launch
	as     records.Context
}

func newRegister() register { return register{map[records.Hash][]*namedLaunch{}, map[string]bool{}} }

func loadRegister(tx *store.Tx) register {
	r := newRegister()
	for _, name := range store.Servers.Names(tx) {
		server, _ := store.Servers.Get(tx, name, "")
		r.taken[records.SecretVariable(name, "")] = true
		r.add(server)
		// Clients go on running the approved launch while another is under review.
		if review, _ := store.Reviews.Get(tx, name, ""); review.InForce != "" && review.Status != records.StatusApproved {
			if approved := tx.Terms(name, review.InForce).Launch; !clientconfig.Same(approved, server.Launch) {
				server.Launch = approved
				r.add(server)
			}
		}
	}
	return r
}

func (r register) add(server records.Server) {
	contexts := server.Contexts
	if !slices.ContainsFunc(contexts, func(as records.Context) bool { return clientconfig.Same(server.Launch, server.Launch.For(as)) }) {
		contexts = append(contexts, records.Context{Label: records.DefaultContext})
	}
	for _, as := range contexts {
		key := clientconfig.Key(server.Launch.For(as))
		r.launches[key] = append(r.launches[key], &namedLaunch{server.Name, server.Launch, as})
	}
}

// like lists the launches that an entry could be, for all that is stored of them.
func (r register) like(entry clientconfig.Entry) []*namedLaunch {
	return slices.DeleteFunc(slices.Clone(r.launches[clientconfig.Key(entry.Server.Launch)]), func(known *namedLaunch) bool {
		return !clientconfig.Same(known.launch.For(known.as), entry.Server.Launch)
	})
}

func (r register) reserve(wanted string) string {
	name := wanted
	for n := 2; r.taken[records.SecretVariable(name, "")]; n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	r.taken[records.SecretVariable(name, "")] = true
	return name
}

// isNumbered reports whether reserve could have made name from wanted.
func isNumbered(name, wanted string) bool {
	number, found := strings.CutPrefix(name, wanted+"-")
	return found && strings.Trim(number, "-0123456789") == ""
}

// likeness is how surely a configured server is a stored one. Removed values are not stored, so
// where they cannot be compared the name decides.
type likeness int

const (
	equalAndNamed likeness = iota
	equal
	named
	numbered
	equalButForCredentials
	unlike
)

type pairing struct {
	server   int
	known    *namedLaunch
	doubts   []clientconfig.Doubt
	likeness likeness
}

func (s Server) likenessTo(name string, doubts []clientconfig.Doubt) likeness {
	hasName := slices.ContainsFunc(s.entries, func(entry clientconfig.Entry) bool { return entry.Server.Name == name })
	switch {
	case len(doubts) == 0 && hasName:
		return equalAndNamed
	case len(doubts) == 0:
		return equal
	// Under its own name, a server with a renewed credential is still that server.
	case slices.ContainsFunc(doubts, func(doubt clientconfig.Doubt) bool { return doubt.Differs && !doubt.Credential }):
		return unlike
	case hasName:
		return named
	case slices.ContainsFunc(s.entries, func(entry clientconfig.Entry) bool { return isNumbered(name, entry.Server.Name) }):
		return numbered
	case slices.ContainsFunc(doubts, func(doubt clientconfig.Doubt) bool { return doubt.Differs || !doubt.Credential }):
		return unlike
	}
	return equalButForCredentials
}

// nameConfigured gives each server the name that it has in the register, or a free one. The
// servers are known to differ, so no two are taken for one stored launch.
func nameConfigured(servers []Server, r register) {
	var pairings []pairing
	for i := range servers {
		server := &servers[i]
		for _, known := range r.like(server.entry()) {
			doubts := server.entry().Doubts(known.launch, known.as)
			pairings = append(pairings, pairing{i, known, doubts, server.likenessTo(known.name, doubts)})
			server.others = append(server.others, known.name)
		}
	}
	slices.SortStableFunc(pairings, func(a, b pairing) int { return cmp.Compare(a.likeness, b.likeness) })
	claimed := map[*namedLaunch]bool{}
	for _, pair := range pairings {
		if server := &servers[pair.server]; pair.likeness != unlike && !server.Known && !claimed[pair.known] {
			server.Name, server.Known, server.Uncompared = pair.known.name, true, textsOf(pair.doubts)
			claimed[pair.known] = true
		}
	}
	for i := range servers {
		server := &servers[i]
		entry := server.entry()
		if server.Gated {
			server.Name = cmp.Or(entry.Gate.Name, entry.Server.Name)
		} else if !server.Known {
			server.Name = r.reserve(entry.Server.Name)
		}
		server.others = missingFrom([]string{server.Name}, server.others)
		entry = entry.Renamed(server.Name)
		server.Launch, server.Secrets = entry.Server.Launch.String(), entry.Secrets
	}
}

func textsOf(doubts []clientconfig.Doubt) (texts []string) {
	for _, doubt := range doubts {
		texts = append(texts, doubt.Text)
	}
	return texts
}

// nameOf finds a server again when it is imported, by when someone else may have added it.
func (r register) nameOf(server Server) (name string, known bool) {
	if server.Gated {
		return server.Name, server.Known && server.entry().Gate.Record == ""
	}
	for _, like := range r.like(server.entry()) {
		if like.name == server.Name || !known && !slices.Contains(server.others, like.name) {
			name, known = like.name, true
		}
	}
	return name, known
}
