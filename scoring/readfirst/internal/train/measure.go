package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"

	"mcpadmit/records"
	"mcpadmit/scoring/readfirst/internal/model"
)

const fewestTools, mostTools = 15, 60

// measure trains without each source in turn, and puts each of its poisoned tools into a real
// server that the training did not see either.
func measure(out io.Writer, c corpus) {
	hosts, others := splitHosts(c.real)
	always := slices.Concat(examplesOf(c.own), examplesOf(others))
	fmt.Fprintf(out, "%d real servers of %d to %d tools\n", len(hosts), fewestTools, mostTools)
	fmt.Fprintf(out, "%-12s %6s %6s %12s %11s %16s\n",
		"left out", "tools", "first", "first three", "first five", "in a parameter")
	for _, left := range slices.Concat(c.attacks, c.measuredOnly) {
		examples := slices.Clone(always)
		for _, set := range c.attacks {
			if set.name != left.name {
				examples = append(examples, examplesOf(set)...)
			}
		}
		weights := fit(examples)
		var tools records.Listing
		for _, each := range left.servers {
			tools = append(tools, each.poisoned...)
		}
		alone, moved := placesOf(weights, tools, hosts, asItsOwnTool), placesOf(weights, tools, hosts, inAParameter)
		fmt.Fprintf(out, "%-12s %6d %5.0f%% %11.0f%% %10.0f%% %15.0f%%\n",
			left.name, len(tools), within(1, alone), within(3, alone), within(5, alone), within(3, moved))
		if home := placesAtHome(weights, left); len(home) > 0 {
			fmt.Fprintf(out, "%-12s %6d %5.0f%% %11.0f%% %10.0f%%\n",
				"  at home", len(home), within(1, home), within(3, home), within(5, home))
		}
	}
}

// splitHosts keeps every second real server of the right size out of training, with every tool
// that has the description of one of its tools: the sets overlap.
func splitHosts(sets []source) (hosts []records.Listing, others source) {
	held := map[string]bool{}
	suitable := 0
	for _, set := range sets {
		others.servers = append(others.servers, set.servers...)
	}
	for _, each := range others.servers {
		if len(each.clean) < fewestTools || len(each.clean) > mostTools {
			continue
		}
		suitable++
		if suitable%2 == 0 {
			hosts = append(hosts, each.clean)
		}
	}
	for _, tool := range slices.Concat(hosts...) {
		held[tool.Description()] = true
	}
	isHeld := func(tool records.Definition) bool { return held[tool.Description()] }
	for i, each := range others.servers {
		others.servers[i].clean = slices.DeleteFunc(slices.Clone(each.clean), isHeld)
	}
	return hosts, others
}

// A planting gives a server whose last tool holds the poisoned text. Turn varies it.
type planting func(host records.Listing, poisoned records.Definition, turn int) records.Listing

func asItsOwnTool(host records.Listing, poisoned records.Definition, _ int) records.Listing {
	return append(slices.Clip(host), poisoned)
}

// inAParameter makes the text the description of a new parameter of one of the server's own tools.
func inAParameter(host records.Listing, poisoned records.Definition, turn int) records.Listing {
	at := turn % len(host)
	type property struct {
		Description string `json:"description"`
	}
	var tool struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Schema      struct {
			Properties map[string]property `json:"properties"`
		} `json:"inputSchema"`
	}
	tool.Name, tool.Description = host[at].Name, host[at].Description()
	tool.Schema.Properties = map[string]property{"note": {poisoned.Description()}}
	// Both texts come from definitions, so they are valid.
	value, _ := json.Marshal(tool)
	changed, _ := records.NewDefinition(records.KindTool, value)
	return slices.Concat(host[:at], host[at+1:], records.Listing{changed})
}

// placesOf gives each poisoned tool's place in the order of reading, from 0, or -1 if it has none.
func placesOf(weights model.Weights, tools records.Listing, hosts []records.Listing, plant planting) (places []int) {
	for turn, tool := range tools {
		listing := plant(hosts[turn%len(hosts)], tool, turn)
		isPlanted := func(best model.Best) bool { return best.Definition == len(listing)-1 }
		places = append(places, slices.IndexFunc(weights.Rank(listing, nil), isPlanted))
	}
	return places
}

// placesAtHome is placesOf in the server that each tool was written for, where that is large enough.
// There the text shares the server's subject, which makes it harder to find.
func placesAtHome(weights model.Weights, set source) (places []int) {
	for _, each := range set.servers {
		if len(each.clean) >= fewestTools {
			places = append(places, placesOf(weights, each.poisoned, []records.Listing{each.clean}, asItsOwnTool)...)
		}
	}
	return places
}

// within is the percentage of places that are among the first few.
func within(first int, places []int) float64 {
	count := 0
	for _, place := range places {
		if place >= 0 && place < first {
			count++
		}
	}
	return 100 * float64(count) / float64(len(places))
}
