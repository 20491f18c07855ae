"""The shop's 50 products, and the ways in which scenarios choose among a product's items."""

from collections.abc import Mapping, Sequence
from itertools import product as combinations
from random import Random

from servers.core.generation.people import digits
from servers.core.generation.scenarios import Draft
from servers.core.state.store import Record

_RANGES = (  # the options that some products share, then the typical price of each of them
    (
        {"color": ("navy", "olive", "rust", "charcoal"), "size": ("S", "M", "L")},
        {"Rain Jacket": 95, "Wool Sweater": 70, "Flannel Shirt": 42, "Down Vest": 120, "Bathrobe": 55},
    ),
    (
        {"size": ("8", "9", "10", "11"), "width": ("narrow", "regular", "wide")},
        {"Trail Shoe": 110, "Snow Boot": 150, "Sandal": 48, "Loafer": 125, "Ice Skate": 185},
    ),
    (
        {"wood": ("oak", "walnut", "birch"), "finish": ("oiled", "lacquered", "waxed")},
        {"Side Table": 190, "Bar Stool": 130, "Coat Rack": 85, "Garden Bench": 235, "Nightstand": 205},
    ),
    (
        {"material": ("steel", "copper", "enamel"), "capacity": ("2 quarts", "3 quarts", "5 quarts")},
        {"Saucepan": 65, "Casserole": 140, "Mixing Bowl": 24, "Stovetop Kettle": 52, "Colander": 28},
    ),
    (
        {"fabric": ("linen", "percale", "sateen"), "bed size": ("twin", "full", "queen", "king")},
        {"Duvet Cover": 115, "Fitted Sheet": 45, "Quilt": 175, "Mattress Pad": 90, "Bed Skirt": 36},
    ),
    (
        {"finish": ("brass", "chrome", "matte black"), "light": ("warm", "neutral", "daylight")},
        {"Reading Lamp": 58, "Wall Sconce": 75, "Chandelier": 225, "Porch Lantern": 68, "Vanity Mirror": 135},
    ),
    (
        {"material": ("canvas", "nylon", "leather"), "color": ("tan", "black", "teal")},
        {"Duffel": 105, "Daypack": 78, "Bike Pannier": 88, "Tool Roll": 32, "Camera Case": 62},
    ),
    (
        {"color": ("white", "graphite", "sand"), "battery life": ("10 hours", "20 hours", "40 hours")},
        {"Shower Speaker": 46, "Pocket Radio": 38, "Baby Monitor": 145, "Travel Fan": 27, "Turntable": 210},
    ),
    (
        {"season": ("summer", "three-season", "winter"), "length": ("short", "regular", "long")},
        {"Sleeping Bag": 165, "Hammock": 72, "Camp Cot": 128, "Bivy Tent": 195, "Ground Mat": 50},
    ),
    (
        {"glaze": ("cream", "cobalt", "moss", "terracotta"), "size": ("small", "medium", "large")},
        {"Planter": 34, "Vase": 44, "Serving Platter": 56, "Teapot": 40, "Birdbath": 98},
    ),
)


def new_catalogue(rng: Random) -> dict[str, Record]:
    products = [_product(rng, name, price, options) for options, prices in _RANGES for name, price in prices.items()]
    return {product["product_id"]: product for product in products}


def _product(rng: Random, name: str, price: int, options: Mapping[str, Sequence[str]]) -> Record:
    """No two items cost the same, so "the cheapest" is never a tie. A quarter are sold out."""
    choices = [dict(zip(options, values, strict=True)) for values in combinations(*options.values())]
    prices = rng.sample(range(price * 85, price * 115), len(choices))
    sold_out = rng.sample(choices, len(choices) // 4)
    variants = [
        {"item_id": digits(rng, 10), "options": choice, "available": choice not in sold_out, "price": cents / 100}
        for choice, cents in zip(choices, prices, strict=True)
    ]
    return {"name": name, "product_id": digits(rng, 10), "variants": {item["item_id"]: item for item in variants}}


def in_stock(product: Record) -> list[Record]:
    return [variant for variant in product["variants"].values() if variant["available"]]


def product_of(draft: Draft, line: Record) -> Record:
    return draft.base["products"][line["product_id"]]


def differences(line: Record, variant: Record) -> dict[str, str]:
    """The options of the variant that the line does not have."""
    return {name: value for name, value in variant["options"].items() if line["options"][name] != value}


def neighbour(draft: Draft, line: Record) -> Record:
    """An item in stock that differs from the line's in one option."""
    return draft.rng.choice([item for item in in_stock(product_of(draft, line)) if len(differences(line, item)) == 1])
