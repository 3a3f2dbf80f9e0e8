package tasks

import "sync"

// File is a data file of a sweep. Its content comes from the disk, an output
// folder or Redis, and studies cannot tell which.
type File struct {
	// Path is as the sweep file writes it, for messages.
	Path string
	// Hash is the content's SHA-256, in hexadecimal.
	Hash string
	// Read fetches the content, which the caller must not modify.
	Read func() ([]byte, error)

	mutex  sync.Mutex
	parsed map[string]any
}

// Parse returns what parse makes of a file, calling it once for each name that
// is given as form. The result is shared, and must not be modified.
func Parse[T any](file *File, form string, parse func(path string, content []byte) (T, error)) (T, error) {
	file.mutex.Lock()
	defer file.mutex.Unlock()
	if known, ok := file.parsed[form].(T); ok {
		return known, nil
	}
	var result T
	content, err := file.Read()
	if err != nil {
		return result, err
	}
	if result, err = parse(file.Path, content); err != nil {
		return result, err
	}
	if file.parsed == nil {
		file.parsed = map[string]any{}
	}
	file.parsed[form] = result
	return result, nil
}
