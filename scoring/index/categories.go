package index

import (
	"slices"
	"strings"
	"unicode"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/near"
)

// Category says what a server is for. It changes neither score nor rank.
type Category struct {
	Name string `json:"name"`
	// Examples are kinds of service that belong in it.
	Examples string `json:"examples"`
}

var categories = []Category{
	{"Productivity & Collaboration", "office suites, calendars, task boards"},
	{"Communication & Messaging", "mail, chat, calls, alerts"},
	{"Identity & Access Management", "sign-in, directories, secret vaults"},
	{"Security & Compliance", "scanners, threat defence, privacy tooling"},
	{"Developer Tools", "repositories, test runners, code search"},
	{"Cloud & Infrastructure", "machines, clusters, DNS, deploys"},
	{"Data & Analytics", "databases, warehouses, dashboards"},
	{"Observability & Monitoring", "logging, tracing, paging"},
	{"Sales & CRM", "contacts, leads, deals"},
	{"Customer Support", "tickets and service desks"},
	{"Marketing & Advertising", "ads, search ranking, social posts"},
	{"Finance & Payments", "banks, invoices, ledgers, market prices"},
	{"Content & Knowledge Management", "file stores, wikis, publishing systems"},
	{"Design & Media", "drawing, images, sound, film"},
	{"Search & Research", "search engines, crawlers, papers"},
	{"Automation & Integration", "workflow engines, tool gateways, bridges"},
	{"AI & Machine Learning", "model hosts, agent frameworks, agent memory"},
	{"Legal & Regulatory", "case law, contracts, statutes"},
	{"Human Resources", "applicants and staff records"},
	{"Business Operations", "ERP and back-office suites"},
}

// Categories lists the method's 20 functional categories.
func Categories() []Category { return slices.Clone(categories) }

// LookupCategory finds a category by its name, or by the start of any of its words if that fits
// only one. Case, punctuation and "and" do not matter: "dev", "crm" and "data-and-analytics" all work.
func LookupCategory(text string) (Category, error) {
	key := categoryKey(text)
	var names, fitting []string
	var fit Category
	for _, category := range categories {
		own := categoryKey(category.Name)
		if own == key {
			return category, nil
		}
		names = append(names, category.Name)
		if key != "" && strings.Contains(" "+own, " "+key) {
			fit, fitting = category, append(fitting, category.Name)
		}
	}
	switch len(fitting) {
	case 0:
		return Category{}, records.Invalidf("there is no category %q; %s", text, near.Hint(text, names, "choose one of "+strings.Join(names, ", ")))
	case 1:
		return fit, nil
	}
	return Category{}, records.Invalidf("%q fits more than one category; choose one of %s", text, strings.Join(fitting, ", "))
}

func categoryKey(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "and" }), " ")
}
