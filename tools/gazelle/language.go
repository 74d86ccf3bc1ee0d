// Package gazelle is a Gazelle language that keeps asset_packs calls in step
// with their manifests.
package gazelle

import (
	"cmp"
	"log"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/bazel-gazelle/walk"
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

const (
	languageName = "pak"
	moduleName   = "rules_pak"
	packsKind    = "asset_packs"
	folderKind   = "asset_folder"
)

// NewLanguage returns the language, for gazelle_binary.
func NewLanguage() language.Language {
	return &pakLanguage{calls: map[string][]*call{}, claims: newClaims()}
}

// Gazelle's merger knows dicts only inside select(), so this language hands it
// new rules alone, and edits those that exist in place.
type pakLanguage struct {
	language.BaseLang
	repo *buildfile.Repo
	// calls, by package, and claims are those of every folder that Gazelle has entered so far.
	calls  map[string][]*call
	claims claims
	// bare holds the BUILD files that may be changed and have no asset_folder.
	bare []*rule.File
}

var (
	_ language.ModuleAwareLanguage = (*pakLanguage)(nil)
	_ language.FinishableLanguage  = (*pakLanguage)(nil)
)

func (*pakLanguage) Name() string { return languageName }

func (*pakLanguage) Kinds() map[string]rule.KindInfo {
	return map[string]rule.KindInfo{packsKind: {}, folderKind: {}}
}

func (*pakLanguage) ApparentLoads(apparentName func(module string) string) []rule.LoadInfo {
	return []rule.LoadInfo{{
		Name:    "@" + cmp.Or(apparentName(moduleName), moduleName) + "//rules:defs.bzl",
		Symbols: []string{folderKind, packsKind},
	}}
}

// Configure reads manifests on the way down, as the packages below a manifest
// get their rules before its own does.
func (l *pakLanguage) Configure(c *config.Config, rel string, file *rule.File) {
	if rel == "" {
		l.repo = buildfile.NewRepo(os.DirFS(c.RepoRoot))
	}
	dir, err := walk.GetDirInfo(rel)
	if err != nil { // Gazelle reports it
		return
	}
	// A folder with no BUILD file inherits the usage of the package that it is in.
	pkg := path.Clean(rel)
	used, _ := c.Exts[languageName].(usage)
	var calls []*call
	if file != nil {
		used = readUsage(c, file, dir)
		calls, c.Exts[languageName] = used.calls, used
	}
	if len(c.Langs) > 0 && !slices.Contains(c.Langs, languageName) {
		return
	}
	if slices.Contains(dir.RegularFiles, manifest.FileName) && !used.mayBuild(path.Join(pkg, manifest.FileName)) {
		calls = append(calls, newCall(c, pkg, manifest.FileName, nil))
	}
	for _, call := range calls {
		l.calls[pkg] = append(l.calls[pkg], call)
		l.claims.add(call)
	}
}

func (l *pakLanguage) GenerateRules(args language.GenerateArgs) language.GenerateResult {
	pkg := path.Clean(args.Rel)
	var fresh []*rule.Rule
	for _, call := range l.calls[pkg] {
		if call.err != nil {
			log.Print(call.err)
			continue
		}
		if call.rule == nil {
			call.rule = rule.NewRule(packsKind, call.want.Name(slices.Concat(ruleNames(args), args.RegularFiles)))
			call.rule.SetAttr("manifest", path.Base(call.manifest))
			fresh = append(fresh, call.rule)
		}
		call.config = args.Config
	}
	if args.File == nil && len(args.OtherGen)+len(fresh) > 0 {
		l.repo.Plan(pkg)
	}
	switch {
	case args.File == nil && len(args.OtherGen)+len(fresh) == 0: // no package
	case len(rulesOfKind(args.Config, args.File, folderKind)) > 0:
	case l.claims.need(l.repo, pkg):
		fresh = append(fresh, rule.NewRule(folderKind, buildfile.FolderName))
	case args.File != nil:
		l.bare = append(l.bare, args.File)
	}
	return language.GenerateResult{Gen: fresh, Imports: make([]any, len(fresh))}
}

// DoneGeneratingRules does what must wait until all manifests and packages are
// known: a folder that starts with ".." may be visited before its manifest.
func (l *pakLanguage) DoneGeneratingRules() {
	for _, file := range l.bare {
		if l.claims.need(l.repo, path.Clean(file.Pkg)) {
			rule.NewRule(folderKind, buildfile.FolderName).Insert(file)
		}
	}
	for _, pkg := range slices.Sorted(maps.Keys(l.calls)) {
		for _, call := range l.calls[pkg] {
			if call.config == nil {
				continue
			}
			for _, problem := range call.update(l.repo) {
				log.Printf("%s: %v", call.manifest, problem)
			}
		}
	}
}

// ruleNames returns the names that a package's rules have or will have.
func ruleNames(args language.GenerateArgs) []string {
	rules := args.OtherGen
	if args.File != nil {
		rules = slices.Concat(rules, args.File.Rules)
	}
	var names []string
	for _, r := range rules {
		names = append(names, r.Name())
	}
	return names
}
