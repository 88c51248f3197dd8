"""An embedding provider on loopback, in OpenAI's format. It knows a few words' meanings."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

MEANINGS = ("rotate|replace|renew", "keys?|credentials?", "leavers?|quit|resigned", "buckets?")
KEY = "sk-embedding-key"


class Embeddings(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.sent, self.keys, self.is_down = [], set(), False
        self.settings = {
            "seizu_embedding_model": "meanings-1",
            "seizu_embedding_base_url": f"http://127.0.0.1:{self.server_port}/v1",
            "seizu_embedding_api_key": KEY,
            "chat_llm_max_retries": 0,
        }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.sent += [(asked["model"], text) for text in asked["input"]]
        self.server.keys.add(self.headers["Authorization"])
        meanings = MEANINGS * int(asked["model"][-1])  # Each model has a width of its own.
        vectors = ([len(re.findall(m, text.lower())) for m in meanings] for text in asked["input"])
        data = [{"index": n, "embedding": [*map(float, v)]} for n, v in enumerate(vectors)]
        reply = {"object": "list", "data": data, "usage": {"prompt_tokens": 7, "total_tokens": 7}}
        self.send_response(500 if self.server.is_down else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def embeddings():
    with Embeddings() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
