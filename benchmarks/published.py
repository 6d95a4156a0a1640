"""The figures of Zhang et al. (2022), in per cent."""

# Table 2: squared differences, the method without its enhancement, the method.
# The paper does not say which contest page is which of D4 to D7; they are taken in the contest's order.
PAGES = {
    "contest-zh": {"D4": (33.49, 87.55, 95.22)},
    "contest-en": {"D5": (18.66, 89.5, 93.3)},
    "contest-side-1": {"D6": (22.0, 88.5, 89.5)},
    "contest-side-2": {"D7": (17.22, 89.5, 93.3)},
}
STRIPS = {"D1": (21.05, 100.0, 100.0), "D2": (13.23, 100.0, 100.0), "D3": (15.49, 100.0, 100.0)}
CUTS = {
    (6, 6): {
        "D8": (77.0, 88.9, 94.4),
        "D9": (72.22, 88.9, 94.4),
        "D13": (41.7, 100.0, 100.0),
        "D14": (41.7, 97.2, 94.4),
    },
    (9, 9): {
        "D20": (56.8, 87.7, 91.4),
        "D21": (48.1, 79.0, 92.6),
        "D25": (38.3, 84.0, 87.7),
        "D26": (38.3, 85.1, 86.4),
    },
    (6, 18): {"D32": (63.0, 94.4, 97.2), "D37": (26.9, 92.6, 93.5)},
    (9, 18): {"D44": (62.3, 91.3, 94.4), "D49": (37.0, 85.2, 87.7)},
    (11, 18): {"D56": (65.2, 90.4, 92.9), "D61": (39.8, 82.8, 87.3)},
}

# Table 3, less D67, which Table 1 lists as plain text.
ILLUSTRATED = {"D69": 92.9, "D70": 95.9, "D71": 92.9}
PICTURES = {"D73": 98.1, "D75": 96.2, "D76": 95.6}

# Table 4: accuracy before, pairs marked, accuracy after. Its D3 to D6 have the figures of Table 2's D4 to D7.
FEEDBACK_PAGES = {
    "contest-zh": [(95.2, 10, 98.08)],
    "contest-en": [(93.3, 14, 100.0)],
    "contest-side-1": [(89.4, 22, 99.04)],
    "contest-side-2": [(93.3, 14, 99.5)],
}
FEEDBACK_CUTS = {
    (6, 18): [(93.5, 7, 100.0), (92.5, 8, 98.1)],
    (9, 18): [(87.6, 20, 98.1), (85.1, 24, 96.2)],
}

# Table 5: the four contest pages at each variance.
NOISE = {
    0.001: (93.7, 91.3, 88.5, 91.8),
    0.002: (92.8, 90.4, 88.9, 90.9),
    0.004: (92.3, 83.7, 87.5, 88.9),
    0.006: (88.9, 85.1, 86.6, 84.2),
    0.008: (88.0, 79.9, 82.7, 79.4),
    0.01: (85.6, 81.3, 80.8, 76.0),
    0.1: (77.5, 66.0, 64.1, 65.0),
}
