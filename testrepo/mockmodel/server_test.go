package mockmodel

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func TestToolResultsAdvanceTheScript(t *testing.T) {
	for path, history := range map[string]string{
		"/v1/messages":             `"messages": [{"content": "Hi"}, {"content": [{"type": "text"}, {"type": "tool_result", "content": "seen"}]}]`,
		"/v1/responses":            `"input": [{"type": "function_call"}, {"type": "function_call_output", "output": "seen"}]`,
		"/v1/chat/completions":     `"messages": [{"role": "user"}, {"role": "tool", "content": "seen"}]`,
		"/m:streamGenerateContent": `"contents": [{"parts": [{"text": "Hi"}]}, {"parts": [{"functionResponse": {"response": "seen"}}]}]`,
	} {
		s := Start(t, Call("read", Args{"path": WorkDir + "/a"}), Say("Finished"))
		for _, turn := range [][2]string{
			{`{"tools": [{}], "system": "Working directory: /here\n"}`, "/here/a"},
			{`{}`, "Untitled"},
			{`{"tools": [{}], ` + history + `}`, "Finished"},
		} {
			reply := httptest.NewRecorder()
			s.serve(reply, httptest.NewRequest(http.MethodPost, path, strings.NewReader(turn[0])))
			if !strings.Contains(reply.Body.String(), turn[1]) {
				t.Errorf("%s: no %q in %s", path, turn[1], reply.Body)
			}
		}
		if got := s.Requests(); len(got) != 2 || len(got[1].ToolResults) != 1 || !strings.Contains(got[1].ToolResults[0], "seen") {
			t.Errorf("%s: recorded %q", path, got)
		}
	}
}

func TestProxyRequestsAreRefused(t *testing.T) {
	s := Start(t)
	for method, target := range map[string]string{http.MethodConnect: "a.invalid:443", http.MethodPost: "http://a.invalid:443/v1/messages"} {
		reply := httptest.NewRecorder()
		if s.serve(reply, httptest.NewRequest(method, target, nil)); reply.Code != http.StatusForbidden {
			t.Errorf("%s: status %d", method, reply.Code)
		}
	}
	if got := s.Refused(); !slices.Equal(got, []string{"a.invalid:443", "a.invalid:443"}) {
		t.Errorf("refused %q", got)
	}
}
