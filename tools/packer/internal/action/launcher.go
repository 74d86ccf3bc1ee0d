package action

import (
	"github.com/bazelbuild/rules_go/go/runfiles"
)

// launch is the command line of what `bazel run` and `bazel test` start.
type launch struct {
	Params string `env:"RULES_PAK_PARAMS" required:"" help:"The params file, among the runfiles."`
}

// load returns the params, with the runfiles that they name turned into paths.
// On Windows those lie in no folder of their own.
func (l launch) load() (*params, error) {
	// The names are canonical, so it does not matter which repository asks.
	files, err := runfiles.New(runfiles.SourceRepo(""))
	if err != nil {
		return nil, err
	}
	path, err := files.Rlocation(l.Params)
	if err != nil {
		return nil, err
	}
	p, err := loadParams(path)
	if err != nil {
		return nil, err
	}
	for i := range p.archives {
		if p.archives[i], err = files.Rlocation(p.archives[i]); err != nil {
			return nil, err
		}
	}
	if p.sums != "" {
		p.sums, err = files.Rlocation(p.sums)
	}
	return p, err
}
