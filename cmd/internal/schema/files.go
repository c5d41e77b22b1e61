package schema

import (
	"reflect"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/importer"
)

// Of returns the schema of a configuration file, named without its extension, or of "tasks".
func Of(name string) *Schema {
	var s *Schema
	switch name {
	case "agent-members":
		s = describe(reflect.TypeFor[membersFile]())
	case "exec-defaults":
		s = describe(reflect.TypeFor[config.Defaults]())
	case "guard":
		s = describe(reflect.TypeFor[guardFile]())
	case "rules":
		s = describe(reflect.TypeFor[rulesFile]())
	default:
		task := describe(importer.TaskType())
		file := &Schema{Type: []string{"object"}, Required: []string{"tasks"}, Additional: false}
		file.Properties = map[string]*Schema{"tasks": oneOrList(task, task)}
		s = oneOrList(file, task)
	}
	s.Dialect, s.Title = "http://json-schema.org/draft-07/schema#", "git sdj: "+name+".yaml"
	return s
}

func required(t reflect.Type) []string {
	switch t {
	case importer.TaskType():
		return []string{"title"}
	case reflect.TypeFor[config.Member]():
		return []string{"nickname"}
	case reflect.TypeFor[config.Exception]():
		return []string{"rule", "member", "approved_by", "expires", "reason"}
	case reflect.TypeFor[gate]():
		return []string{"id", "description"}
	case reflect.TypeFor[processRule]():
		return []string{"id", "description", "severity"}
	}
	return nil
}

type membersFile struct {
	Members config.Members `key:"members"`
}

// The guard reads its files key by key, so that one fault does not cost the
// rest. These types stand in for them, and a test keeps the two in step.
type (
	guardFile struct {
		SpecGate struct {
			Paths      []config.Glob   `key:"paths"`
			Env        string          `key:"env"`
			MarkerFile string          `key:"marker_file"`
			Expires    config.Duration `key:"expires"`
		} `key:"spec_gate"`
		Obligations struct {
			After   []string `key:"after"`
			Exempt  []string `key:"exempt"`
			Records []string `key:"records"`
		} `key:"obligations"`
		Rules  string `key:"rules"`
		OpenPR bool   `key:"open_pr"`
	}
	rulesFile struct {
		Own          ownKeys
		Gates        []gate        `key:"gates"`
		ProcessRules []processRule `key:"process_rules"`
	}
	gate struct {
		Own         ownKeys
		ID          string `key:"id"`
		Description string `key:"description"`
	}
	processRule struct {
		Own         ownKeys
		ID          string `key:"id"`
		Description string `key:"description"`
		Severity    string `key:"severity"`
		Deny        struct {
			Commands []config.Command `key:"commands"`
			Paths    []config.Glob    `key:"paths"`
		} `key:"deny"`
	}
)

// ownKeys marks a mapping that may also hold keys of the project's own.
type ownKeys struct{}
