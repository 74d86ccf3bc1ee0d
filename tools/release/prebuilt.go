package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// prebuiltList is the file from which rules/private/prebuilt.bzl learns of the
// packers. Git's copy lists none.
const prebuiltList = "rules/private/prebuilt.json"

type prebuilt struct {
	platform
	URL    string `json:"url"`
	SHA256 string `json:"sha256"`
}

// checkHost catches a wrong URL now, as only the release's users would notice it later.
// Its errors do not repeat the URL, which may hold a token.
func checkHost(host string) error {
	parsed, err := url.Parse(host)
	switch {
	case err != nil, parsed.Scheme != "https" && parsed.Scheme != "http", parsed.Host == "", strings.Contains(host, " "):
		return errors.New("-url must look like https://example.com/rules_pak/v1, with no spaces")
	case parsed.User != nil, strings.ContainsAny(host, "?#"):
		return errors.New("-url must have no password, ? or #: every user of the module can read it, and a file's name is appended to it")
	case strings.HasSuffix(host, ".tar.gz"):
		return errors.New("-url must name the folder that holds the release's files, not the module's archive")
	}
	return nil
}

func hostedAt(host, name string) string { return strings.TrimRight(host, "/") + "/" + name }

// listPrebuilt returns the contents of [prebuiltList]. files has the packers by name.
func listPrebuilt(host string, platforms []platform, files map[string][]byte) ([]byte, error) {
	var list []prebuilt
	for _, p := range platforms {
		name := p.packerName()
		list = append(list, prebuilt{p, hostedAt(host, name), fmt.Sprintf("%x", sha256.Sum256(files[name]))})
	}
	return json.MarshalIndent(list, "", "  ")
}
