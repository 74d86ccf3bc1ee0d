package report

import (
	"cmp"
	"io"

	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// These types are a public format: see docs/report.md.
type (
	jsonReport struct {
		Version int   `json:"packer_report"`
		Size    int64 `json:"size"`
		jsonChange
		MaxGrowth       *int64       `json:"max_growth,omitzero"`
		IsOverMaxGrowth bool         `json:"over_max_growth"`
		Warnings        []string     `json:"warnings"`
		Packs           []jsonPack   `json:"packs"`
		Duplicates      [][]jsonCopy `json:"duplicates"`
	}
	jsonPack struct {
		Name string `json:"name"`
		Size int64  `json:"size"`
		jsonChange
		MaxSize       int64      `json:"max_size,omitzero"`
		IsOverMaxSize bool       `json:"over_max_size"`
		SizeWithPatch int64      `json:"size_with_patch,omitzero"`
		Files         []jsonFile `json:"files"`
	}
	jsonFile struct {
		Path   string `json:"path"`
		Size   int64  `json:"size"`
		Stored int64  `json:"stored_size"`
		jsonChange
	}
	jsonChange struct {
		Change *int64 `json:"change,omitzero"`
		Status status `json:"status,omitzero"`
	}
	jsonCopy struct {
		Pack string `json:"pack"`
		Path string `json:"path"`
	}
)

func writeJSON(out io.Writer, d data, maxGrowth *int64) error {
	hasEarlier := d.hasEarlier()
	changeOf := func(change int64, s status) jsonChange {
		if !hasEarlier {
			return jsonChange{}
		}
		return jsonChange{&change, s}
	}
	size, change := d.totals()
	report := jsonReport{1, size, changeOf(change, ""), maxGrowth, d.Failure != "", d.Warnings, nil, [][]jsonCopy{}}
	var byID []jsonCopy
	for _, p := range d.Packs {
		pack := jsonPack{p.Name, p.Size, changeOf(p.change(), p.status()), p.MaxSize, p.isOverBudget(), 0, []jsonFile{}}
		if p.Patch != nil {
			pack.SizeWithPatch = p.Patch.BaseSize + p.Patch.Size
		}
		for _, row := range p.rows() {
			pack.Files = append(pack.Files, jsonFile{row.path, row.size, row.stored, changeOf(row.change, row.status)})
		}
		for _, path := range p.Paths {
			byID = append(byID, jsonCopy{p.Name, path})
		}
		report.Packs = append(report.Packs, pack)
	}
	for _, ids := range d.Duplicates {
		copies := make([]jsonCopy, len(ids))
		for i, id := range ids {
			copies[i] = byID[id]
		}
		report.Duplicates = append(report.Duplicates, copies)
	}
	con := console.New(out, io.Discard)
	return cmp.Or(con.JSON(report), con.Out.Flush())
}
