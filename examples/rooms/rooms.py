"""An ordinary MCP server that books meeting rooms. It knows nothing of tau-mcp.

It keeps its data in the SQLite file that ROOMS_DB names. `python rooms.py FILE` makes such a file.
"""

import os
import sqlite3
import sys
from contextlib import closing
from uuid import uuid4

from mcp.server.mcpserver import MCPServer

SEED = """
CREATE TABLE rooms (name TEXT PRIMARY KEY, seats INTEGER);
CREATE TABLE bookings (id TEXT PRIMARY KEY, room TEXT, day TEXT, person TEXT, made_at TEXT DEFAULT CURRENT_TIMESTAMP);
INSERT INTO rooms VALUES ('Oak', 4), ('Elm', 12);
"""

server = MCPServer("rooms")


def query(sql, *values):
    with closing(sqlite3.connect(os.environ["ROOMS_DB"])) as database, database:
        return database.execute(sql, values).fetchall()


@server.tool()
def list_rooms() -> dict[str, int]:
    """Each room, with its number of seats."""
    return dict(query("SELECT name, seats FROM rooms"))


@server.tool()
def book_room(room: str, day: str, person: str) -> str:
    """Book a room for a day of the week, and give the booking's id."""
    booking = str(uuid4())
    query("INSERT INTO bookings (id, room, day, person) VALUES (?, ?, ?, ?)", booking, room, day, person)
    return booking


if __name__ == "__main__":
    if sys.argv[1:]:
        sqlite3.connect(sys.argv[1]).executescript(SEED)
    else:
        server.run()
