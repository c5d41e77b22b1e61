package importer

import "reflect"

// TaskType is what one task of the native format is read into, for its schema.
func TaskType() reflect.Type { return reflect.TypeFor[nativeTask]() }
