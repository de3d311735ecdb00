import numpy as np

RANGES = {
    "bmi": (17, 25, 45),
    "map_mmhg": (65, 85, 115),
    "uterine_pi": (0.7, 1.6, 3.0),
    "plgf": (8, 35, 100),
    "papp_a": (0.2, 1.0, 3.0),
}


def to_unit(column, name):
    low, median, high = RANGES[name]
    return np.interp(column.fillna(median).clip(low, high), [low, median, high], [-1, 0, 1])
