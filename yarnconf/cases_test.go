package yarnconf

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// Outcomes of a look-up other than a value.
const (
	unset   = "(unset)"
	refused = "(refused)"
)

type (
	files  = map[string]string
	values = map[string]string
)

// siteCase is a folder of site files with what Hadoop makes of it. In the
// files, @DIR@ stands for the folder.
type siteCase struct {
	name  string
	files files
	want  values
	fault string // if set, reading the files fails with this text
}

func prop(name, value string) string {
	return fmt.Sprintf("<property><name>%s</name><value>%s</value></property>", name, value)
}

func site(content ...string) string {
	return `<configuration xmlns:xi="http://www.w3.org/2001/XInclude">` + strings.Join(content, "\n") + "</configuration>\n"
}

func include(href string) string { return `<xi:include href="` + href + `"/>` }

func only(text string) files { return files{yarnSite: text} }

// chain makes v0 refer to v1, and so on, so that v0 takes n substitutions.
func chain(n int) string {
	props := []string{prop(fmt.Sprint("v", n), "end")}
	for i := range n {
		props = append(props, prop(fmt.Sprint("v", i), fmt.Sprintf("${v%d}", i+1)))
	}
	return site(props...)
}

func writeFiles(t testing.TB, content files) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(text, "@DIR@", filepath.ToSlash(dir))), 0o600))
	}
	return dir
}

func outcome(c *Config, key string) string {
	value, err := c.Expand(key)
	switch {
	case err != nil:
		return refused
	case c.Source(key) == "":
		return unset
	}
	return value
}

var caseEnvironment = values{"CASE_FULL": "full", "CASE_EMPTY": "", "CASE_REF": "${a}"}

var siteCases = []siteCase{
	{name: "white space", files: only(site(prop("\n a\t", " x \n"), prop("b", "  "), prop("c", "1\r\n2\r3"), prop("\u00a0d", "x"))),
		want: values{"a": " x \n", "\ta\t": " x \n", "b": "  ", "c": "1\n2\n3", "d": unset}},
	{name: "empty values", files: only(site(prop("a", "x"), prop("a", ""), prop("b", ""), `<property><name>c</name></property>`,
		`<property name="d" value=""/>`, `<property><value>x</value></property>`, prop("yarn.http.policy", ""),
		`<property><name>e</name><tag>T</tag></property>`)),
		want: values{"a": "x", "b": unset, "c": unset, "d": "", "e": unset, "yarn.http.policy": "HTTP_ONLY"}},
	{name: "attributes", files: only(site(`<property name="a" value='1' final="true"/>`, prop("a", "2"),
		`<property name="b" value="1"><value>2</value></property>`, `<property name=" c " value="x"/>`,
		"<property name=\"d\"\n value=\"1\r\n\t2&#10;3&amp;\"/>")),
		want: values{"a": "1", "b": "2", "c": unset, "d": "1  2\n3&"}},
	{name: "order and repeats of fields", files: only(site(
		`<property><description>d</description><value>1</value><source>s</source><name>a</name></property>`,
		`<property><name>b</name><name>c</name><value>1</value><value>2</value></property>`)),
		want: values{"a": "1", "b": unset, "c": "2"}},
	{name: "markup in a value", files: only(site(prop("a", "1<!-- no -->2<?pi x?>3<b>4</b>"), prop("b", "<![CDATA[<&x;>]]>&lt;&#x41;&#66;"),
		"<!-- "+prop("c", "x")+" -->")),
		want: values{"a": "1234", "b": "<&x;><AB", "c": unset}},
	{name: "nesting and other names", files: only(`<c:settings xmlns:c="urn:x"><configuration>` + prop("a", "1") +
		`</configuration><group><c:property><c:name>b</c:name><c:value>2</c:value></c:property></group></c:settings>`),
		want: values{"a": "1", "b": "2"}},
	{name: "final", files: files{
		"core-site.xml": site(`<property><name>a</name><value>1</value><final>true</final></property>`,
			`<property><name>b</name><value>1</value><final> true </final></property>`,
			`<property><name>c</name><final>true</final></property>`,
			`<property><name>d</name><value>1</value><final>TRUE</final></property>`),
		yarnSite: site(prop("a", "2"), prop("b", "2"), prop("c", "2"), prop("d", "2"))},
		want: values{"a": "1", "b": "2", "c": unset, "d": "2"}},
	{name: "order of files and defaults", files: files{
		"core-site.xml": site(prop("a", "core"), prop("b", "core"), prop("yarn.resourcemanager.hostname", "lost"),
			`<property name="yarn.http.policy" value="HTTPS_ONLY" final="true"/>`),
		"hdfs-site.xml": site(prop("a", "hdfs"), prop("b", "hdfs")),
		yarnSite:        site(prop("a", "yarn"))},
		want: values{"a": "yarn", "b": "hdfs", "yarn.resourcemanager.address": "0.0.0.0:8032", "yarn.http.policy": "HTTPS_ONLY"}},
	{name: "old names", files: files{"core-site.xml": site(prop("fs.default.name", "hdfs://old"), prop("a", "${fs.default.name}")),
		"hdfs-site.xml": site(prop("dfs.namenode.http-address", "new:1"), prop("dfs.federation.nameservices", "ns"))},
		want: values{"fs.defaultFS": "hdfs://old", "a": "hdfs://old", "dfs.http.address": "new:1", "dfs.nameservices": "ns"}},

	{name: "variables", files: only(site(prop("a", "A"), prop("xA", "inner"), prop("b", "${a}-${a}"), prop("c", "${x${a}}"),
		prop("d", "${a}${none}${a}"), prop("e", "${} ${a b} $a {a} $${a} ${a"), prop("f", "${{a}"), prop("{a", "brace"), prop("g", "${\ta}"))),
		want: values{"b": "A-A", "c": "inner", "d": "A${none}${a}", "e": "${} ${a b} $a {a} $A ${a", "f": "brace", "g": "A"}},
	{name: "environment", files: only(site(prop("a", "A"), prop("env.CASE_NONE", "setting"),
		prop("b", "${env.CASE_FULL} ${env.CASE_FULL-x} ${env.CASE_FULL:-x} ${env.CASE_REF}"),
		prop("c", "[${env.CASE_EMPTY}][${env.CASE_EMPTY-x}][${env.CASE_EMPTY:-x}]"),
		prop("d", "${env.CASE_NO-x-y} ${env.CASE_NO:-x:-y} [${env.CASE_NO-}] ${env.CASE_NO:-${a}} ${env.CASE_NO}"),
		prop("e", "${env.CASE_NONE} ${env.}"))),
		want: values{"b": "full full full A", "c": "[][][x]", "d": "x-y x:-y [] A ${env.CASE_NO}", "e": "setting ${env.}"}},
	{name: "a system property beats a setting", files: only(site(prop("file.separator", "no"), prop("a", "${file.separator}"))),
		want: values{"a": string(os.PathSeparator), "file.separator": "no"}},
	{name: "loops", files: only(site(prop("x", "X"), prop("a", "1${a}"), prop("b", "${x}${a}"), prop("c", "${d}"), prop("d", "${c}"))),
		want: values{"a": "1${a}", "b": "${x}${a}", "c": refused, "x": "X"}},
	{name: "depth", files: only(chain(20)), want: values{"v0": refused, "v1": "end"}},

	{name: "includes", files: files{
		yarnSite: site(prop("a", "1"), prop("b", "1"), include("sub/one.xml"), prop("b", "3"), include("@DIR@/abs.xml"),
			include("file://@DIR@/my%20url.xml"), include("bare.xml"), include("bare.xml"), `<xi:include/>`),
		"sub/one.xml": site(prop("a", "2"), prop("b", "2"), include("two.xml")),
		"sub/two.xml": site(prop("c", "beside the includer")),
		"two.xml":     site(prop("c", "beside the site file")),
		"abs.xml":     site(prop("d", "abs")), "my url.xml": site(prop("e", "url")), "bare.xml": prop("f", "bare")},
		want: values{"a": "2", "b": "3", "c": "beside the site file", "d": "abs", "e": "url", "f": "bare"}},
	{name: "fallbacks", files: files{"here.xml": site(prop("a", "1")), "other.xml": site(prop("d", "4")), yarnSite: site(
		`<xi:include href="here.xml"><xi:fallback>`+prop("b", "2")+`</xi:fallback></xi:include>`,
		`<xi:include href="gone.xml"><xi:fallback>`+prop("c", "3")+include("other.xml")+`</xi:fallback></xi:include>`,
		`<xi:include href="gone.xml"><xi:fallback/></xi:include>`, prop("e", "5"))},
		want: values{"a": "1", "b": unset, "c": "3", "d": "4", "e": "5"}},
	{name: "entities", files: files{
		yarnSite: `<?xml version="1.0"?><!DOCTYPE configuration [
			<!ENTITY host "rm"> <!ENTITY host "second"> <!-- <!ENTITY address "no"> it's > -->
			<!ENTITY address '&host;:&#56;032 &amp; "q"'> <!ENTITY empty "">
			<!ENTITY whole "` + prop("c", "&host;") + `">
			<!ENTITY part SYSTEM "sub/part.xml">
			<!ENTITY % more SYSTEM "more.ent"> %more;
			]>` + site(prop("a", "&address;&empty;"), `<property name="b" value="&host;!"/>`, "&whole;&part;", prop("f", "&extra;")),
		"sub/part.xml": `<?xml version="1.0" encoding="UTF-8"?>` + prop("d", "&host;") + prop("e", "2"),
		"more.ent":     `<!ENTITY extra "x">`},
		want: values{"a": `rm:8032 & "q"`, "b": "rm!", "c": "rm", "d": "rm", "e": "2", "f": "x"}},
	{name: "external DTD", files: files{"site.dtd": `<!ENTITY a "dtd"><!ENTITY b "dtd">`,
		yarnSite: `<!DOCTYPE configuration SYSTEM "site.dtd" [<!ENTITY b "own">]>` + site(prop("a", "&a; &b;"))},
		want: values{"a": "dtd own"}},

	{name: "prolog", files: only("<?xml version='1.1' standalone='yes'?>\n<?xml-stylesheet href=\"c.xsl\"?>\n<!DOCTYPE configuration>\n" +
		site(prop("a", "é😀")) + "<!-- end -->\n"), want: values{"a": "é😀"}},
	{name: "byte order mark", files: only("\uFEFF<?xml version=\"1.0\" encoding=\"utf-8\"?>" + site(prop("a", "é"))), want: values{"a": "é"}},
	{name: "UTF-16", files: only(utf16(unicode.LittleEndian, `<?xml version="1.0" encoding="UTF-16"?>`+site(prop("a", "é😀"), "<property name='b' value='é'/>"))),
		want: values{"a": "é😀", "b": "é"}},
	{name: "undeclared UTF-16", files: only(utf16(unicode.BigEndian, site(prop("a", "é")))), want: values{"a": "é"}},
	{name: "ISO-8859-1", files: only(`<?xml version="1.0" encoding="ISO-8859-1"?>` + site(prop("a", "caf\xe9"), "<property name='b' value='\xe9\n'/>")),
		want: values{"a": "café", "b": "é "}},
	{name: "windows-1252", files: only(`<?xml version="1.0" encoding="windows-1252"?>` + site(prop("a", "\x80"))), want: values{"a": "€"}},
	{name: "Shift_JIS", files: only(`<?xml version="1.0" encoding="Shift_JIS"?>` + site(prop("a", "\x93\xfa\x96\x7b"))), want: values{"a": "日本"}},

	{name: "mismatched tag", files: only("<configuration>\n\n<property></name>"), fault: "yarn-site.xml, line 3: malformed XML"},
	{name: "cut short", files: only("<configuration>\n<property>"), fault: "yarn-site.xml, line 2: malformed XML"},
	{name: "empty file", files: only(""), fault: "there is no <configuration> element"},
	{name: "bare ampersand", files: only(site(prop("a", "x&y"))), fault: "line 1: malformed XML"},
	{name: "unknown entity", files: only(site(prop("a", "&nbsp;"))), fault: "&nbsp;"},
	{name: "property after the root", files: only(site() + prop("a", "1")), fault: "line 2: malformed XML: <property> follows the end"},
	{name: "text before the root", files: only("x" + site()), fault: "text outside the root element"},
	{name: "undeclared encoding", files: only(site(prop("a", "caf\xe9"))), fault: "invalid UTF-8"},
	{name: "unknown encoding", files: only(`<?xml version="1.0" encoding="klingon"?>` + site()), fault: "klingon"},
	{name: "missing include", files: only(site("", include("gone.xml"))), fault: "line 2: the included file gone.xml does not exist"},
	{name: "malformed include", files: files{yarnSite: site(include("bad.xml")), "bad.xml": "\n\n\n<a></b>"}, fault: "bad.xml, line 4"},
	{name: "entity cycle", files: only(`<!DOCTYPE c [<!ENTITY a "&b;"><!ENTITY b "&a;">]>` + site(prop("a", "&a;"))), fault: "cycle"},
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}
