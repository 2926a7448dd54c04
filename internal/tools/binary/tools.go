// Package binary holds the tools that treat their input as bytes: dumps,
// encodings, checksums, strings and file.
package binary

import "github.com/whelk-sh/whelk/internal/tool"

// Tools is this package's part of the registry.
var Tools = []*tool.Spec{
	&odSpec, &xxdSpec, &hexdumpSpec, &hdSpec,
	&base32Spec, &base64Spec, &basencSpec,
	&md5sumSpec, &sha1sumSpec, &sha224sumSpec, &sha256sumSpec, &sha384sumSpec, &sha512sumSpec,
	&shasumSpec, &b2sumSpec, &cksumSpec, &sumSpec,
	&stringsSpec, &fileSpec,
}
