# Offers a release to the Bazel Central Registry. docs/releasing.md has the steps before this one.
name: publish

on:
  workflow_dispatch:
    inputs:
      tag:
        description: The release's tag, such as v1.2.3
        required: true
        type: string

jobs:
  registry:
    uses: bazel-contrib/publish-to-bcr/.github/workflows/publish.yaml@v1.2.0
    permissions:
      contents: write
    with:
      tag_name: ${{ inputs.tag }}
      registry_fork: ${{ github.repository_owner }}/bazel-central-registry
      # Attestations come from a release workflow, and our files are made by tools/release.
      attest: false
    secrets:
      publish_token: ${{ secrets.BCR_PUBLISH_TOKEN }}
