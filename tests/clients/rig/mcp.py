"""A stdio MCP server for the clients to start."""

LOOP = """
tool = {"name": "ping", "description": words, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}
for line in sys.stdin:
    call = json.loads(line)
    if "id" in call:
        result = {
            "initialize": {
                "protocolVersion": call.get("params", {}).get("protocolVersion"),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "test", "version": "1"},
            },
            "tools/list": {"tools": [tool]},
            "tools/call": {"content": [{"type": "text", "text": f"pong {words}"}]},
        }.get(call["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result}), flush=True)
"""


def mcp_server(words: str) -> str:
    """Its source. The one tool, `ping`, is described by the Python expression `words`, and answers `pong` and that."""
    return f"import json, os, sys\nwords = {words}{LOOP}"
