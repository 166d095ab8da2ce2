"""The licences that the bundle is given."""

from importlib.metadata import PathDistribution
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "packaging/bundle/licence_files.py"


@pytest.fixture
def licences():
    spec = spec_from_file_location("licence_files", SCRIPT)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def bundle_wheel(licences, tmp_path):
    """Writes the licences for a made-up wheel with these files in its metadata folder, and returns its text."""

    def write(name, version, files):
        metadata = tmp_path / f"{name}-{version}.dist-info"
        files = {"METADATA": f"Name: {name}\nVersion: {version}\n", **files}
        for file, text in files.items():
            (metadata / file).parent.mkdir(parents=True, exist_ok=True)
            (metadata / file).write_text(text)
        (tmp_path / "code.py").touch()
        (metadata / "RECORD").write_text("\n".join(["code.py,,", *(f"{metadata.name}/{file},," for file in files)]))
        licences.distributions = lambda: [PathDistribution(metadata)]
        licences.write_licences([tmp_path / "code.py"], tmp_path / "out")
        return (tmp_path / f"out/{name}-{version}.txt").read_text(encoding="utf-8")

    return write


def crates(expression):
    crate = f'{{"name": "zip", "version": "2", "author": "Ann", "licenses": [{{"expression": "{expression}"}}]}}'
    return {"sboms/a.cyclonedx.json": f'{{"components": [{crate}]}}'}


def test_a_wheel_brings_its_own_texts_and_those_of_what_it_holds(bundle_wheel):
    files = {"LICENSE": "its own", "licenses/vendored/terms.md": "another's", **crates("(MIT OR ISC) AND Zlib")}
    text = bundle_wheel("reader", "1.0", files)
    assert all(words in text for words in ("its own", "another's", "zip 2, by Ann"))


@pytest.mark.parametrize(
    ("name", "files", "message"),
    [
        ("reader", {}, "reader has no licence file"),
        ("reader", {"LICENSE": "", **crates("MIT AND Unheard-1.0")}, "names the licence Unheard-1.0"),
        ("duckdb", {"LICENSE": ""}, "is not for duckdb 99.0"),
    ],
)
def test_a_missing_licence_stops_the_build(licences, bundle_wheel, name, files, message):
    with pytest.raises(licences.MissingLicence, match=message):
        bundle_wheel(name, "99.0", files)


def test_a_library_of_unknown_origin_stops_the_build(licences, tmp_path):
    licences.distributions = list
    with pytest.raises(licences.MissingLicence, match=r"libstray\.txt"):
        licences.write_licences([tmp_path / "libstray.so.1"], tmp_path / "out")


def test_each_font_has_its_licence(licences, tmp_path):
    licences.distributions = list
    fonts = licences.ROOT / "resources/fonts"
    licences.write_licences(fonts.iterdir(), tmp_path / "out")
    text = (tmp_path / "out/fonts.txt").read_text(encoding="utf-8")
    assert "The Inter Project Authors" in text
    assert "Bitstream" in text
    with pytest.raises(licences.MissingLicence, match="names Other"):
        licences.write_licences([fonts / "Other-Bold.otf"], tmp_path / "out")


def test_each_kept_notice_is_for_the_pinned_version_and_has_its_texts(licences):
    pins = (SCRIPT.parents[1] / "pinned.txt").read_text()
    for notice in (licences.KEPT / "notices").glob("*-*.txt"):
        name, series = notice.stem.rsplit("-", 1)
        assert f"\n{name}=={series}." in pins
        licences._check_has_named_texts(name, notice.read_text(encoding="utf-8"))
