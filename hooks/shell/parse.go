package shell

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxParserStack  = 2500
	maxParserMemory = 256 << 20
	weighEvery      = 64 // reads of 1 KiB, so that an everyday command is never weighed
)

// parserInput stops the parser before it runs out of stack or memory, which no
// recover could catch. The parser has no limits of its own, but reads in small pieces.
type parserInput struct {
	io.Reader
	reads     int
	allocated uint64 // by the process, when first weighed
}

func (r *parserInput) Read(p []byte) (int, error) {
	var pc [1]uintptr
	if runtime.Callers(maxParserStack, pc[:]) > 0 {
		panic(parserTooDeep())
	}
	if r.reads++; r.reads%weighEvery == 0 {
		r.weigh()
	}
	return r.Reader.Read(p)
}

func (r *parserInput) weigh() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	if r.allocated = cmp.Or(r.allocated, stats.TotalAlloc); stats.TotalAlloc-r.allocated > maxParserMemory {
		panic(refusal{ruleTooComplex, fmt.Sprintf("parsing it takes more than %d MiB", maxParserMemory>>20)})
	}
}

func parserTooDeep() refusal {
	return refusal{ruleTooComplex, fmt.Sprintf("its nesting, or a long test or run of comments, takes the parser more than %d calls deep", maxParserStack)}
}

// script follows shell source and gives its output.
func (f frame) script(source string) string {
	file, err := f.parseAs(syntax.LangBash, source)
	if err != nil && f.zsh { // some CLIs use the login shell, and others always Bash
		file, err = f.parseAs(syntax.LangZsh, source)
	}
	if err != nil {
		panic(refusal{ruleUnreadable, err.Error()})
	}
	f.source = source
	return f.stmts(file.Stmts)
}

func (f frame) parseAs(language syntax.LangVariant, source string) (*syntax.File, error) {
	f.spend(4 * len(source))
	return syntax.NewParser(syntax.Variant(language)).Parse(&parserInput{Reader: strings.NewReader(source)}, "")
}
