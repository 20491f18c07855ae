"""An agent for `cmd:` that starts in no time: it makes the calls in its argument, and prints what comes back."""

import json
import os
import sys
from urllib.request import Request, urlopen


def call(name, arguments):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
    headers = {"Content-Type": "application/json", "Accept": "application/json"}
    with urlopen(Request(os.environ["TAU_MCP_URL"], json.dumps(message).encode(), headers)) as response:
        result = json.load(response)["result"]
    return [result["content"][0]["text"], result.get("isError", False)]


if __name__ == "__main__":
    print(json.dumps([call(*each) for each in json.loads(sys.argv[1])]))
