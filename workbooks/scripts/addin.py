"""plainfit.xlam: the catalogue as VBA functions. It is kept in addin/, beside the workbooks."""

from pathlib import Path

from plainfit_addin import build as addin


def build(folder: Path) -> None:
    models, _ = addin.catalogue_models()
    home = Path(__file__).resolve().parents[1]
    target = home.with_name("addin") if folder.resolve() == home else folder
    addin.build(models, target / "plainfit.xlam", overwrite=True)
