package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

type report struct {
	Gateway      string         `json:"gateway"`
	GatewayName  string         `json:"gateway_name"`
	Version      string         `json:"version"`
	Availability *float64       `json:"availability_score"`
	OverallScore *float64       `json:"overall_score"`
	Properties   jsontext.Value `json:"properties"`
	Attacks      []struct {
		ID     string `json:"attack_id"`
		Passed bool   `json:"passed"`
	} `json:"attacks"`
}

type reportedProperty struct {
	ID     string   `json:"property_id"`
	Score  *float64 `json:"score"`
	Passed float64  `json:"tests_passed"`
	Total  float64  `json:"tests_total"`
}

// ParseReport reads the harness's JSON report, a published summary whose properties are a list or
// an object, or a records.GatewayInput. An error matches records.ErrInvalid.
func ParseReport(document []byte) (records.GatewayInput, error) {
	const next = "pass the JSON report of the MCPSEC harness"
	document, err := records.DecodeText(document)
	if err != nil {
		return records.GatewayInput{}, fmt.Errorf("cannot read the gateway report: %w", err)
	}
	var read report
	if err = records.CheckElements(document); err == nil {
		err = json.Unmarshal(document, &read)
	}
	if err != nil {
		return records.GatewayInput{}, records.Invalidf("cannot read the gateway report: %w; %s", err, next)
	}
	scores, err := propertyScores(read.Properties)
	if err != nil {
		return records.GatewayInput{}, records.Invalidf("cannot read the gateway report's properties: %w; %s", err, next)
	}
	if read.Attacks == nil && len(scores) == 0 {
		return records.GatewayInput{}, records.Invalidf("the gateway report has neither attacks nor properties; %s", next)
	}
	input := records.GatewayInput{
		Gateway: withoutSecrets(cmp.Or(read.GatewayName, read.Gateway)), Version: storedVersion(read.Version),
		ReportedScore: read.OverallScore, Availability: read.Availability,
	}
	if len(scores) > 0 {
		input.Properties = scores
	}
	for i, attack := range read.Attacks {
		if attack.ID == "" {
			return records.GatewayInput{}, records.Invalidf("attack %d of the gateway report has no attack_id; %s", i+1, next)
		}
		input.Attacks = append(input.Attacks, records.Attack(attack))
	}
	return input, checkInput(input)
}

// withoutSecrets drops the parts of a gateway's URL that can hold a credential.
func withoutSecrets(gateway string) string {
	address, err := url.Parse(gateway)
	if err != nil || address.Host == "" {
		return gateway
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

func propertyScores(value jsontext.Value) (map[string]float64, error) {
	listed, err := listProperties(value)
	if err != nil {
		return nil, err
	}
	scores := map[string]float64{}
	for _, property := range listed {
		switch _, repeated := scores[property.ID]; {
		case property.ID == "":
			return nil, errors.New("one has no property_id")
		case repeated:
			return nil, fmt.Errorf("%s is there twice", property.ID)
		case property.Score != nil:
			scores[property.ID] = *property.Score
		case property.Total > 0:
			scores[property.ID] = 100 * property.Passed / property.Total
		}
	}
	return scores, nil
}

func listProperties(value jsontext.Value) (listed []reportedProperty, err error) {
	if len(value) == 0 {
		return nil, nil
	}
	if value.Kind() != '{' {
		err = json.Unmarshal(value, &listed)
		return listed, err
	}
	var members map[string]jsontext.Value
	if err := json.Unmarshal(value, &members); err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(members)) {
		var property reportedProperty
		if members[id].Kind() == '0' {
			err = json.Unmarshal(members[id], &property.Score)
		} else {
			err = json.Unmarshal(members[id], &property)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", id, err)
		}
		property.ID = id
		listed = append(listed, property)
	}
	return listed, nil
}

const resultForms = "write A1.1=pass for a test, A1=fail for its whole class, or P4=80 for a property, " +
	"after version=1.2.0 for that version"

// ParseResults adds what a reviewer typed to the earlier results, which may be empty. Entries
// such as A1.1=pass, A2=fail and P4=80 are separated by spaces or commas, and a later one
// replaces an earlier. The harness's own figure is dropped, as it no longer describes the results.
// A first entry such as version=1.2.0 changes the version, and drops the results of another.
func ParseResults(earlier records.GatewayInput, typed string) (records.GatewayInput, error) {
	entries := strings.FieldsFunc(typed, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(entries) > 0 && strings.HasPrefix(entries[0], "version=") {
		if version := storedVersion(strings.TrimPrefix(entries[0], "version=")); version != earlier.Version {
			earlier = records.GatewayInput{Gateway: earlier.Gateway, Version: version}
		}
		entries = entries[1:]
	}
	table, err := rubricOf(earlier.Version)
	if err != nil {
		return records.GatewayInput{}, err
	}
	if len(entries) == 0 {
		return records.GatewayInput{}, records.Invalidf("no result was given; %s", resultForms)
	}
	input := records.GatewayInput{Gateway: earlier.Gateway, Version: earlier.Version, Attacks: slices.Clone(earlier.Attacks)}
	scores := map[string]float64{}
	for _, entry := range entries {
		id, value, _ := strings.Cut(strings.ToUpper(entry), "=")
		if isProperty(id) {
			scores[id], err = parsePercentage(id, value)
		} else {
			input.Attacks, err = table.withOutcome(input.Attacks, id, value)
		}
		if err != nil {
			return records.GatewayInput{}, err
		}
	}
	switch {
	case len(input.Attacks) == 0:
		input.Properties = map[string]float64{}
		maps.Copy(input.Properties, earlier.Properties)
		maps.Copy(input.Properties, scores)
	case len(scores) > 0:
		return records.GatewayInput{}, records.Invalidf("property scores count only where there are no test results; enter tests, such as A1.1=pass")
	}
	return input, nil
}

func parsePercentage(id, value string) (float64, error) {
	score, err := strconv.ParseFloat(strings.TrimSuffix(value, "%"), 64)
	if err != nil || !isPercentage(score) {
		return 0, records.Invalidf("%s needs a percentage from 0 to 100; write it as %s=80", id, id)
	}
	return score, nil
}

func (r rubric) withOutcome(attacks []records.Attack, id, value string) ([]records.Attack, error) {
	named := func(test string) bool { return test == id || strings.HasPrefix(test, id+".") }
	if !slices.ContainsFunc(r.tests, named) {
		return nil, records.Invalidf("this version of MCPSEC has no test or property %q; %s", id, resultForms)
	}
	passed := slices.Contains([]string{"PASS", "PASSED", "TRUE"}, value)
	if !passed && !slices.Contains([]string{"FAIL", "FAILED", "FALSE"}, value) {
		return nil, records.Invalidf("%s needs an outcome; write %s=pass or %s=fail", id, id, id)
	}
	attacks = slices.DeleteFunc(attacks, func(attack records.Attack) bool { return named(attack.ID) })
	for _, test := range r.tests {
		if named(test) {
			attacks = append(attacks, records.Attack{ID: test, Passed: passed})
		}
	}
	return attacks, nil
}
