"""JUnit XML, which CI services show as a list of tests: one for each episode."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evaluator.reports import phrases
from evaluator.results.records import EpisodeResult, Results
from evaluator.results.table import BatchResults
from servers.core.io.printing import plain


def junit(results: Results | BatchResults) -> str:
    """Each run is a test suite."""
    runs = results.by_name if isinstance(results, BatchResults) else {results.suite.domain: results}
    suites = [_suite(_legal(f"tau-mcp.{name}"), run) for name, run in runs.items()]
    totals = {key: str(sum(int(suite.attrib[key]) for suite in suites)) for key in ("tests", "failures", "errors")}
    seconds = sum(float(suite.attrib["time"]) for suite in suites)
    name = suites[0].attrib["name"] if len(suites) == 1 else "tau-mcp"
    root = Element("testsuites", {"name": name, **totals, "time": f"{seconds:.3f}"})
    root.extend(suites)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "us-ascii").decode()}\n'


def _suite(name: str, results: Results) -> Element:
    missing = results.planned - len(results.episodes)
    totals = {
        "name": name,
        "tests": str(len(results.episodes) + bool(missing)),
        "failures": str(sum(episode.reward == 0 for episode in results.episodes)),
        "errors": str(results.errors + bool(missing)),
        "time": f"{sum(episode.seconds for episode in results.episodes):.3f}",
    }
    suite = Element("testsuite", totals, skipped="0")
    properties = SubElement(suite, "properties")
    warnings = [("warning", warning) for warning in results.disagreements]
    for label, text in [*warnings, ("run", phrases.title(results)), ("result", phrases.headline(results))]:
        SubElement(properties, "property", name=label, value=_legal(text))
    for label, figure in _figures(results).items():
        if figure is not None:
            SubElement(properties, "property", name=label, value=f"{figure:.6f}")
    suite.extend([_case(name, episode) for episode in results.episodes])
    if missing:
        case = SubElement(suite, "testcase", classname=name, name="the run is complete")
        SubElement(case, "error", message=f"{phrases.counted(missing, 'episode')} not run")
    return suite


def _figures(results: Results) -> dict[str, float | None]:
    """In dollars and seconds, as plain numbers that a CI service can chart."""
    speed = {"latency_median": results.latency.median, "latency_p95": results.latency.p95} if results.latency else {}
    return {"cost_per_pass": results.cost_per_pass, **speed}


def _case(suite: str, episode: EpisodeResult) -> Element:
    name = _legal(f"task {episode.task_id}, trial {episode.trial}")
    case = Element("testcase", classname=suite, name=name, time=f"{episode.seconds:.3f}")
    lines = [_legal(line) for line in phrases.findings(episode)]
    if episode.reward != 1:
        tag = "error" if episode.reward is None else "failure"
        message = lines[0] if lines else tag
        SubElement(case, tag, type=episode.cause or episode.ending, message=message).text = "\n".join(lines)
    elif lines:
        SubElement(case, "system-out").text = "\n".join(lines)
    return case


def _legal(text: str) -> str:
    """XML cannot hold these characters even as references."""
    return plain(text).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")
