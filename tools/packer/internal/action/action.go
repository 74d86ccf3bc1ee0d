// Package action holds the hidden subcommands that the Bazel rules run. Their
// other side is rules/private. They are told every path, look at no other, and
// print nothing unless something is wrong or a person has started them.
package action

// Commands are the subcommands of `packer action`.
type Commands struct {
	Settings   settingsCommand   `cmd:"" help:"Resolve the packs of a manifest."`
	Attributes attributesCommand `cmd:"" help:"Resolve the attributes of an asset_pack."`
	Archive    archiveCommand    `cmd:"" help:"Write an archive or a shard of one, or join shards."`
	Records    recordsCommand    `cmd:"" help:"Check the files that a glob took for outputs of packer build."`
	Listing    listingCommand    `cmd:"" help:"List an archive as JSON."`
	Report     reportCommand     `cmd:"" help:"Write the HTML report on archives."`
	Index      indexCommand      `cmd:"" help:"Write an index."`
	Golden     goldenCommand     `cmd:"" help:"Compare archives with their checked-in sums."`

	Shipping shippingCommands `embed:""`
}

// buildStep is the command line of every build action but [archiveCommand].
type buildStep struct {
	Output string `required:"" help:"The file or folder to write."`
	Params string `arg:"" help:"The params file."`
}
