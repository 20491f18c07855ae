"""The proxy changes nothing that it passes on, and sends it only where the agent would have. Every server is local."""

import asyncio
import gzip
import json
import os
import shutil
import ssl
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from yarl import URL

from client.models.pacing import Stopwatch
from client.models.proxy.server import model_proxy
from client.models.proxy.traffic import Accounting, ModelTraffic
from client.models.proxy.upstreams import direct_to, set_in_dotenv, upstreams_for
from servers.core.episode import Usage
from servers.core.errors import InputError

pytestmark = pytest.mark.anyio
ANSWER = {"model": "gpt-4.1", "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


@pytest.fixture(autouse=True)
def _no_http_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@asynccontextmanager
async def serving(answer=None, **settings):
    """A server whose `seen` has each request, with its body."""

    async def handle(request):
        server.seen.append((request, await request.read()))
        return await answer(request) if answer else web.json_response(ANSWER)

    server = RawTestServer(handle)
    server.seen = []
    await server.start_server(auto_decompress=False, **settings)
    try:
        yield server
    finally:
        await server.close()


@asynccontextmanager
async def proxy_to(url, **env):
    """A client, the base URL that an agent is given in place of `url`, and the traffic."""
    traffic = ModelTraffic(Accounting(), Usage(), Stopwatch(), patience=300)
    upstreams = upstreams_for({"OPENAI_BASE_URL": str(url), **env})[:1]  # without the real providers
    async with model_proxy(upstreams, traffic) as given, aiohttp.ClientSession(auto_decompress=False) as client:
        yield client, given["OPENAI_BASE_URL"], traffic


async def test_a_request_and_its_answer_pass_byte_for_byte():
    sent, packed = gzip.compress(b'{ "model" : "x" }'), gzip.compress(json.dumps(ANSWER).encode())

    async def answer(request):
        return web.Response(body=packed, headers={"Content-Encoding": "gzip", "X-Request-Id": "7"})

    headers = {"Authorization": "Bearer sk-123456", "Content-Encoding": "gzip", "Accept-Encoding": "gzip, deflate"}
    async with serving(answer) as server, proxy_to(server.make_url("/gateway/v1")) as (client, base, traffic):
        for start in server.make_url("/gateway/v1"), base:
            url = URL(f"{start}/a%2Fb/chat/completions?v=%7e+1", encoded=True)
            got = await client.post(url, data=sent, headers=headers)
            assert (await got.read(), got.headers["X-Request-Id"]) == (packed, "7")
    direct, passed = ((r.raw_path, sorted(r.headers.items()), body) for r, body in server.seen)
    assert direct == passed
    [request] = traffic.requests
    assert (request.status, request.usage.input_tokens, request.usage.cost) == (200, 100, pytest.approx(0.00028))


async def test_only_encodings_that_can_be_counted_are_asked_for():
    async with serving() as server, proxy_to(server.make_url("/v1")) as (client, base, traffic):
        await client.get(f"{base}/models", headers={"Accept-Encoding": "zstd, gzip;q=0.5, br"})
    assert server.seen[0][0].headers["Accept-Encoding"] == "gzip;q=0.5"
    assert traffic.requests == []


@pytest.mark.parametrize("breaks", [False, True])
async def test_a_piece_arrives_before_the_next_is_sent_and_a_break_stays_a_break(breaks):
    heard = asyncio.Event()

    async def answer(request):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)
        await response.write(b"d")
        await heard.wait()
        request.transport.close() if breaks else await response.write(b"ata: [DONE]\n\n")
        return response

    async with serving(answer) as server, proxy_to(server.make_url("/v1")) as (client, base, traffic):
        got = await client.post(f"{base}/chat/completions")
        assert await asyncio.wait_for(got.content.readany(), 30) == b"d"
        heard.set()
        if breaks:
            with pytest.raises(aiohttp.ClientPayloadError):
                await got.read()
        else:
            assert await got.read() == b"ata: [DONE]\n\n"
        assert bool(traffic.end_turn(None)) == breaks


async def test_no_path_header_or_redirect_leads_to_another_server():
    async with serving() as other:
        place = f"127.0.0.1:{other.port}"

        async def redirect(request):
            return web.Response(status=307, headers={"Location": f"http://{place}/"})

        async with serving(redirect) as server, proxy_to(f"http://127.0.0.1:{server.port}") as (client, base, _):
            headers = {"Host": place, "X-Forwarded-Host": place}
            paths = {f"//{place}/": 307, f"/http://{place}/": 307, "/../..": 307, f"@{place}/": 404, "0/": 404}
            for path, status in paths.items():
                got = await client.post(URL(base + path, encoded=True), headers=headers, allow_redirects=False)
                assert got.status == status
            assert (await client.post(f"http://{place}/messages", proxy=URL(base).origin())).status == 404
            with pytest.raises(aiohttp.WSServerHandshakeError, match="426"):
                await client.ws_connect(f"{base}/responses")
            assert {request.host for request, _ in server.seen} == {f"127.0.0.1:{server.port}"}
    assert other.seen == []


async def test_a_redirect_within_the_server_comes_through_the_proxy_again():
    async def answer(request):
        moved = request.path.startswith("/v1")
        return web.Response(status=307, headers={"Location": "/v2/messages"}) if moved else web.json_response(ANSWER)

    async with serving(answer) as server, proxy_to(server.make_url("/v1")) as (client, base, traffic):
        await (await client.post(f"{base}/messages")).read()
    assert [(request.status, request.usage.requests) for request in traffic.requests] == [(307, 0), (200, 1)]


async def test_requests_over_a_websocket_are_passed_on_and_counted():
    async def answer(request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        async for _ in socket:
            await socket.send_json({"type": "response.completed", "response": ANSWER})
        return socket

    async with (
        serving(answer) as server,
        proxy_to(server.make_url("/v1")) as (client, base, traffic),
        client.ws_connect(f"{base}/responses", headers={"Authorization": "Bearer k"}) as socket,
    ):
        for _ in range(2):
            await socket.send_json({"type": "response.create"})
            assert (await socket.receive_json())["response"] == ANSWER
    assert server.seen[0][0].headers["Authorization"] == "Bearer k"
    assert [request.usage.input_tokens for request in traffic.requests] == [100, 100]


async def test_the_users_http_proxy_is_used(monkeypatch):
    async with serving() as corporate:
        monkeypatch.setenv("HTTP_PROXY", str(corporate.make_url("")))
        async with proxy_to("http://models.invalid/v1") as (client, base, _):
            assert await (await client.post(f"{base}/responses")).json() == ANSWER
        monkeypatch.setenv("HTTPS_PROXY", str(corporate.make_url("")))
        async with proxy_to("https://models.invalid/v1") as (client, base, _):
            await client.post(f"{base}/responses")
    assert [request.raw_path for request, _ in corporate.seen] == [
        "http://models.invalid/v1/responses",
        "models.invalid:443",
    ]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
async def test_a_private_authority_is_trusted_only_if_a_variable_names_it():
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test"
    subprocess.run([*making.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert", "key")
    async with serving(ssl=context) as server:
        async with proxy_to(server.make_url("/v1"), NODE_EXTRA_CA_CERTS=str(Path("cert").absolute())) as (
            client,
            base,
            _,
        ):
            assert (await client.post(f"{base}/responses")).status == 200
        async with proxy_to(server.make_url("/v1")) as (client, base, traffic):
            assert (await client.post(f"{base}/responses")).status == 502
    with pytest.raises(InputError, match="SSL_CERT_FILE"):
        traffic.end_turn(None)


def addresses(env, *elsewhere):
    return {each.variable: each.origin + each.rest for each in upstreams_for(env, *elsewhere)}


def test_an_agents_own_variable_comes_before_the_usual_address():
    assert addresses({}) == {
        "OPENAI_BASE_URL": "https://api.openai.com/v1",
        "ANTHROPIC_BASE_URL": "https://api.anthropic.com",
        "GOOGLE_GEMINI_BASE_URL": "https://generativelanguage.googleapis.com",
    }
    own = {"OPENAI_API_BASE": "http://gateway:4000/v1", "GEMINI_API_BASE": "http://[::1]:1"}
    assert addresses(own | {"ANTHROPIC_BASE_URL": "not a URL"}) == own


def test_a_variable_that_the_agent_may_load_by_itself_is_left_alone(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    (project / ".env").write_text("export OPENAI_BASE_URL=http://gateway/v1\n")
    assert "OPENAI_BASE_URL" not in addresses({}, set_in_dotenv(["python", str(project / "src/agent.py")]))


def test_an_agents_own_http_proxy_is_kept_but_not_used_to_reach_ours():
    env = {
        "https_proxy": "corporate:3128",
        "NO_PROXY": ".anthropic.com,10.0.0.0/8",
        "GEMINI_API_BASE": "https://10.1.1.1",
    }
    assert [each.http_proxy for each in upstreams_for(env)] == ["http://corporate:3128", None, None]
    assert direct_to("127.0.0.1", env)["no_proxy"] == ".anthropic.com,10.0.0.0/8,127.0.0.1"
    assert addresses({"ALL_PROXY": "socks5://corporate"}) == {}
