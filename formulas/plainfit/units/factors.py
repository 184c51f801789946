"""The size of each unit that is ever converted, by its `unit_key`."""

_FOOT, _POUND = 0.3048, 4.4482216152605
_PSF = _POUND / _FOOT**2

METRES = {"m": 1.0, "ft": _FOOT, "cm": 0.01, "mm": 0.001, "in": _FOOT / 12}
PASCALS = {"pa": 1.0, "kpa": 1e3, "mpa": 1e6, "bar": 1e5, "kgf/cm2": 98066.5, "kg/cm2": 98066.5}
PASCALS |= {"psf": _PSF, "ksf": 1000 * _PSF, "tsf": 2000 * _PSF, "psi": 144 * _PSF}
PASCALS |= {"ton/ft2": PASCALS["tsf"], "t/m2": 9806.65}
FRACTIONS = {"%": 0.01, "‰": 0.001, "microstrain": 1e-6}
FRACTIONS |= dict.fromkeys(("fraction", "m/m", "mm/mm", "cm/cm", "in/in"), 1.0)
# A density is turned into a weight with g = 9.81 m/s². mg/m³ is a common slip for Mg/m³.
KILONEWTONS_PER_CUBIC_METRE = {"kn/m3": 1.0, "pcf": _PSF / _FOOT / 1000, "kg/m3": 0.00981}
KILONEWTONS_PER_CUBIC_METRE |= dict.fromkeys(("t/m3", "m_g/m3"), 9.81)
