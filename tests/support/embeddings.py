"""A real embedding model, and an endpoint on loopback that serves any such function in OpenAI's format."""

import json
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

MINILM = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256


@cache
def minilm():
    """The function from a text to its embedding. Raises ImportError or OSError where the model cannot be had."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(hf_hub_download(MINILM, "onnx/model.onnx"), options)

    def embed(text):
        tokens = tokenizer.encode(text)
        inputs = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        states = model.run(None, {name: [values] for name, values in inputs.items()})[0][0]
        return states.mean(axis=0).tolist()

    return embed


@contextmanager
def endpoint(embed=None, reply=None):
    """Yields a server with its `url` and the `requests` that it got. Set its `failure` to a status and a message."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.embed, server.reply, server.requests, server.failure = embed, reply, [], None
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        status, problem = self.server.failure or (200, None)
        body = json.dumps({"error": {"message": problem}} if problem else self._answer(request)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def _answer(self, request):
        answer = {"model": request["model"], "usage": {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}}
        if self.path.endswith("/embeddings"):
            vectors = enumerate(map(self.server.embed, request["input"]))
            data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in vectors]
            return answer | {"object": "list", "data": data}
        message = {"role": "assistant", "content": self.server.reply(request["messages"][-1]["content"])}
        return answer | {"id": "1", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}

    def log_message(self, *arguments):
        pass
