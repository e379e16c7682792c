package engines

import (
	"maps"
	"slices"
	"strings"

	"lookback/engines/errs"
	"lookback/engines/say"
)

type registration struct {
	exampleURL string
	open       func(connection Connection, password string) (Engine, error)
}

// registered is written only while packages are initialised, so it needs no lock.
var registered = map[string]registration{}

// Register has Open use an engine for the URLs of a scheme, which is in lower case. An engine's package calls it
// from init. The example is shown to someone whose URL fits no engine; an engine's second scheme needs none.
func Register(scheme, exampleURL string, open func(connection Connection, password string) (Engine, error)) {
	if _, taken := registered[scheme]; taken {
		panic("two engines registered the scheme " + scheme)
	}
	registered[scheme] = registration{exampleURL: exampleURL, open: open}
}

// Open makes the engine that a connection's URL names, without connecting.
func Open(connection Connection, password string) (Engine, error) {
	scheme, _, _ := strings.Cut(strings.TrimSpace(connection.URL), "://")
	kind, found := registered[strings.ToLower(scheme)]
	if !found {
		return nil, errs.New(errs.BadInput, "that is not a server's URL; write %s", exampleURLs())
	}
	return kind.open(connection, password)
}

// exampleURLs offers each engine's example, in falling order of scheme.
func exampleURLs() say.Sentence {
	var examples say.Sentence
	for _, scheme := range slices.Sorted(maps.Keys(registered)) {
		example := say.Verbatim(registered[scheme].exampleURL)
		if example.IsZero() {
			continue
		}
		if !examples.IsZero() {
			example = say.Text("%s or %s", example, examples)
		}
		examples = example
	}
	return examples
}
