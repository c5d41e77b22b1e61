package mockmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

func geminiStream(step Step, id, _ string) []object {
	part := object{"text": step.text}
	if step.tool != "" {
		part = object{"functionCall": object{"name": step.tool, "args": json.RawMessage(step.input)}}
	}
	return []object{{
		"responseId": id,
		"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": InputTokens + CachedTokens, "cachedContentTokenCount": CachedTokens,
			"candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + CachedTokens + OutputTokens,
		},
	}}
}

func geminiFailure(f failure, _ http.Header) (int, object) {
	const rpc = "type.googleapis.com/google.rpc."
	message := "You exceeded your current quota."
	details := []object{{"@type": rpc + "QuotaFailure", "violations": []object{{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}}}}
	if !f.reset.IsZero() {
		left := f.secondsLeft()
		message = fmt.Sprintf("You have exhausted your capacity on this model. Your quota will reset after %s.", time.Duration(left)*time.Second)
		details = []object{
			{"@type": rpc + "ErrorInfo", "reason": "QUOTA_EXHAUSTED", "domain": "cloudcode-pa.googleapis.com"},
			{"@type": rpc + "RetryInfo", "retryDelay": fmt.Sprint(left, "s")},
		}
	}
	const status = http.StatusTooManyRequests
	return status, object{"error": object{"code": status, "status": "RESOURCE_EXHAUSTED", "message": message, "details": details}}
}
