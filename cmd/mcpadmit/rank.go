package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpadmit/records/safe"
	"mcpadmit/review"
	"mcpadmit/scoring/index"
)

func (a *app) rankCommand() *cobra.Command {
	var (
		at       time.Time
		category string
		as       = formatTable
	)
	command := &cobra.Command{
		Use:     "rank",
		Short:   "Order the servers by index, within their cohorts",
		Long:    "Order the servers by the Durin MCP Security Index. Scores compare only within a cohort. A server with too little evidence is listed without a rank, with the reason.",
		Example: "  mcpadmit rank\n  mcpadmit rank --category developer --format csv > ranking.csv",
		Args:    takes(0, 0),
		RunE: a.withWorkbench(func(_ context.Context, w *review.Workbench, _ []string) error {
			standings, err := asAt(w, at).Rank(category)
			switch {
			case err != nil:
				return err
			case as == formatCSV:
				return printRankCSV(a.out, standings)
			}
			a.json = a.json || as == formatJSON
			return result(a, struct {
				Servers []index.Standing `json:"servers"`
			}{standings}, func(p *printer) { printRanking(p, standings) })
		}),
	}
	choiceFlag(command, &as, "format", "how to print it", formatTable, formatJSON, formatCSV)
	command.Flags().StringVar(&category, "category", "", "keep only the servers of this `CATEGORY`")
	completeCategories(command)
	atFlag(command, &at)
	return command
}

func printRanking(p *printer, standings []index.Standing) {
	if len(standings) == 0 {
		p.text("There is no server to rank.")
	}
	var rows [][]cell
	for i, s := range standings {
		rank, note := strconv.Itoa(s.Rank), ""
		if s.Rank == 0 {
			rank, note = "-", safe.Line(s.Unranked[0].Message)
			if more := len(s.Unranked) - 1; more > 0 {
				note += fmt.Sprintf(" (and %d more)", more)
			}
		}
		rows = append(rows, cells(rank, s.Name, strconv.Itoa(s.Score), string(s.Confidence), string(s.CatchAll), note))
		last := i == len(standings)-1
		if !last && standings[i+1].Cohort == s.Cohort {
			continue
		}
		p.heading("The %s cohort", s.Cohort)
		p.table([]string{"RANK", "SERVER", "INDEX", "CONFIDENCE", "CATCH-ALL", "NOT RANKED BECAUSE"}, rows)
		if rows = nil; !last {
			p.blank()
		}
	}
}

func printRankCSV(p *printer, standings []index.Standing) error {
	rows := [][]string{{"rank", "name", "cohort", "category", "score", "applicablePoints", "confidence", "coverage", "catchAll", "edition", "unranked"}}
	for _, s := range standings {
		rank := ""
		if s.Rank > 0 {
			rank = strconv.Itoa(s.Rank)
		}
		var reasons []string
		for _, obstacle := range s.Unranked {
			reasons = append(reasons, obstacle.Message)
		}
		rows = append(rows, []string{
			rank, safe.Cell(s.Name), string(s.Cohort), s.Category, strconv.Itoa(s.Score), strconv.Itoa(s.ApplicablePoints),
			string(s.Confidence), strconv.Itoa(s.Coverage), string(s.CatchAll), s.Edition, safe.Cell(strings.Join(reasons, "; ")),
		})
	}
	return csv.NewWriter(p).WriteAll(rows)
}
