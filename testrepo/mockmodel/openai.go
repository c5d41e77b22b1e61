package mockmodel

import (
	"fmt"
	"net/http"
)

func responsesStream(step Step, id, _ string) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": step.text}}}
	if step.raw {
		item = object{"type": "custom_tool_call", "call_id": "call_" + id, "name": step.tool, "input": step.input}
	} else if step.tool != "" {
		item = object{"type": "function_call", "call_id": "call_" + id, "name": step.tool, "arguments": step.input}
	}
	item["id"] = "item_" + id
	return []object{
		{"type": "response.created", "response": object{"id": "resp_" + id}},
		{"type": "response.output_item.done", "output_index": 0, "item": item},
		{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": openaiUsage("input", "output")}},
	}
}

func chatStream(step Step, id, model string) []object {
	delta, finish := object{"role": "assistant", "content": step.text}, "stop"
	if step.tool != "" {
		function := object{"name": step.tool, "arguments": step.input}
		delta["tool_calls"], finish = []object{{"index": 0, "id": "call_" + id, "type": "function", "function": function}}, "tool_calls"
	}
	return []object{{
		"object": "chat.completion.chunk", "id": "chatcmpl-" + id, "created": 1, "model": model,
		"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}},
		"usage":   openaiUsage("prompt", "completion"),
	}}
}

// openaiUsage serves both APIs, which differ in what they call the two directions.
func openaiUsage(in, out string) object {
	return object{
		in + "_tokens":         InputTokens + CachedTokens,
		in + "_tokens_details": object{"cached_tokens": CachedTokens},
		out + "_tokens":        OutputTokens,
		"total_tokens":         InputTokens + CachedTokens + OutputTokens,
	}
}

// responsesFailure imitates the service behind codex.
func responsesFailure(f failure, _ http.Header) (int, object) {
	if f.reset.IsZero() {
		return http.StatusTooManyRequests, object{"error": openaiError("insufficient_quota", "You exceeded your current quota.")}
	}
	cause := openaiError("usage_limit_reached", "The usage limit has been reached")
	cause["plan_type"], cause["resets_at"] = "plus", f.reset.Unix()
	return http.StatusTooManyRequests, object{"error": cause}
}

// chatFailure imitates the service behind copilot.
func chatFailure(f failure, header http.Header) (int, object) {
	if f.reset.IsZero() {
		return http.StatusPaymentRequired, object{"error": openaiError("quota_exceeded", "No quota is left.")}
	}
	header.Set("Retry-After", fmt.Sprint(f.secondsLeft()))
	return http.StatusTooManyRequests, object{"error": openaiError("user_global_rate_limited", "The usage limit has been reached")}
}

func openaiError(code, message string) object {
	return object{"type": code, "code": code, "message": message}
}
