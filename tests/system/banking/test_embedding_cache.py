"""Processes share the cache of embeddings."""

import sys
from subprocess import PIPE, Popen

from tests.support.data import ROOT


def test_processes_that_start_together_embed_each_document_once(documents):
    script = f"""
import time
from servers.banking.knowledge import Document, dense
class Models:
    def embed(self, model, texts, api_base):
        time.sleep(0.2)
        print(*texts, sep="\\n")
        return [[1.0, len(text)] for text in texts]
dense.dense_search({documents!r}, dense.Embedder(Models(), "model", None))("query", 1)
"""
    processes = [Popen([sys.executable, "-c", script], stdout=PIPE, text=True, cwd=ROOT) for _ in range(2)]
    printed = "".join(process.communicate()[0] for process in processes)
    assert (printed.count("query"), printed.count(documents[0].content)) == (2, 1)
