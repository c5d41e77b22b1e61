// Package mockmodel is a scripted model API on loopback, for tests that run real
// agent CLIs. It speaks Anthropic's Messages, OpenAI's Responses and Chat
// Completions, and Gemini. As a proxy it refuses everything.
package mockmodel

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// What every reply claims to have used.
const (
	InputTokens  = 700 // not counting the cached ones
	CachedTokens = 300
	OutputTokens = 40
)

// Request is what a CLI told the model.
type Request struct {
	Path string
	Body string
	// ToolResults holds the JSON of each tool result so far, oldest first.
	ToolResults []string
}

// Server plays a script. A request with n tool results gets step n, so a retry
// gets the same answer and each new conversation starts from the top.
type Server struct {
	URL string

	mu       sync.Mutex
	script   []Step
	branches map[string][]Step // by their conversation's prompt
	requests []Request
	refused  []string
}

// api is one wire format.
type api struct {
	suffix      string // of the request's path
	toolResults string // a gjson path into the request
	stream      func(step Step, id, model string) []object
	fail        func(failure, http.Header) (status int, body object)
}

func apis() []api {
	return []api{
		{"/messages", `messages.#.content|@flatten|#(type=="tool_result")#`, anthropicStream, anthropicFailure},
		{"/responses", `input.#(type%"*_call_output")#`, responsesStream, responsesFailure},
		{"/chat/completions", `messages.#(role=="tool")#`, chatStream, chatFailure},
		{":streamGenerateContent", `contents.#.parts|@flatten|#.functionResponse`, geminiStream, geminiFailure},
	}
}

// Start serves a script until the test ends.
func Start(t testing.TB, script ...Step) *Server {
	s := &Server{script: script, branches: map[string][]Step{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Branch plays another script to a conversation that opens with a prompt, such as a sub-agent's.
func (s *Server) Branch(prompt string, script ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.branches[prompt] = script
}

// Requests returns the turns of the conversations so far, without side requests.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Refused returns the hosts that a client tried to reach with the server as its proxy.
func (s *Server) Refused() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refused)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect || r.URL.IsAbs() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.refused = append(s.refused, r.Host)
		http.Error(w, "the mock model forwards nothing", http.StatusForbidden)
		return
	}
	for _, a := range apis() {
		if strings.HasSuffix(r.URL.Path, a.suffix) {
			s.answer(w, r, a)
			return
		}
	}
	http.NotFound(w, r)
}

func (s *Server) answer(w http.ResponseWriter, r *http.Request, a api) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request := Request{Path: r.URL.Path, Body: string(body)}
	for _, result := range gjson.Get(request.Body, a.toolResults).Array() {
		request.ToolResults = append(request.ToolResults, result.Raw)
	}
	step, id := s.next(request)
	if step.failure != nil {
		w.Header().Set("Content-Type", "application/json")
		status, body := a.fail(*step.failure, w.Header())
		w.WriteHeader(status)
		fmt.Fprint(w, encode(body))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range a.stream(step, id, gjson.Get(request.Body, "model").Str) {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

// next picks the reply to a request, and an id for it.
func (s *Server) next(r Request) (step Step, id string) {
	// A request without tools is an aside, such as asking for a session's title.
	if !gjson.Get(r.Body, "tools.0").Exists() {
		return Say("Untitled"), "aside"
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	step = Say("The script has ended.")
	script := s.script
	for prompt, other := range s.branches {
		if strings.Contains(gjson.Get(r.Body, "messages.0").Raw, prompt) {
			script = other
		}
	}
	if n := len(r.ToolResults); n < len(script) {
		step = script[n].in(r.Body)
	}
	return step, fmt.Sprint("mock", len(s.requests))
}
