"""What each API sends for a scripted reply, whole or streamed. None of it is the proxy's code."""

import json
from itertools import count

from tieout.models import Reply

_NUMBERS = count(1)


def pieces(text):
    return [text[at : at + 7] for at in range(0, len(text), 7)]


def sse(events):
    """Each event as the bytes that carry it."""
    return [
        (f"event: {e['type']}\n" if "type" in e else "").encode()
        + f"data: {e if isinstance(e, str) else json.dumps(e, ensure_ascii=False)}\n\n".encode()
        for e in events
    ]


def chat(*replies: Reply):
    choices = []
    for index, reply in enumerate(replies):
        message = {"role": "assistant", "content": reply.text or None, "refusal": None}
        calls = [
            {
                "id": call.id or f"call_{n}",
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
            }
            for n, call in enumerate(reply.calls)
        ]
        message |= {"tool_calls": calls} if calls else {}
        ending = {"refused": "content_filter"}.get(reply.finish, reply.finish)
        ending = "tool_calls" if calls else ending
        choices.append({"index": index, "message": message, "finish_reason": ending})
    return {
        "id": f"chatcmpl-{next(_NUMBERS):o}",
        "object": "chat.completion",
        "created": 1,
        "model": "scripted",
        "choices": choices,
        "usage": {"prompt_tokens": 11, "completion_tokens": 3, "total_tokens": 14},
    }


def chat_events(body):
    head = {key: value for key, value in body.items() if key not in ("choices", "usage")}
    head["object"] = "chat.completion.chunk"
    for choice in body["choices"]:
        message, deltas = choice["message"], [{"role": "assistant", "content": ""}]
        for key in ("reasoning_content", "content", "refusal"):
            deltas += [{key: piece} for piece in pieces(message.get(key) or "")]
        for index, call in enumerate(message.get("tool_calls", ())):
            function = call["function"]
            parts = [{**call, "function": {**function, "arguments": ""}}]
            parts += [{"function": {"arguments": piece}} for piece in pieces(function["arguments"])]
            deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
        for delta in deltas:
            piece = {"index": choice["index"], "delta": delta, "finish_reason": None}
            yield {**head, "choices": [piece]}
        ending = {key: value for key, value in choice.items() if key != "message"}
        yield {**head, "choices": [{**ending, "delta": {}}]}
    yield {**head, "choices": [], "usage": body["usage"]}
    yield "[DONE]"


def responses(reply: Reply):
    number = f"{next(_NUMBERS):o}"
    part = {"type": "output_text", "text": reply.text, "annotations": []}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": [part]}
    calls = [
        {
            "id": f"fc_{number}_{n}",
            "type": "function_call",
            "call_id": call.id or f"call_{n}",
            "name": call.name,
            "arguments": json.dumps(call.arguments),
        }
        for n, call in enumerate(reply.calls)
    ]
    reason = {"length": "max_output_tokens", "refused": "content_filter"}.get(reply.finish)
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1,
        "model": "scripted",
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "output": [{**message, "status": "completed"}] * bool(reply.text) + calls,
        "usage": {"input_tokens": 11, "output_tokens": 3, "total_tokens": 14},
    }


def responses_events(body):
    events = [("created", {"response": {**body, "status": "in_progress", "output": []}})]
    for index, item in enumerate(body["output"]):
        at = {"output_index": index, "item_id": item["id"]}
        empty = {"message": {"content": []}, "function_call": {"arguments": ""}}
        started = {**item, **empty.get(item["type"], {})}
        events.append(("output_item.added", {"output_index": index, "item": started}))
        if item["type"] == "function_call":
            deltas = pieces(item["arguments"])
            events += [("function_call_arguments.delta", {**at, "delta": d}) for d in deltas]
        for position, part in enumerate(item["content"] if item["type"] == "message" else ()):
            key = "text" if "text" in part else "refusal"
            within = {**at, "content_index": position, "logprobs": []}
            events.append(("content_part.added", {**within, "part": {**part, key: ""}}))
            events += [(f"{part['type']}.delta", {**within, "delta": d}) for d in pieces(part[key])]
            events.append((f"{part['type']}.done", {**within, key: part[key]}))
            events.append(("content_part.done", {**within, "part": part}))
        events.append(("output_item.done", {"output_index": index, "item": item}))
    events.append((body["status"], {"response": body}))
    for number, (name, fields) in enumerate(events):
        yield {"type": f"response.{name}", "sequence_number": number, **fields}


def messages(reply: Reply):
    content = [{"type": "text", "text": reply.text}] * bool(reply.text)
    content += [
        {"type": "tool_use", "id": c.id or f"call_{n}", "name": c.name, "input": c.arguments}
        for n, c in enumerate(reply.calls)
    ]
    endings = {"stop": "end_turn", "length": "max_tokens", "refused": "refusal"}
    return {
        "id": f"msg_{next(_NUMBERS):o}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": content,
        "stop_reason": "tool_use" if reply.calls else endings[reply.finish],
        "stop_sequence": None,
        "usage": {"input_tokens": 11, "output_tokens": 3},
    }


def messages_events(body):
    usage = {**body["usage"], "output_tokens": 1}
    opening = {**body, "content": [], "stop_reason": None, "usage": usage}
    yield {"type": "message_start", "message": opening}
    yield {"type": "ping"}
    for index, block in enumerate(body["content"]):
        kind, start, deltas = block["type"], block, []
        if kind in ("text", "thinking"):
            start = {"type": kind, kind: ""}
            deltas = [{"type": f"{kind}_delta", kind: piece} for piece in pieces(block[kind])]
            deltas += [
                {"type": "citations_delta", "citation": c} for c in block.get("citations", ())
            ]
            if kind == "thinking":
                deltas.append({"type": "signature_delta", "signature": block["signature"]})
        elif kind.endswith("tool_use"):
            start, written = {**block, "input": {}}, pieces(json.dumps(block["input"]))
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in written]
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": body["stop_reason"], "stop_sequence": None}
    usage = {"output_tokens": body["usage"]["output_tokens"]}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}


WHOLE = {"completions": chat, "responses": responses, "messages": messages}
EVENTS = {"completions": chat_events, "responses": responses_events, "messages": messages_events}
