//go:build e2e

package rig

import (
	"encoding/json"
	"fmt"
	"net/http"
)

type object = map[string]any

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func writeJSON(w http.ResponseWriter, value object) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, encode(value))
}

func writeEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func writeAnthropic(w http.ResponseWriter, r reply) {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "ok"}, "end_turn"
	if r.tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + r.id, "name": r.tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": encode(r.input)}, "tool_use"
	}
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens}
	message := object{"id": "msg_" + r.id, "type": "message", "role": "assistant", "model": r.model, "usage": usage, "content": []object{}}
	if !r.streamed {
		message["content"], message["stop_reason"] = []object{{"type": "text", "text": "ok"}}, "end_turn"
		writeJSON(w, message)
		return
	}
	writeEvents(w,
		object{"type": "message_start", "message": message},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": usage},
		object{"type": "message_stop"},
	)
}

func writeOpenAIResponse(w http.ResponseWriter, r reply) {
	item := object{"type": "message", "id": "msg_" + r.id, "role": "assistant", "content": []object{{"type": "output_text", "text": "ok", "annotations": []any{}}}}
	if script, ok := r.input.(string); ok {
		item = object{"type": "custom_tool_call", "call_id": "call_" + r.id, "name": r.tool, "input": script}
	} else if r.tool != "" {
		item = object{"type": "function_call", "call_id": "call_" + r.id, "name": r.tool, "arguments": encode(r.input)}
	}
	if r.namespace != "" && r.namespace != "functions" {
		item["namespace"] = r.namespace
	}
	usage := object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	writeEvents(w,
		object{"type": "response.created", "response": object{"id": "resp_" + r.id}},
		object{"type": "response.output_item.done", "output_index": 0, "item": item},
		object{"type": "response.completed", "response": object{"id": "resp_" + r.id, "status": "completed", "output": []object{item}, "usage": usage}},
	)
}

func writeOpenAIChat(w http.ResponseWriter, r reply) {
	message, reason := object{"role": "assistant", "content": "ok"}, "stop"
	if r.tool != "" {
		call := object{"index": 0, "id": "call_" + r.id, "type": "function", "function": object{"name": r.tool, "arguments": encode(r.input)}}
		message, reason = object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls"
	}
	usage := object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	body := func(kind string, choice, usage object) object {
		choice["index"] = 0
		return object{"id": "chat_" + r.id, "created": 1, "model": r.model, "object": kind, "choices": []object{choice}, "usage": usage}
	}
	if !r.streamed {
		writeJSON(w, body("chat.completion", object{"message": message, "finish_reason": reason}, usage))
		return
	}
	writeEvents(w,
		body("chat.completion.chunk", object{"delta": message, "finish_reason": nil}, nil),
		body("chat.completion.chunk", object{"delta": object{}, "finish_reason": reason}, usage),
	)
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func writeGemini(w http.ResponseWriter, r reply) {
	part := object{"text": "ok"}
	if r.tool != "" {
		part = object{"functionCall": object{"name": r.tool, "args": r.input}}
	}
	body := object{
		"candidates":    []object{{"index": 0, "content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens},
	}
	if r.streamed {
		writeEvents(w, body)
	} else {
		writeJSON(w, body)
	}
}
