package web

import (
	"cmp"
	"crypto/rand"
	"net/url"
	"path"
	"strings"

	"github.com/whelk-sh/whelk/internal/budget"
	"github.com/whelk-sh/whelk/internal/tool"
)

// payload is what curl's data and form flags add up to.
type payload struct {
	body        []byte
	contentType string // "" if there is no body
	boundary    string // of a multipart form
	query       []string
}

const formType = "application/x-www-form-urlencoded"

func (p *payload) put(c *curl, texts ...string) {
	for _, text := range texts {
		p.body = budget.Append(&c.Account, p.body, tool.Bytes(text)...)
	}
}

// add takes one flag, and ignores those that give no data.
func (p *payload) add(c *curl, flag, value string) (err error) {
	switch flag {
	case "form", "form-string":
		return p.addPart(c, value, flag == "form-string")
	case "url-query":
		text, raw := strings.CutPrefix(value, "+")
		if !raw {
			text, err = encodeData(c, value)
		}
		p.query = append(p.query, text)
		return err
	case "data-urlencode":
		value, err = encodeData(c, value)
	case "data", "data-binary", "json":
		if name, fromFile := strings.CutPrefix(value, "@"); fromFile {
			if value, err = c.read(name); flag == "data" {
				value = withoutLineEnds(value)
			}
		}
	case "data-raw":
	default:
		return nil
	}
	if len(p.body) > 0 && flag != "json" {
		p.put(c, "&")
	}
	p.put(c, value)
	if p.contentType = cmp.Or(p.contentType, formType); flag == "json" {
		p.contentType = "application/json"
	}
	return err
}

// encodeData reads the value of --data-urlencode.
func encodeData(c *curl, value string) (text string, err error) {
	name, text, ok := strings.Cut(value, "=")
	if !ok {
		if name, text, ok = strings.Cut(value, "@"); ok {
			text, err = c.read(text)
		} else {
			name, text = "", value
		}
	}
	if name != "" {
		name += "="
	}
	return name + url.QueryEscape(text), err
}

func (p *payload) addPart(c *curl, value string, literal bool) (err error) {
	name, content, ok := strings.Cut(value, "=")
	if !ok {
		c.warnf("Illegally formatted input field!")
		c.Stderrf("curl: option -F: is badly used here\n" + curlHint)
		return tool.Exit(2)
	}
	var filename, contentType string
	if !literal {
		kind, rest := "", ""
		if content != "" && (content[0] == '@' || content[0] == '<') {
			kind, content = content[:1], content[1:]
		}
		if content, rest = formWord(content); kind == "@" {
			filename = path.Base(content)
		}
		for rest != "" {
			key, after, _ := strings.Cut(strings.TrimSpace(rest), "=")
			switch after, rest = formWord(after); {
			case key == "filename":
				filename = after
			case key == "type":
				contentType = after
			case key == "headers" || key == "encoder":
				return c.Unsupported("-F with ;" + key + "=")
			case contentType != "":
				contentType += ";" + key + "=" + after
			default:
				c.warnf("skip unknown form field: %s", key)
			}
		}
		if kind == "@" {
			contentType = cmp.Or(contentType, typeOf(filename), typeOf(content), "application/octet-stream")
		}
		if kind != "" {
			content, err = c.read(content)
		}
	}
	if p.boundary == "" {
		p.boundary = strings.Repeat("-", 24) + strings.ToLower(rand.Text()[:16])
	}
	quote := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A").Replace
	p.put(c, "--", p.boundary, "\r\nContent-Disposition: form-data; name=\"", quote(name), `"`)
	if filename != "" {
		p.put(c, `; filename="`, quote(filename), `"`)
	}
	if contentType != "" {
		p.put(c, "\r\nContent-Type: ", withoutLineEnds(contentType))
	}
	p.put(c, "\r\n\r\n", content, "\r\n")
	return err
}

// formWord splits text at the first semicolon outside double quotes.
func formWord(text string) (word, rest string) {
	if strings.HasPrefix(text, `"`) {
		var quoted []byte
		for i := 1; i < len(text); i++ {
			if text[i] == '"' {
				_, rest, _ = strings.Cut(text[i:], ";")
				return string(quoted), rest
			}
			if text[i] == '\\' && i+1 < len(text) && (text[i+1] == '"' || text[i+1] == '\\') {
				i++
			}
			quoted = append(quoted, text[i])
		}
	}
	word, rest, _ = strings.Cut(text, ";")
	return strings.TrimSpace(word), rest
}

// typeOf knows the extensions that curl does; package mime would ask the host.
func typeOf(filename string) string {
	switch extension := strings.ToLower(path.Ext(filename)); extension {
	case ".gif", ".png", ".jpeg":
		return "image/" + extension[1:]
	case ".jpg":
		return "image/jpeg"
	case ".svg":
		return "image/svg+xml"
	case ".txt":
		return "text/plain"
	case ".htm", ".html":
		return "text/html"
	case ".pdf", ".xml":
		return "application/" + extension[1:]
	}
	return ""
}

// finish closes a form, or moves the data to the query for -G.
func (p *payload) finish(c *curl) error {
	if c.Has("get") && p.contentType != "" && p.boundary == "" {
		p.query, p.body, p.contentType = []string{tool.String(p.body)}, nil, ""
	}
	for i, text := range p.query {
		p.query[i] = lowerEscapes(text)
	}
	var methods []string
	for _, method := range []struct {
		asked bool
		name  string
	}{
		{c.Has("upload-file"), "PUT (-T, --upload-file)"},
		{p.contentType != "", "POST (-d, --data)"},
		{p.boundary != "", "multipart formpost (-F, --form)"},
		{c.Has("head"), "HEAD (-I, --head)"},
	} {
		if method.asked {
			methods = append(methods, method.name)
		}
	}
	if len(methods) > 1 {
		c.warnf("You can only select one HTTP request method! You asked for both %s and %s.", methods[0], methods[1])
		return tool.Exit(2)
	}
	if p.boundary != "" {
		p.put(c, "--", p.boundary, "--\r\n")
		p.contentType = "multipart/form-data; boundary=" + p.boundary
	}
	return nil
}

// lowerEscapes spells each %XX as curl does in a query that it builds.
func lowerEscapes(text string) string {
	out := []byte(text)
	for i := 0; i+2 < len(out); i++ {
		if out[i] == '%' && strings.Trim(text[i+1:i+3], "0123456789ABCDEFabcdef") == "" {
			out[i+1], out[i+2] = out[i+1]|0x20, out[i+2]|0x20
		}
	}
	return string(out)
}
