package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"deps.dev/util/semver"
	"github.com/go-json-experiment/json"
	"golang.org/x/net/html"

	"mcpadmit/collect/source/internal/wheel"
	"mcpadmit/records"
)

// indexFile is one file of a project in a simple index.
type indexFile struct {
	Name string `json:"filename"`
	URL  string `json:"url"`
	// Yanked is true, or the reason.
	Yanked   any       `json:"yanked"`
	Uploaded time.Time `json:"upload-time"`
}

const maxProjectBytes = 64 << 20

// project lists a project's files in the first index that has it, as uv does.
func (p *pypi) project(ctx context.Context, name string) (r *registry, files []indexFile, err error) {
	indexes, err := p.indexes()
	for _, index := range indexes {
		r = index.registry
		files, err = readProject(ctx, r, wheel.Normalize(name))
		if !errors.Is(err, statusError(http.StatusNotFound)) {
			break
		}
	}
	if err != nil && r != nil {
		err = fmt.Errorf("cannot read %s from the index %s: %w; check the name and the index, then try again", name,
			r.base, err)
	}
	return r, files, err
}

// readProject reads the JSON of PEP 691 and 700, or the HTML of PEP 503 and 592.
func readProject(ctx context.Context, r *registry, name string) ([]indexFile, error) {
	body, err := r.get(ctx, r.base+"/"+name+"/", "application/vnd.pypi.simple.v1+json, text/html;q=0.1")
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	var page struct {
		Files []indexFile `json:"files"`
	}
	limited := io.LimitReader(body, maxProjectBytes)
	if strings.Contains(body.response.Header.Get("Content-Type"), "json") {
		err = json.UnmarshalRead(limited, &page, lenient)
	} else {
		page.Files, err = readLinks(limited)
	}
	for i, file := range page.Files {
		if address, err := body.response.Request.URL.Parse(file.URL); err == nil {
			page.Files[i].Name, page.Files[i].URL = cmp.Or(file.Name, path.Base(address.Path)), address.String()
		}
	}
	return page.Files, err
}

func readLinks(page io.Reader) (files []indexFile, err error) {
	tokens := html.NewTokenizer(page)
	for tokens.Next() != html.ErrorToken {
		tag := tokens.Token()
		var file indexFile
		for _, attribute := range tag.Attr {
			switch attribute.Key {
			case "href":
				file.URL = attribute.Val
			case "data-yanked":
				file.Yanked = true
			case "data-upload-time":
				file.Uploaded, _ = time.Parse(time.RFC3339, attribute.Val)
			}
		}
		if tag.Data == "a" && file.URL != "" {
			files = append(files, file)
		}
	}
	if errors.Is(tokens.Err(), io.EOF) {
		return files, nil
	}
	return nil, tokens.Err()
}

// version is the highest release that has a wheel. A pre-release counts only if there is no other.
func (p *pypi) version(ctx context.Context, wanted records.Package, before time.Time) (string, error) {
	_, files, err := p.project(ctx, wanted.Name)
	if err != nil {
		return "", err
	}
	asked := cmp.Or(wanted.Version, "latest")
	constraint, isExact := asked, !strings.ContainsAny(asked, "<>=*") && asked != "latest"
	if !strings.ContainsAny(asked[:1], "<>=!~") {
		constraint = "==" + asked
	}
	allowed, unparsed := semver.PyPI.ParseConstraint(constraint)
	var stable, early []string
	for _, file := range files {
		name, _ := wheel.Parse(file.Name)
		version, err := semver.PyPI.Parse(name.Version)
		switch {
		case err != nil, asked != "latest" && (unparsed != nil || !allowed.MatchVersionPrerelease(version)):
		case file.Yanked != nil && file.Yanked != false && !isExact, !before.IsZero() && file.Uploaded.After(before):
		case isPrerelease(name.Version):
			early = append(early, name.Version)
		default:
			stable = append(stable, name.Version)
		}
	}
	if len(stable) == 0 {
		stable = early
	}
	if len(stable) == 0 {
		return "", records.Invalidf("the index has no wheel of %s (%s), and %s; "+
			"check the version, or admit the server unlocked",
			wanted.Name, asked+asOf(before), whyWheels)
	}
	return slices.MaxFunc(stable, semver.PyPI.Compare), nil
}

const whyWheels = "a source distribution is refused, since building it runs its code"

// isPrerelease takes a version in its normal form, as a wheel's name has it.
func isPrerelease(version string) bool {
	public, _, _ := strings.Cut(version, "+")
	return strings.ContainsAny(public, "abcd")
}

func (p *pypi) download(ctx context.Context, locked records.LockedPackage) (io.ReadCloser, error) {
	r, files, err := p.project(ctx, locked.Name)
	if err != nil {
		return nil, err
	}
	name := locked.Wheels[0].File
	at := slices.IndexFunc(files, func(file indexFile) bool { return file.Name == name })
	if at < 0 {
		return nil, records.Invalidf("the index %s no longer lists %s; %s", r.base, name, orUnlocked)
	}
	body, err := r.get(ctx, files[at].URL, "*/*")
	if err != nil {
		return nil, fmt.Errorf("cannot download %s from the index %s: %w; try again", locked, r.base, err)
	}
	return body, nil
}
