package code

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"mcpadmit/scoring/code/internal/javascript"
	"mcpadmit/scoring/code/internal/python"
	"mcpadmit/scoring/code/internal/syntax"
)

// readers has the reader of each language that is more than text.
var readers = map[string]syntax.Reader{
	languageJavaScript: javascript.Read,
	languagePython:     python.Read,
}

// Request is a job for Parse. It and Parsed are only to be carried, as by encoding/gob.
type Request struct {
	File    File
	Options syntax.Options
}

// Parsed is what Parse found.
type Parsed struct{ Result syntax.Result }

// Parse reads a file of code. A hostile file can make it exhaust the stack, the memory or the time.
func Parse(request Request) Parsed {
	read := readers[request.File.language()]
	if read == nil {
		return Unreadable(request.File, "its language is not known")
	}
	result, err := read(request.File.Data, request.Options)
	if err != nil {
		return Unreadable(request.File, err.Error())
	}
	return Parsed{result}
}

// Unreadable is the result for a file that could not be parsed, and is searched as text instead.
func Unreadable(file File, reason string) Parsed {
	whole := syntax.Site{Kind: KindUnreadable, Value: file.Path, Detail: reason, Offset: syntax.WholeFile}
	return Parsed{syntax.Result{Sites: append(syntax.Search(file.Data), whole)}}
}

// read finds the sites of any file, in order.
func (in Inspector) read(ctx context.Context, file File, options syntax.Options) (syntax.Result, error) {
	var parsed Parsed
	err := ctx.Err()
	switch {
	case err != nil:
	case readers[file.language()] == nil || file.isBinary():
		parsed.Result.Sites = file.sitesWithoutParsing()
	case in.Parser == nil:
		parsed = Parse(Request{file, options})
	default:
		parsed, err = in.Parser.Parse(ctx, Request{file, options})
	}
	if file.runsAtStart() {
		parsed.Result.Sites = append(parsed.Result.Sites, syntax.Site{
			Kind: KindInstallScript, Value: file.Path, Detail: "runs at each start", Offset: syntax.WholeFile,
		})
	}
	slices.SortStableFunc(parsed.Result.Sites, func(a, b syntax.Site) int { return a.Offset - b.Offset })
	return parsed.Result, err
}

// mostWorkers bounds the memory that parsing takes on a large machine.
const mostWorkers = 4

// inParallel maps a list, and keeps its order.
func inParallel[In, Out any](list []In, work func(In) (Out, error)) ([]Out, error) {
	results := make([]Out, len(list))
	group, failed := errgroup.WithContext(context.Background())
	group.SetLimit(min(runtime.GOMAXPROCS(0), mostWorkers))
	for i := 0; i < len(list) && failed.Err() == nil; i++ {
		group.Go(func() (err error) {
			results[i], err = work(list[i])
			return err
		})
	}
	return results, group.Wait()
}
