"""Made-up people for generated databases. Their mail goes to example.com and their phone numbers are 555 ones."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

_FIRST_NAMES = (
    "Abel Adaeze Alma Anouk Arjun Beatriz Bruno Calla Cedric Dalia Dmitri Edith Elio Esme Farid Freya Gideon Greta "
    "Hana Hugo Idris Ines Jonas Juno Kaveh Keiko Leila Linus Malik Marta Nadia Nils Odile Oren Paloma Pavel Quinn "
    "Rafael Runa Selma Silas Tamar Tobias Uma Vera Viktor Wanda Xavier Yara Zoltan"
)
_LAST_NAMES = (
    "Abara Albrecht Barros Bellamy Castell Cheung Dalgaard Delacroix Eklund Esposito Farrow Fujita Galloway Grewal "
    "Haddad Holm Ibarra Iwu Jansen Joshi Kaplan Kowal Laurent Lindqvist Marchetti Mbeki Nakai Novak Okafor Oyelaran "
    "Pereira Petrov Quill Rahimi Rosen Sandoval Soto Takeda Thorne Ueda Valdez Varga Whitlock Wirth Yilmaz Zamora"
)
_STREETS = "Alder Birchwood Canal Dune Fern Foundry Granite Heron Juniper Kiln Lantern Mill Orchard Quarry Tannery Wren"
_CITIES = (
    ("Albany", "NY", "122"),
    ("Boise", "ID", "837"),
    ("Dayton", "OH", "454"),
    ("Eugene", "OR", "974"),
    ("Fresno", "CA", "937"),
    ("Madison", "WI", "537"),
    ("Mobile", "AL", "366"),
    ("Omaha", "NE", "681"),
    ("Reno", "NV", "895"),
    ("Savannah", "GA", "314"),
    ("Tucson", "AZ", "857"),
    ("Tulsa", "OK", "741"),
)


@dataclass(frozen=True)
class Address:
    street: str
    city: str
    state: str
    zip: str


@dataclass(frozen=True)
class Person:
    first_name: str
    last_name: str
    born: date
    email: str
    phone: str
    address: Address

    @property
    def full_name(self) -> str:
        return f"{self.first_name} {self.last_name}"


def digits(rng: Random, count: int) -> str:
    """A number of exactly that many digits."""
    return str(rng.randrange(10 ** (count - 1), 10**count))


def new_address(rng: Random) -> Address:
    city, state, zip_prefix = rng.choice(_CITIES)
    street = f"{rng.randrange(2, 990)} {rng.choice(_STREETS.split())} {rng.choice(('Street', 'Road', 'Lane', 'Way'))}"
    return Address(street, city, state, zip_prefix + digits(rng, 2))


def new_person(rng: Random) -> Person:
    first, last = rng.choice(_FIRST_NAMES.split()), rng.choice(_LAST_NAMES.split())
    return Person(
        first_name=first,
        last_name=last,
        born=date(1950, 1, 1) + timedelta(days=rng.randrange(52 * 365)),
        email=f"{first}.{last}{digits(rng, 4)}@example.com".lower(),
        phone=f"555-{digits(rng, 3)}-{digits(rng, 4)}",
        address=new_address(rng),
    )
