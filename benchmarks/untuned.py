"""Small, noisy tables.

`real_tables` guided AutoEquation's design. `watched_tables` prompted two of its rules,
and `unseen_tables` were chosen after it was settled.
"""

import subprocess

import numpy as np
from sklearn.datasets import load_diabetes, make_friedman2, make_friedman3

# R expressions whose last column is the target
_FROM_R = {
    "mtcars": "mtcars[c(2:11, 1)]",
    "trees": "trees",
    "swiss": "swiss[c(2:6, 1)]",
    "airquality": "na.omit(airquality)[c(2:6, 1)]",
    "attitude": "attitude[c(2:7, 1)]",
    "savings": "LifeCycleSavings[c(2:5, 1)]",
    "rock": "rock",
    "cars": "cars",
    "attenu": "attenu[c('mag', 'dist', 'accel')]",
    "quakes": "quakes[1:200, ]",
    "states": "state.x77[, c(1:3, 5:8, 4)]",
}
_WATCHED = {
    "arrests": "USArrests[c(2:4, 1)]",
    "judges": "USJudgeRatings",
    "iris": "iris[1:4]",
    "seatbelts": "Seatbelts[, c('kms', 'PetrolPrice', 'front', 'rear', 'law', 'DriversKilled')]",
    "cats": "data.matrix(MASS::cats)",
    "hills": "MASS::hills",
    "crime": "MASS::UScrime",
    "births": "MASS::birthwt[-1]",
    "petrol": "MASS::petrol[-1]",
    "rubber": "MASS::Rubber[c(2, 3, 1)]",
    "cars93": "MASS::Cars93[c('EngineSize', 'Horsepower', 'RPM', 'Length', 'Weight', 'MPG.city')]",
    "pima": "MASS::Pima.tr[c(1:4, 6, 7, 5)]",
    "alcohol": "robustbase::alcohol",
    "education": "robustbase::education[c('X1', 'X2', 'X3', 'Y')]",
    "toxicity": "robustbase::toxicity[c(2:10, 1)]",
    "pulp": "robustbase::pulpfiber[1:5]",
    "possums": "robustbase::possumDiv[c(2:7, 1)]",
    "prestige": "carData::Prestige[1:4]",
    "census": "carData::Ericksen[c(1:6, 8:9)]",
    "highways": "carData::Highway1[c(2:11, 1)]",
    "cities": "carData::Angell[c(2, 3, 1)]",
    "rebellion": "carData::Chirot[c(2:5, 1)]",
    "nations": "na.omit(carData::UN[3:7])",
    "nuclear": "boot::nuclear[c(2:11, 1)]",
}
_UNSEEN = {
    "milk": "robustbase::milk[c(2:8, 1)]",
    "growth": "robustbase::wagnerGrowth[c('PA', 'GPA', 'HS', 'GHS', 'y')]",
    "occupations": "carData::Duncan[2:4]",
    "crowding": "na.omit(carData::Freedman)",
    "schools": "carData::States[c('pop', 'percent', 'dollars', 'pay', 'SATM')]",
    "depression": "carData::Ginzberg[1:3]",
    "labour": "carData::Bfox[c(2:6, 1)]",
    "convictions": "carData::Hartnagel[c('tfr', 'partic', 'degrees', 'mconvict', 'fconvict')]",
    "soils": "carData::Soils[6:14]",
    "incomes": "carData::MplsDemo[c(2:5, 7:8, 6)]",
    "urine": "na.omit(boot::urine)[c(3:7, 2)]",
    "cereals": "MASS::UScereal[c(3:8, 10, 2)]",
}
# Rows, each input's range, the law, and the noise as a share of the law's standard deviation
_LAWS = {
    "consolidation": (
        40,
        [(0.1, 0.8), (2, 12), (0.6, 1.8), (40, 200), (20, 150)],
        lambda c, h, e, s, load: c * h / (1 + e) * np.log10(1 + load / s),
        0.15,
    ),
    "bearing": (
        80,
        [(25, 40), (1, 4), (0.5, 3), (16, 21)],
        lambda phi, b, d, g: g * (d + 0.4 * b) * np.exp(np.pi * np.tan(np.radians(phi))),
        0.2,
    ),
    "shear": (
        30,
        [(0, 40), (20, 300), (18, 38), (0, 1)],
        lambda c, s, phi, _: c + s * np.tan(np.radians(phi)),
        0.2,
    ),
    "hyperbola": (
        60,
        [(0.1, 10), (5, 50), (50, 300)],
        lambda strain, e, q: strain / (1 / e / 3 + strain / q),
        0.15,
    ),
    "threshold": (
        120,
        [(0, 10)] * 6,
        lambda a, b, c, *_: 2 * np.maximum(a - 6, 0) + np.minimum(b, 4) + 0.3 * c,
        0.3,
    ),
    "linear": (50, [(-1, 1)] * 8, lambda a, b, c, d, *_: 2 * a - b + c + 0.5 * d, 0.5),
}


def _from_r(expression):
    script = f"write.table({expression}, row.names = FALSE, col.names = FALSE)"
    table = np.loadtxt(subprocess.check_output(["Rscript", "-e", script], text=True).splitlines())
    return table[:, :-1].copy(), table[:, -1].copy()


def real_tables():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    return {name: _from_r(code) for name, code in _FROM_R.items()} | {
        "diabetes": (X[:200], y[:200])
    }


def watched_tables():
    return {name: _from_r(code) for name, code in _WATCHED.items()}


def unseen_tables():
    return {name: _from_r(code) for name, code in _UNSEEN.items()}


def synthetic_tables():
    random = np.random.default_rng(2027)
    tables = {
        "friedman2": make_friedman2(100, noise=125, random_state=0),
        "friedman3": make_friedman3(200, noise=0.1, random_state=0),
    }
    for name, (rows, ranges, law, noise) in _LAWS.items():
        X = random.uniform(*np.transpose(ranges), (rows, len(ranges)))
        y = law(*X.T)
        tables[name] = X, y + noise * y.std() * random.normal(size=rows)
    return tables
