package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/collect/clientconfig"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/lists"
)

// mostCompared is how many launches under one key a server is compared with. Thousands can differ only
// in a removed value, and the cost must not grow with their square. Past it, only equal values or names match.
const mostCompared = 16

// searchKey finds the launches that could be a server's. Launch is a clientconfig.Key; of the rest, at most one is set.
type searchKey struct {
	launch, values records.Hash
	name, stem     string
}

// register finds servers by launch, and names that are free.
type register struct {
	launches map[searchKey][]*namedLaunch
	servers  map[string]records.Launch
	// taken is keyed by the prefix of secret variables, which two servers must never share. It has the
	// last number that was tried for the name.
	taken map[string]int
}

// namedLaunch is one way to reach a stored server.
type namedLaunch struct {
	name   string
	launch records.Launch
	as     records.Context
}

func newRegister() register {
	return register{map[searchKey][]*namedLaunch{}, map[string]records.Launch{}, map[string]int{}}
}

// stem is a name without the numbers that reserve adds.
func stem(name string) string { return strings.TrimRight(name, "-0123456789") + "-" }

func loadRegister(tx *store.Tx) register {
	r := newRegister()
	for _, name := range store.Servers.Names(tx) {
		server, _ := store.Servers.Get(tx, name, "")
		r.servers[name], r.taken[records.SecretVariable(name, "")] = server.Launch, 1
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
	addsNothing := func(as records.Context) bool { return clientconfig.Same(server.Launch, server.Launch.For(as)) }
	if !slices.ContainsFunc(contexts, addsNothing) {
		contexts = append(contexts, records.Context{Label: records.DefaultContext})
	}
	for _, as := range contexts {
		known, launch := &namedLaunch{server.Name, server.Launch, as}, clientconfig.Key(server.Launch.For(as))
		for _, key := range []searchKey{
			{launch: launch}, {launch: launch, name: server.Name}, {launch: launch, stem: stem(server.Name)},
			{launch: launch, values: clientconfig.ValuesKey(server.Launch, as)},
		} {
			r.launches[key] = append(r.launches[key], known)
		}
	}
}

// like lists the first launches under a key that an entry could be, for all that is stored of them.
// Those that isUsed are dropped from the key for good.
func (r register) like(entry clientconfig.Entry, key searchKey, isUsed func(*namedLaunch) bool) []*namedLaunch {
	var free []*namedLaunch
	all, seen := r.launches[key], 0
	for ; seen < len(all) && len(free) < mostCompared; seen++ {
		if !isUsed(all[seen]) {
			free = append(free, all[seen])
		}
	}
	if seen > len(free) {
		r.launches[key] = all[seen-len(free):]
		copy(r.launches[key], free)
	}
	return slices.DeleteFunc(free, func(known *namedLaunch) bool {
		return !clientconfig.Same(known.launch.For(known.as), entry.Server.Launch)
	})
}

func noneUsed(*namedLaunch) bool { return false }

func (r register) reserve(wanted string) string {
	name, counter := wanted, records.SecretVariable(wanted, "")
	for r.taken[records.SecretVariable(name, "")] > 0 {
		r.taken[counter]++
		name = fmt.Sprintf("%s-%d", wanted, r.taken[counter])
	}
	r.taken[records.SecretVariable(name, "")] = 1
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

func (s Server) likenessTo(name string, doubts []clientconfig.Doubt) likeness {
	hasName := slices.ContainsFunc(s.compared(), func(entry clientconfig.Entry) bool { return entry.Server.Name == name })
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
	case slices.ContainsFunc(s.compared(), func(entry clientconfig.Entry) bool { return isNumbered(name, entry.Server.Name) }):
		return numbered
	case slices.ContainsFunc(doubts, func(doubt clientconfig.Doubt) bool { return doubt.Differs || !doubt.Credential }):
		return unlike
	}
	return equalButForCredentials
}

// keysFor are the keys under which the launches of one likeness are found.
func (s Server) keysFor(wanted likeness) (keys []searchKey) {
	for _, entry := range s.compared() {
		key := searchKey{launch: s.key}
		switch wanted {
		case equalAndNamed, named:
			key.name = entry.Server.Name
		case equal:
			key.values = entry.ValuesKey()
		case numbered:
			key.stem = stem(entry.Server.Name)
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// claim gives the server the first free launch that is at least as like it as wanted.
func (s *Server) claim(r register, wanted likeness, claimed map[*namedLaunch]bool) {
	for _, key := range s.keysFor(wanted) {
		for _, known := range r.like(s.entry(), key, func(known *namedLaunch) bool { return claimed[known] }) {
			if doubts := s.entry().Doubts(known.launch, known.as); s.likenessTo(known.name, doubts) <= wanted {
				s.Name, s.Known, s.Uncompared, claimed[known] = known.name, true, textsOf(doubts), true
				return
			}
		}
	}
}

// nameConfigured gives each server the name that it has in the register, or a free one. The
// servers are known to differ, so no two are taken for one stored launch.
func nameConfigured(servers []Server, r register) {
	for i := range servers {
		server := &servers[i]
		if stored, exists := r.servers[server.entry().Server.Name]; exists {
			for at, entry := range server.entries {
				server.entries[at] = entry.Like(stored)
			}
			server.key = clientconfig.Key(server.entry().Server.Launch)
		}
		server.others, server.registered = nil, r.servers
		key := searchKey{launch: server.key, values: server.entry().ValuesKey()}
		for _, known := range r.like(server.entry(), key, noneUsed) {
			server.others = append(server.others, known.name)
		}
	}
	claimed := map[*namedLaunch]bool{}
	for wanted := range unlike {
		for i := range servers {
			if server := &servers[i]; !server.Known && len(r.launches[searchKey{launch: server.key}]) > 0 {
				server.claim(r, wanted, claimed)
			}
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

func textsOf(doubts []clientconfig.Doubt) []string {
	return lists.Map(doubts, func(doubt clientconfig.Doubt) string { return doubt.Text })
}

// nameOf finds a server again when it is imported, by when someone else may have added it.
func (r register) nameOf(server Server) (name string, known bool) {
	if server.Gated {
		return server.Name, server.Known && server.entry().Gate.Record == ""
	}
	if len(r.like(server.entry(), searchKey{launch: server.key, name: server.Name}, noneUsed)) > 0 {
		return server.Name, true
	}
	wasThere := func(known *namedLaunch) bool {
		_, found := server.registered[known.name]
		return found
	}
	if added := r.like(server.entry(), searchKey{launch: server.key}, wasThere); len(added) > 0 {
		return added[0].name, true
	}
	return "", false
}
