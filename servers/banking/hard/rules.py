"""The figures that the procedures quote. Those of products and regions are in `catalog`."""

from typing import NamedTuple

COURTESY_DAYS, POINTS_DAYS, SPENDING_DAYS = 120, 75, 90
CLEAN_PAYMENTS, WAIVER_ENDS = 5, "02/28/2027"
LEAST_AFTER_ORDER = 25


class Level(NamedTuple):
    courtesy_refunds: int
    most_credit: int
    waives: tuple[str, ...]


SURCHARGE, EXCESS_FEE = "the courier surcharge", "the excess replacement fee"
LEVELS = {
    "Member": Level(2, 16_000, ()),
    "Preferred": Level(3, 20_000, (SURCHARGE,)),
    "Signature": Level(4, 25_000, (SURCHARGE, EXCESS_FEE)),
}
