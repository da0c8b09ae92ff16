"""An engine has no drivers, so each layer carries its share of the shapes that drivers move."""

from dataclasses import replace

from ...core.curve import ONE, difference, product
from ..mixing.sampling import Sampler
from ..scene.drivers import Address
from .performance import Performance, ShownLayer


def with_driven_shapes(performance: Performance) -> list[ShownLayer]:
    """The performance's layers. A layer's share is what the shape loses when that layer is muted."""
    driven = [
        (host, path)
        for host, path in performance.mix
        if path in performance.sampler.drivers(host) and not performance.is_muted((host, path))
    ]
    if not driven:
        return performance.layers
    return performance.with_leftover(
        [_with_shares(performance, each, driven) for each in performance.own_layers]
    )


def _with_shares(performance: Performance, layer: ShownLayer, driven: list[Address]) -> ShownLayer:
    mix, sampler = performance.mix, performance.sampler
    weighted = {
        at: product(layer.weight, curve, 5e-5) for at, curve in layer.curves.items() if at not in driven
    }
    # Taken off the mix, since muting a layer would change nothing on a flattened character.
    inputs = {
        at: difference(mix[at], curve).retimed(performance.character.fps, performance.span[0])
        for at, curve in weighted.items()
        if at in mix
    }
    muted = Sampler(performance.survey, performance.span, sampler.silent | layer.uids, inputs).sample(driven)
    shares = {at: difference(mix[at], performance.in_seconds(curve)) for at, curve in muted.items()}
    felt = {at: share for at, share in shares.items() if max(map(abs, share.bounds)) > 1e-4}
    return replace(layer, weight=ONE, curves=weighted | felt)
