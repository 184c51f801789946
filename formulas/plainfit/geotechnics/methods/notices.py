"""What the reader of a site's totals must be told: what was assumed, and what they leave out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from plainfit.errors import listed
from plainfit.expression import format_number
from plainfit.geotechnics.methods.layer import LEFT_OUT, PROPERTIES, layer_input, logged
from plainfit.geotechnics.methods.site import Site
from plainfit.model import CAUTION

_MOST_STRATA = 6
_listed = partial(listed, most=20, between="; ")


def site_notices(site: Site, rival: Site) -> tuple[str, ...]:
    """`rival` is the same site with the other assumed unit weight."""
    return (*site.log.notices, *_assumed(site, rival), *_not_counted(site), *_not_tested(site))


def _assumed(site: Site, rival: Site) -> Iterator[str]:
    if site.log.in_feet:
        water = format_number(site.conditions.water_table, 4)
        yield f"Depths are converted from feet to metres. The water table is at {water} m."
    samples = [sample for hole in site.log.boreholes for sample in hole.samples]
    for symbol in PROPERTIES:
        item, stated = layer_input(symbol), site.conditions.stated[symbol] is not None
        value = f"{format_number(site.values[symbol])} {item.unit}"
        if count := sum(logged(sample, symbol) is None for sample in samples):
            whence = "as you stated" if stated else "which is assumed"
            risk = " A donut hammer may give only 45 %." * (symbol == "ER" and not stated)
            yield (
                f"{item.title} is missing or impossible for {count} of {len(samples)} tests. "
                f"They take {value}, {whence}.{risk}"
            )
        elif stated:
            yield f"{item.title} is in the log for every test: {value} is not used."
    if worse := list(_worse_in(rival, site)):
        yield (
            f"No unit weight is the safest for every result. {rival.values['unit_weight']:g} "
            f"kN/m³ would give over 5 % more settlement or LPI in: {_listed(worse)}."
        )


def _worse_in(rival: Site, site: Site) -> Iterator[str]:
    for other, profile in zip(rival.boreholes, site.boreholes, strict=True):
        if any(
            (other.total(name) or 0) > 1.05 * (profile.total(name) or 0) + negligible
            for name, negligible in (("settlement", 1), ("LPI", 0.1))
        ):
            yield profile.name


def _not_counted(site: Site) -> Iterator[str]:
    layers = [(profile.name, layer) for profile in site.boreholes for layer in profile.layers]
    reasons = Counter(layer.status for _, layer in layers if layer.status.startswith(LEFT_OUT))
    if reasons:
        counts = (f"{why.removeprefix(LEFT_OUT)} ({n})" for why, n in reasons.most_common())
        yield f"Tests left out, which add nothing to the totals:{';'.join(counts)}."
    for test in site.log.unplaced:
        yield f"Row {test.row} ({test.borehole}) is not in the totals. {test.reason}"
    for name, layer in layers:
        if layer.refused:
            yield (
                f"Row {layer.sample.row} ({name} at {layer.sample.depth:g} m) is not in "
                f"the totals, which are therefore too low. {layer.status}"
            )
    if cautions := [(name, layer) for name, layer in layers if layer.status.startswith(CAUTION)]:
        name, layer = cautions[0]
        first = f"{name} at {layer.sample.depth:g} m:{layer.status.removeprefix(CAUTION)}"
        yield f"Layers with a caution: {len(cautions)}. The first is {first}"


def _not_tested(site: Site) -> Iterator[str]:
    """Ground that may liquefy, of which no test tells."""
    water, dry, loose = site.conditions.water_table, [], []
    for profile in site.boreholes:
        last = profile.layers[-1]
        if profile.base <= water:
            dry.append(profile.name)
        elif last.fs is not None and last.fs < 1:
            loose.append(profile.name)
    deeper = "so the ground beneath may add to their totals"
    if dry:
        yield f"These logs end above the water table, {deeper}: {_listed(dry)}."
    if loose:
        yield f"These logs end in soil that liquefies, {deeper}: {_listed(loose)}."
    strata = [
        f"{profile.name} at {depth_ranges(profile.untested_below_water)}"
        for profile in site.boreholes
        if profile.untested_below_water
    ]
    if strata:
        yield (
            "Sand, silt or gravel is logged below the water table with no test in it, so these "
            f"totals may be too low: {_listed(strata)}."
        )


def depth_ranges(strata: Sequence[tuple[float, float]]) -> str:
    ranges = ", ".join(f"{top:.4g} to {base:.4g}" for top, base in strata[:_MOST_STRATA])
    return f"{ranges} m" + " and deeper" * (len(strata) > _MOST_STRATA)
