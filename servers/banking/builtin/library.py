"""The built-in knowledge base: a document for each heading in `documents/`, and one for each product."""

from importlib.resources import files

from servers.banking.builtin import rules
from servers.banking.builtin.products import PRODUCTS
from servers.banking.knowledge import Document


def document_id(title: str) -> str:
    return title.lower().replace(" ", "-")


def sections(markdown: str) -> dict[str, str]:
    """Each section by its title. The text starts with the title too, since only content is searched."""
    return {section.partition("\n")[0]: section.strip() for section in f"\n{markdown}".split("\n# ")[1:]}


def documents() -> list[Document]:
    """Their figures are filled in from `rules`, so that the text and the tasks cannot disagree."""
    texts = {name: product.description for name, product in PRODUCTS.items()}
    for file in sorted(files("servers.banking.builtin").joinpath("documents").iterdir(), key=lambda file: file.name):
        texts |= sections(file.read_text("utf-8").format_map(vars(rules)))
    return [Document(document_id(title), title, content) for title, content in texts.items()]
