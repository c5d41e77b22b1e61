package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"io"
	"os"

	"sdj/cmd/internal/view"
	"sdj/events"
)

// output prints data: as JSON under --json, and otherwise through text.
func output[T any](app *App, data T, text func(io.Writer, T)) (err error) {
	out := bufio.NewWriterSize(app.Stdout, 32<<10)
	if app.JSON {
		encoder := app.encoder(out)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(data)
	} else {
		text(out, data)
	}
	return cmp.Or(err, out.Flush())
}

// outputList is output for a list that may be long. Its JSON has one item on
// each line, which is faster than indenting and suits grep.
func outputList[T any](app *App, items []T, text func(io.Writer, []T)) error {
	if !app.JSON || len(items) == 0 {
		return output(app, items, text)
	}
	out := bufio.NewWriterSize(app.Stdout, 32<<10)
	encoder, separator := app.encoder(out), "["
	for i := range items {
		_, _ = out.WriteString(separator) // Flush reports it
		if err := encoder.Encode(&items[i]); err != nil {
			return err
		}
		separator = ","
	}
	_, _ = out.WriteString("]\n")
	return out.Flush()
}

// encoder writes JSON that is on its way to standard output.
func (a *App) encoder(w io.Writer) *json.Encoder {
	if file, ok := a.Stdout.(*os.File); a.pager != nil || ok && onTerminal(file) {
		w = view.SafeJSON{Writer: w}
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}

// find returns what read finds in the newest state.
func find[T any](app *App, read func(*events.State) (T, error)) (data T, err error) {
	err = app.View(func(s *events.State) (err error) {
		data, err = read(s)
		return err
	})
	return data, err
}

// query prints what read finds in the newest state.
func query[T any](app *App, read func(*events.State) (T, error), text func(io.Writer, T)) error {
	data, err := find(app, read)
	if err != nil {
		return err
	}
	return output(app, data, text)
}

// queryList is query for a list that may be long.
func queryList[T any](app *App, read func(*events.State) ([]T, error), text func(io.Writer, []T)) error {
	items, err := find(app, read)
	if err != nil {
		return err
	}
	return outputList(app, items, text)
}

// inProject hands the project to a view that suggests commands.
func inProject[T any](app *App, text func(io.Writer, string, T)) func(io.Writer, T) {
	return func(w io.Writer, data T) { text(w, app.Project, data) }
}
