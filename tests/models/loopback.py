"""A server on loopback that gives prepared replies, and keeps the requests."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def serving(respond=None):
    """Append `(status, body)` to `replies`; each request takes one.

    Or `respond` makes the reply from the request's body. It may add headers as a third item, give
    bytes as the body, or give None for a server that never answers.
    """
    state = SimpleNamespace(replies=[], requests=[], url="", respond=respond)
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            prepared = state.respond(body) if state.respond else state.replies.pop(0)
            if prepared is None:
                closing.wait()
                return
            status, reply, headers = (*prepared, {"x-should-retry": "false"})[:3]
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield state
        finally:
            closing.set()
            server.shutdown()


def openai_reply(text=None, call=None, ending="stop"):
    message = {"role": "assistant", "content": text}
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        message["tool_calls"] = [{"id": "id_1", "type": "function", "function": function}]
    finish = {"refused": "content_filter"}.get(ending, ending)
    return 200, {
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {"prompt_tokens": 11, "completion_tokens": 3, "total_tokens": 14},
    }


def anthropic_reply(text=None, call=None, ending="stop"):
    content = [{"type": "text", "text": text}] if text else []
    if call:
        content.append({"type": "tool_use", "id": "id_1", "name": call[0], "input": call[1]})
    return 200, {
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": {"stop": "end_turn", "length": "max_tokens", "refused": "refusal"}[ending],
        "usage": {"input_tokens": 7, "cache_read_input_tokens": 4, "output_tokens": 3},
    }
