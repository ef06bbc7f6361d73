import runpy
from pathlib import Path

import numpy as np

STUDY = Path(__file__).resolve().parents[2] / "examples" / "torque_study.py"


def test_the_study_gives_the_published_figures_and_beats_them(tmp_path, capsys):
    runpy.run_path(STUDY)["main"](tmp_path)
    signs, *tables, _ = capsys.readouterr().out.split("\n\n")
    few, many = (
        {line[:20].strip(): np.array(line[20:].split(), float) for line in table.splitlines()[2:]}
        for table in tables
    )

    assert signs.splitlines()[0].endswith("[3, 4, 5]")
    classical = ("squad-weighted", "catmull-rom, closed")
    assert [few[name][0] for name in (*classical, "squad")] == [23.000682, 27.862840, 19.678990]
    assert [many[name][0] for name in classical] == [38.827086, 31.329879]
    assert many["squad, as given"][0] == 33.472495
    assert few["min-torque"][2] <= 12.0
    assert many["min-torque"][2] <= 48.1
    assert len(list(tmp_path.iterdir())) == 6
