"""The input files, each made when a case first needs it."""

import polars as pl

ORDER = {
    "id": ("Integer", "#"),
    "customer": ("Integer", "#"),
    "product": ("String", ""),
    "quantity": ("Integer", "#"),
    "price": ("Number", "0.00"),
    "day": ("Date", "yyyy-MM-dd"),
    "note": ("String", ""),
    "code": ("String", ""),
}
CUSTOMER = {"number": ("Integer", "#"), "region": ("String", "")}
WIDE = {f"{name}{copy or ''}": form for copy in range(25) for name, form in ORDER.items()}
MASKED = ORDER | {
    "id": ("Integer", "000000000"),
    "price": ("Number", "$#,##0.00;($#,##0.00)"),
    "day": ("Date", "EEE, d MMM yyyy h:mm:ss a"),
}
FIXED_WIDTH = 20
CUSTOMERS = 50_000
_PRODUCTS = [f"{size} {thing}" for size in ("small", "large", "über", "绿色") for thing in ("kettle", "spoon", "pan")]
_NOTES = [None, "deliver before noon", "gift, wrapped", "  call first  ", "ref A-17/b"]
_ID, _PRICE = pl.col("id"), pl.col("price")


def _random(seed, limit):
    return (_ID.hash(seed) % limit).cast(pl.Int64)


def orders(rows):
    """In the order of their ids. Nearly every code is different."""
    return pl.LazyFrame().select(id=pl.int_range(1, rows + 1)).with_columns(
        customer=_random(1, CUSTOMERS),
        product=pl.lit(pl.Series(_PRODUCTS)).gather(_random(2, len(_PRODUCTS))),
        quantity=_random(3, 20),
        price=(_random(4, 99_900) + 100).cast(pl.Decimal(12, 2)) / 100,
        day=(_random(5, 1500) + 18_262).cast(pl.Date),
        note=pl.lit(pl.Series(_NOTES)).gather(_random(6, len(_NOTES))),
        code=pl.format("k{}@d{}.org", _random(7, 10**8), _random(8, 100)),
    )  # fmt: skip


def _customers(rows):
    numbers = pl.LazyFrame().select(id=pl.int_range(min(rows, CUSTOMERS)))
    return numbers.select(number=_ID, region=pl.format("region {}", _random(9, 400)))


def _wide(rows):
    return orders(rows).select(pl.col(name.rstrip("0123456789")).alias(name) for name in WIDE)


def _masked(rows):
    moment = pl.col("day").cast(pl.Datetime("ms")) + pl.duration(seconds=_random(10, 86_400))
    return orders(rows).with_columns(
        _ID.cast(pl.String).str.zfill(9),
        price=pl.when(_ID % 7 == 0).then(pl.format("(${})", _PRICE)).otherwise(pl.format("$1,{}", _PRICE + 100)),
        day=moment.dt.strftime("%a, %-d %b %Y %-I:%M:%S %p"),
    )


def _dirty(rows):
    return orders(rows).with_columns(price=pl.when(_ID % 100 == 0).then(pl.format("n/a {}", _ID)).otherwise(_PRICE))


def _texts(rows):
    return orders(rows).select(pl.all().cast(pl.String).fill_null(""))


def _write_fixed(rows, path):
    cells = pl.all().str.replace_all(r"[^\x00-\x7f]", "x").str.pad_end(FIXED_WIDTH)
    _texts(rows).select(pl.concat_str(cells)).sink_csv(path, include_header=False, quote_style="never")


def _write_xml(rows, path):
    line = pl.format("<order>" + "".join(f"<{name}>{{}}</{name}>" for name in ORDER) + "</order>", *ORDER)
    lines = [
        pl.LazyFrame({"line": ["<orders>"]}),
        _texts(rows).select(line=line),
        pl.LazyFrame({"line": ["</orders>"]}),
    ]
    pl.concat(lines).sink_csv(path, include_header=False, quote_style="never")


def _csv(make):
    return lambda rows, path: make(rows).sink_csv(path)


WRITERS = {
    "orders.csv": _csv(orders),
    "customers.csv": _csv(_customers),
    "wide.csv": _csv(_wide),
    "masked.csv": _csv(_masked),
    "dirty.csv": _csv(_dirty),
    "fixed.txt": _write_fixed,
    "orders.properties": lambda rows, path: orders(rows).select("id", "code").sink_csv(path, separator="="),
    "orders.xml": _write_xml,
    "orders.json": lambda rows, path: orders(rows).with_columns(_PRICE.cast(pl.Float64)).collect().write_json(path),
}
