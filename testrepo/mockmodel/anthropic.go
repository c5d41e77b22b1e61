package mockmodel

import (
	"fmt"
	"net/http"
)

func anthropicStream(step Step, id, model string) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": step.text}, "end_turn"
	if step.tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": step.tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": step.input}, "tool_use"
	}
	return []object{
		{"type": "message_start", "message": object{
			"type": "message", "id": "msg_" + id, "role": "assistant", "model": model, "content": []object{},
			"usage": object{"input_tokens": InputTokens, "cache_read_input_tokens": CachedTokens, "output_tokens": 0},
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": OutputTokens}},
		{"type": "message_stop"},
	}
}

func anthropicFailure(f failure, header http.Header) (int, object) {
	body := func(kind, message string) object {
		return object{"type": "error", "error": object{"type": kind, "message": message}}
	}
	if f.reset.IsZero() {
		return http.StatusBadRequest, body("invalid_request_error", "Your credit balance is too low to access the Anthropic API.")
	}
	header.Set("Retry-After", fmt.Sprint(f.secondsLeft()))
	header.Set("Anthropic-Ratelimit-Unified-Status", "rejected")
	header.Set("Anthropic-Ratelimit-Unified-Representative-Claim", "five_hour")
	header.Set("Anthropic-Ratelimit-Unified-Reset", fmt.Sprint(f.reset.Unix()))
	return http.StatusTooManyRequests, body("rate_limit_error", "This request would exceed your account's rate limit.")
}
