module github.com/whelk-sh/whelk

go 1.26.0

require golang.org/x/text v0.45.0

require golang.org/x/sys v0.51.0

require golang.org/x/crypto v0.61.0

require (
	github.com/pelletier/go-toml/v2 v2.4.3
	github.com/spf13/pflag v1.0.10 // indirect
	go.yaml.in/yaml/v4 v4.0.0
	golang.org/x/term v0.49.0 // indirect
)

require (
	github.com/klauspost/compress v1.20.5
	github.com/ulikunitz/xz v0.5.17
)

require (
	github.com/JohannesKaufmann/dom v0.3.1 // indirect
	github.com/JohannesKaufmann/html-to-markdown/v2 v2.5.2 // indirect
	github.com/gofrs/flock v0.13.1 // indirect
	golang.org/x/net v0.65.0 // indirect
)
