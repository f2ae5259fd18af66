package main

import (
	"fmt"
	"maps"
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review"
)

func (a *app) importUsage(w *review.Workbench, name, path string) error {
	log, err := a.open(path)
	if err != nil {
		return err
	}
	defer log.Close()
	imported, err := w.ImportUsage(name, log)
	if err != nil {
		return err
	}
	if imported.Damaged > 0 {
		a.log.warn("passed over %s that cannot be read", records.Count(imported.Damaged, "line"))
	}
	if imported.OtherRecords > 0 {
		a.log.warn("passed over %s on other records of %s", records.Count(imported.OtherRecords, "line"), name)
	}
	list := listEvidence(imported.Case)
	return result(a, list, func(p *printer) {
		p.heading("Recorded for %s: %s", name, list.Usage)
		p.fields(usageFields(*list.Usage))
	})
}

func usageFields(usage records.Usage) []field {
	var calls []string
	for _, tool := range slices.Sorted(maps.Keys(usage.Calls)) {
		calls = append(calls, fmt.Sprintf("%s (%d)", tool, usage.Calls[tool]))
	}
	return []field{
		{label: "period", text: moment(usage.From) + " to " + moment(usage.To)},
		{label: "called", text: safe.Line(join(calls))},
		{"never called", safe.Line(join(usage.NeverCalled)), toneWarn},
		refusedHostsField(usage.RefusedHosts),
	}
}

func refusedHostsField(refused []records.RefusedHost) field {
	return field{"hosts refused", each(mapped(refused, records.RefusedHost.String)), toneWarn}
}
