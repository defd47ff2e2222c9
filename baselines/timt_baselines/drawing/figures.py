"""Pictures of a tokeniser's codebook (UMTIT's Table 11), and of drawn pages."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from torch import Tensor

from timt_baselines.pages.pictures import PAPER
from timt_baselines.plots import panels
from timt_data.arrays import Pixels
from timt_data.media import as_grey, as_rgb

_MOST_CODES = 4096
_SHOWN = {"Best": 0, "Median": 0.5, "Upper quartile": 0.75, "90th percentile": 0.9, "Worst": 1}


def codebook_figure(codebook: Tensor, counts: Tensor) -> Figure:
    """A t-SNE of the codes, or of evenly spaced ones among many, and how often each is used."""
    step = -(-len(codebook) // _MOST_CODES)
    vectors, uses = codebook[::step].float().cpu().numpy(), counts[::step].numpy()
    reducer = TSNE(perplexity=min(30, len(vectors) / 2), init="random", random_state=0)
    x, y = reducer.fit_transform(vectors).T
    figure, (plane, ranks) = panels(2, 3.8)
    plane.scatter(x[uses == 0], y[uses == 0], s=4, color="0.75")
    top = max(2, np.percentile(uses, 99))
    dots = plane.scatter(x[uses > 0], y[uses > 0], s=4, c=uses[uses > 0], norm="log", vmax=top)
    figure.colorbar(dots, label="uses (grey: none)")
    plane.set(title="The codes, by t-SNE", xticks=[], yticks=[])
    ranks.plot(np.sort(counts.numpy())[::-1])
    title = f"{int(counts.count_nonzero()):,} of {len(counts):,} are used"
    ranks.set(title=title, xlabel="codes, by rank", ylabel="uses", yscale="log")
    return figure


def sheet_figure(columns: Mapping[str, Sequence[Pixels]], errors: Sequence[float]) -> Figure:
    """Samples side by side, from the one with the least error to the one with the most."""
    ranked = np.argsort(errors, kind="stable")
    samples = [ranked[round(share * (len(ranked) - 1))] for share in _SHOWN.values()]
    rows = [[pages[sample] for pages in columns.values()] for sample in samples]
    depths = [max(map(_inked_depth, row)) for row in rows]
    figure = Figure(figsize=(2.7 * len(columns), 2.7 * sum(depths) + 0.7), layout="constrained")
    grid = figure.subplots(len(rows), len(columns), squeeze=False, height_ratios=depths)
    for label, sample, row, depth, all_axes in zip(
        _SHOWN, samples, rows, depths, grid, strict=True
    ):
        for page, axes in zip(row, all_axes, strict=True):
            axes.imshow(as_rgb(page[: round(depth * page.shape[1])]))
            axes.set(xticks=[], yticks=[])
        all_axes[0].set_ylabel(f"{label}\nCER {errors[sample]:.0%}", fontsize=8)
    for name, axes in zip(columns, grid[0], strict=True):
        axes.set_title(name, fontsize=10)
    return figure


def _inked_depth(page: Pixels) -> float:
    """In widths of the page, with room for a label."""
    rows = np.flatnonzero(as_grey(page).min(1) < PAPER)
    return max(0.36, float(rows.max(initial=0) / page.shape[1]) + 0.04)
