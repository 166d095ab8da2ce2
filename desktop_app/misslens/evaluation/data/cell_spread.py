"""How the four cells of a matrix vary together, from one workload to the next."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from misslens.core.arrays import Floats, Ints, safe_divide
from misslens.evaluation.data.counts import Counts
from misslens.evaluation.data.spread import Squares

_CELLS_OF_POSITIVES = np.array([True, False, True, False])


@dataclass(frozen=True, eq=False)
class CellSpread:
    """Cells are in the order of `Counts`. For several cutoffs or groups, each array has one more axis, at its end."""

    products: Floats | None = None
    """For each two cells, the sum over the clusters of their totals' product. None for counts of independent cases."""
    case_weights: Floats | None = None
    """For each cell, what one more case would weigh. None unless the cases are a sample."""
    is_clustered: bool = False
    positives_stand_alone: bool = False
    negatives_stand_alone: bool = False
    amounts: Squares | None = None
    """Of the positives' own costs, where they have them."""

    def are_counts(self, cells: Floats) -> bool:
        """Whether the cells that are not zero in this list hold independent cases."""
        if self.products is None:
            return True
        tp, fp, fn, tn = cells.tolist()
        if not (fp or tn):
            return self.positives_stand_alone
        return self.negatives_stand_alone and not (tp or fn)

    def product(self, first: Floats, second: Floats) -> Any:
        """Of two sums of cells, each given by its four factors."""
        assert self.products is not None
        if self.products.ndim == 2:
            return first @ self.products @ second
        return np.einsum("i...,ij...,j...->...", first, self.products, second)

    @property
    def figures(self) -> list[Floats]:
        """All that tells one group from another."""
        figures = list(self.amounts or ())
        if self.products is not None:
            figures += list(self.products[np.triu_indices(4)])
        if self.case_weights is not None:
            figures += list(self.case_weights)
        return figures

    def select(self, indexes: Ints | int) -> "CellSpread":
        """Some of the cutoffs or groups, or one."""
        return replace(
            self,
            products=None if self.products is None else self.products[..., indexes],
            case_weights=None if self.case_weights is None else self.case_weights[..., indexes],
            amounts=None if self.amounts is None else self.amounts.select(indexes),
        )

    def recounted(self, before: Counts, after: Counts) -> "CellSpread":
        """For one matrix, once some of its cases have changed class. It is taken that they are like the others."""
        if self.products is None:
            return self
        old = np.array(before.cells, float)
        new = np.array(after.cells, float)
        kept = np.sqrt(np.nan_to_num(safe_divide(np.minimum(old, new), old)))
        gained = np.maximum(new - old, 0)
        typical = np.nan_to_num(safe_divide(self.products.diagonal(), old))
        # A case that changes class stays on its side of the threshold.
        typical_of_side = np.maximum(typical, typical[[1, 0, 3, 2]])
        gained_squares = gained * np.minimum(gained, np.where(typical_of_side > 0, typical_of_side, gained))
        stand_alone = np.isclose(gained_squares, gained)
        return replace(
            self,
            products=self.products * np.outer(kept, kept) + np.diag(gained_squares),
            positives_stand_alone=self.positives_stand_alone and bool(stand_alone[_CELLS_OF_POSITIVES].all()),
            negatives_stand_alone=self.negatives_stand_alone and bool(stand_alone[~_CELLS_OF_POSITIVES].all()),
        )


INDEPENDENT = CellSpread()
