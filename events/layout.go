package events

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"strconv"
	"strings"
)

const (
	formatVersion = 1
	formatPath    = "format"
)

// Ref names the ref that holds a project's ledger.
func Ref(project string) string { return "refs/sdj/" + project + "/ledger" }

// files maps paths on the ledger to their content.
type files map[string][]byte

// hashID is FNV-1a of the lower-cased id. It picks the id's directory, so it is
// part of the format.
func hashID(id string) uint32 {
	h := uint32(2166136261)
	for i := range len(id) {
		c := id[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		h = (h ^ uint32(c)) * 16777619
	}
	return h
}

func shard(id string) string { return fmt.Sprintf("%02x/%s", hashID(id)&0xff, id) }

func taskPath(id string) string  { return "tasks/" + shard(id) + ".json" }
func planDir(id string) string   { return "plans/" + shard(id) }
func resultDir(id string) string { return "results/" + shard(id) }

func eventPath(seq int) string {
	return fmt.Sprintf("events/%04d/%02d/%08d.json", seq/10000, seq/100%100, seq)
}

type fileKind int

const (
	strayFile fileKind = iota
	formatFile
	definitionFile
	eventFile
	planFile
	resultFile
	repairFile
)

// place is what a path says about its file.
type place struct {
	kind fileKind
	task string
	seq  int
}

// locate reads a path. One that the ledger would not have written is stray.
func locate(file string) place {
	dir, name := path.Split(file)
	dir = strings.TrimSuffix(dir, "/")
	stem, isJSON := strings.CutSuffix(name, ".json")
	top, _, _ := strings.Cut(file, "/")
	switch owner := path.Base(dir); {
	case file == formatPath:
		return place{kind: formatFile}
	case top == "events":
		if seq, err := strconv.Atoi(stem); err == nil && seq > 0 && file == eventPath(seq) {
			return place{kind: eventFile, seq: seq}
		}
	case top == "tasks" && file == taskPath(stem):
		return place{kind: definitionFile, task: stem}
	case top == "plans" && dir == planDir(owner) && strings.HasSuffix(name, ".md"):
		return place{kind: planFile, task: owner}
	case top == "results" && dir == resultDir(owner) && isJSON:
		return place{kind: resultFile, task: owner}
	case dir == "repairs" && isJSON:
		return place{kind: repairFile}
	}
	return place{}
}

// encode writes a record so that it reads well in `git show`.
func encode[T any](record T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(record)
	return out.Bytes(), err
}

func decode[T any](content []byte) (record T, err error) {
	err = json.Unmarshal(content, &record)
	return record, err
}

func formatContent() []byte { return fmt.Appendf(nil, "%d\n", formatVersion) }
