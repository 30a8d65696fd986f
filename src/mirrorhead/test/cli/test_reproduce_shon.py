import csv
import re

from click.testing import CliRunner
from PIL import Image

from mirrorhead.cli.main import main


def reproduce(folder, *options):
    arguments = ["reproduce", "shon", "-o", folder, "--mazes", 8, *options]
    return CliRunner().invoke(main, list(map(str, arguments)))


def rows(folder):
    with (folder / "comparison.csv").open() as table:
        return {row["figure"]: row for row in csv.DictReader(table)}


def peak_deg(folder):
    return [float(n) for n in re.findall(r"(?:pan|tilt) (\S+)", rows(folder)["Fig. 4c"]["ours"])]


def test_it_needs_no_data_and_gives_no_verdict_on_its_own_rendering(tmp_path):
    assert reproduce(tmp_path).exit_code == 0
    assert rows(tmp_path)["Fig. 3b"]["agrees"] in ("yes", "no")
    assert rows(tmp_path)["Fig. 4c"]["agrees"] == "n/a"
    pan, tilt = peak_deg(tmp_path)
    assert abs(pan - 30) <= 15 and abs(tilt + 15) <= 15
    page = (tmp_path / "comparison.md").read_text()
    for name in ("fig3.png", "fig4.png"):
        assert f"({name})" in page and Image.open(tmp_path / name).width > 1000


def test_a_photo_with_no_face_is_refused_before_anything_is_written(tmp_path):
    Image.new("RGB", (64, 48), "blue").save(tmp_path / "sky.png")
    result = reproduce(tmp_path / "out", "--photo", tmp_path / "sky.png")
    assert "sky.png: the paper's detector finds no" in result.output
    assert not (tmp_path / "out").exists()


def test_a_photo_gets_a_verdict_that_can_go_against_the_paper(data, tmp_path):
    with (data / "pointing04" / "labels.csv").open() as table:
        label = next(
            row
            for row in csv.DictReader(table)
            if (float(row["yaw_deg"]), float(row["pitch_deg"])) == (45, 0)
        )
    photo = next((data / "pointing04").rglob(label["file"].rpartition("/")[2]))
    reproduce(tmp_path, "--photo", photo, "--pose-deg", -45, 0)
    assert peak_deg(tmp_path)[0] > 15
    assert rows(tmp_path)["Fig. 4c"]["agrees"] == "no"
