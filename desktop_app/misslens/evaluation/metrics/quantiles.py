"""The 2.5% and 97.5% points of three distributions, in closed form, for single numbers or arrays.

SciPy has them exactly, but importing it would make a small file open a third slower.
"""

import numpy as np

from misslens.evaluation.data.tally import Numbers
from misslens.evaluation.metrics.intervals import Z

_LEAST_SHAPE = 0.25
"""Below this, the cube root of a gamma variable is far from normal."""


def gamma_low(mean: Numbers, variance: Numbers) -> Numbers:
    return _gamma_point(mean, variance, -Z)


def gamma_high(mean: Numbers, variance: Numbers) -> Numbers:
    return _gamma_point(mean, variance, Z)


def _gamma_point(mean: Numbers, variance: Numbers, z: float) -> Numbers:
    """Wilson and Hilferty: the cube root of a gamma variable is nearly normal."""
    scale = np.where(mean > 0, mean, 1.0)
    root_variance = variance / scale / scale / 9
    root = 1 - root_variance + z * np.sqrt(root_variance)
    return mean * np.maximum(root, 0) ** 3


def beta_low(first_shape: Numbers, second_shape: Numbers) -> Numbers:
    """Paulson's approximation, which treats the two gamma variables of a beta as Wilson and Hilferty do."""
    first = np.maximum(first_shape, _LEAST_SHAPE)
    second = np.maximum(second_shape, _LEAST_SHAPE)
    first_variance = 1 / (9 * first)
    second_variance = 1 / (9 * second)
    first_mean = 1 - first_variance
    second_mean = 1 - second_variance
    constant = np.maximum(first_mean**2 - Z**2 * first_variance, 0)
    discriminant = second_variance * constant + first_variance * second_mean**2
    root = constant / (first_mean * second_mean + Z * np.sqrt(discriminant))
    odds = root**3 * first / second
    return odds / (1 + odds)


def beta_high(first_shape: Numbers, second_shape: Numbers) -> Numbers:
    return 1 - beta_low(second_shape, first_shape)


def student_t(degrees_of_freedom: Numbers) -> Numbers:
    """By Fisher's expansion, which falls a tenth short at one degree of freedom. Fewer count as one."""
    terms = [
        Z,
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    ]
    degrees = np.maximum(degrees_of_freedom, 1.0)
    return sum(term / degrees**power for power, term in enumerate(terms))


def t_widening(degrees_of_freedom: Numbers) -> Numbers:
    """The factor on a variance that allows for its being estimated: it turns a normal interval into Student's."""
    return (student_t(degrees_of_freedom) / Z) ** 2
