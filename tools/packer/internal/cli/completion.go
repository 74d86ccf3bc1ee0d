package cli

import (
	"strings"

	"github.com/alecthomas/kong"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish,powershell" help:"One of ${enum}."`
}

func (*completionCommand) Help() string {
	return `Put the line for your shell in its start-up file:

	source <(packer completion bash)
	source <(packer completion zsh)
	packer completion fish | source
	packer completion powershell | Out-String | Invoke-Expression`
}

// Each script asks the hidden command "complete", and offers file names when it
// has no answer. The word being typed goes last and has a mark in front, as
// some shells drop an empty argument.
var completionScripts = map[string]string{
	"bash": `_packer() { COMPREPLY=($("$1" complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "=$2")); }
complete -o default -F _packer packer
`,
	"zsh": `_packer() { compadd -- $($words[1] complete ${words[2,CURRENT-1]} "=$PREFIX") || _files }
compdef _packer packer
`,
	"fish": `complete -c packer -a '(packer complete (commandline -opc)[2..] =(commandline -ct))'
`,
	"powershell": `Register-ArgumentCompleter -Native -CommandName packer -ScriptBlock {
  param($word, $ast, $cursor)
  $before = $ast.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor }
  packer complete @($before | ForEach-Object { "$_" }) "=$word"
}
`,
}

func (c *completionCommand) Run(con *console.Console) error {
	con.Printf("%s", completionScripts[c.Shell])
	return nil
}

type completeCommand struct {
	Words []string `arg:""`
}

func (c *completeCommand) Run(con *console.Console, parsed *kong.Context) error {
	last := len(c.Words) - 1
	typing := strings.TrimPrefix(c.Words[last], "=")
	node := parsed.Model.Node
	for _, word := range c.Words[:last] {
		for _, child := range node.Children {
			if child.Name == word {
				node = child
			}
		}
	}
	for _, candidate := range candidates(node, strings.HasPrefix(typing, "-")) {
		if strings.HasPrefix(candidate, typing) {
			con.Printf("%s\n", candidate)
		}
	}
	return nil
}

func candidates(node *kong.Node, wantFlags bool) []string {
	var words []string
	if wantFlags {
		for _, group := range node.AllFlags(true) {
			for _, flag := range group {
				words = append(words, "--"+flag.Name)
			}
		}
		return words
	}
	for _, child := range node.Children {
		if !child.Hidden {
			words = append(words, child.Name)
		}
	}
	for _, argument := range node.Positional {
		if argument.Enum != "" {
			words = append(words, argument.EnumSlice()...)
		}
	}
	return words
}
