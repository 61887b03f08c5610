"""A loopback server that speaks Chat Completions from a script, for the real `openai` client to talk to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

KEY = "sk-dummy-0123456789abcdef"


class Response(NamedTuple):
    #: JSON data, or bytes that are sent as they are.
    body: object
    status: int = 200
    content_type: str = "application/json"
    retry_after_ms: int = 1


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "completion_tokens_details": {"reasoning_tokens": 5}}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response({"id": "x", "object": "chat.completion", "model": "scripted", "choices": [choice], "usage": usage})


def error(status, message="it went wrong", type="error", code=None):
    return Response({"error": {"message": message, "type": type, "code": code}}, status)


class ScriptedServer:
    def __init__(self):
        self.requests = []
        self.keys = []
        self.paths = []
        #: Set when the server stops. A script that should hang waits for it.
        self.stopping = threading.Event()
        self._script = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._server.daemon_threads = True
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answers(self, *script):
        """Each is a reply's text, a Response, or a function from the request to either. The last one repeats."""
        self._script = list(script)

    def stop(self):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, request):
        self.requests.append(request)
        answer = self._script.pop(0) if len(self._script) > 1 else self._script[0]
        answer = answer(request) if callable(answer) else answer
        return completion(answer) if isinstance(answer, str) else answer

    def _handler(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                server.paths.append(self.path)
                server.keys.append(self.headers["Authorization"])
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                body, status, kind, pause = server._respond(request)
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                with suppress(OSError):
                    self.send_response(status)
                    self.send_header("Content-Type", kind)
                    self.send_header("Content-Length", str(len(data)))
                    self.send_header("retry-after-ms", str(pause))
                    self.end_headers()
                    self.wfile.write(data)

            def log_message(self, *_):
                pass

        return Handler
