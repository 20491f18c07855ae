"""Where an agent would have sent its model requests, and by which way."""

import os
import re
import ssl
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import certifi
from dotenv import dotenv_values

PROVIDERS = {
    "https://api.openai.com/v1": ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "https://api.anthropic.com": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE", "ANTHROPIC_API_URL"),
    "https://generativelanguage.googleapis.com": ("GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"),
}
"""Each one's usual address, the variable that its own SDK reads, and those that litellm and LangChain also read."""
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
_URL = re.compile(
    r"(?P<scheme>https?)://(?P<login>[^/?#]*@)?(?P<place>(?P<host>[\w.-]+|\[[\da-f:]+\])(:\d{1,5})?)(?P<rest>[/?].*)?",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True)
class Upstream:
    """The server that one of the agent's variables names, and how to reach it."""

    variable: str
    origin: str
    """The scheme, host and port. No request for it goes anywhere else."""
    login: str
    rest: str
    """The path and query of the base URL. Like the login, they stay in the URL that the agent is given."""
    http_proxy: str | None
    certificates: tuple[str, ...]

    def ssl_context(self) -> ssl.SSLContext | bool:
        return trusting(self.certificates) if self.origin.startswith("https") else True


def upstreams_for(env: Mapping[str, str], set_elsewhere: Iterable[str] = ()) -> list[Upstream]:
    """`env` is the agent's. A variable whose server the proxy could not reach is left as it is.

    An agent that has one of a provider's variables is given none of the others, which could take its place.
    """
    upstreams: list[Upstream] = []
    for usual, variables in PROVIDERS.items():
        urls = {name: env[name] for name in variables if name in env}
        if not urls and set(variables).isdisjoint(set_elsewhere):
            urls = {variables[0]: usual}
        upstreams += filter(None, (_upstream(name, url, env) for name, url in urls.items()))
    return upstreams


def set_in_dotenv(command: Iterable[str]) -> frozenset[str]:
    """The variables in `.env` files beside or above what a command names. The agent may load them by itself.

    Such a file never replaces a variable that is set, so setting one would send the agent's key to another address.
    """
    named = [Path(word) for word in command if word.startswith("/")]
    names: set[str] = set()
    for folder in {folder for path in (Path.cwd(), *named) for folder in (path, *path.parents)}:
        with suppress(OSError, ValueError):
            if (folder / ".env").is_file():
                names.update(dotenv_values(folder / ".env", interpolate=False, encoding="utf-8-sig"))
    return frozenset(names)


def direct_to(host: str, env: Mapping[str, str]) -> dict[str, str]:
    """The variables that keep an agent with an HTTP proxy of its own from sending it what is meant for `host`."""
    if not any(_setting(env, name) for name in ("http_proxy", "https_proxy", "all_proxy")):
        return {}
    hosts = _setting(env, "no_proxy")
    return {} if hosts == "*" else dict.fromkeys(("NO_PROXY", "no_proxy"), f"{hosts},{host}".lstrip(","))


def _upstream(variable: str, url: str, env: Mapping[str, str]) -> Upstream | None:
    if not (parts := _URL.fullmatch(url.strip())):
        return None
    scheme = parts["scheme"].lower()
    http_proxy = _http_proxy(scheme, parts["host"].strip("[]"), parts["place"], env)
    if http_proxy and not http_proxy.startswith(("http://", "https://")):  # such as SOCKS, which only the agent speaks
        return None
    certificates = tuple(filter(None, (each.get(name) for name in _CERTIFICATES for each in (env, os.environ))))
    origin = f"{scheme}://{parts['place']}"
    return Upstream(variable, origin, parts["login"] or "", parts["rest"] or "", http_proxy, certificates)


def _http_proxy(scheme: str, host: str, place: str, env: Mapping[str, str]) -> str | None:
    """The agent's own setting, or else the user's."""
    for settings in env, os.environ:
        if proxy := _setting(settings, f"{scheme}_proxy") or _setting(settings, "all_proxy"):
            direct = _setting(settings, "no_proxy")
            if host == "localhost" or proxy_bypass_environment(place, {"no": direct}) or _is_within(host, direct):
                return None
            return proxy if "://" in proxy else f"http://{proxy}"
    return None


def _is_within(host: str, networks: str) -> bool:
    """Whether it is an address of this machine's, or in one of the listed networks, such as 10.0.0.0/8."""
    for network in "127.0.0.0/8", "::1", "0.0.0.0", *networks.split(","):
        with suppress(ValueError):
            if ip_address(host) in ip_network(network.strip(), strict=False):
                return True
    return False


def _setting(env: Mapping[str, str], name: str) -> str:
    return env.get(name) or env.get(name.upper(), "")


@cache
def trusting(certificates: tuple[str, ...]) -> ssl.SSLContext:
    """It trusts what the usual clients do: the system's authorities, certifi's, and those that variables name."""
    context = ssl.create_default_context()
    for path in certifi.where(), *certificates:
        with suppress(OSError):  # a setting that is out of date does no harm until a certificate is refused
            context.load_verify_locations(*((None, path) if Path(path).is_dir() else (path,)))
    return context
