"""How the decks of other codes are recognised and read, with and without the extra."""

import sys

import pytest
from code_decks import DECKS, OUR_COLLISIONS, UNITS

import alfven
from alfven.case.validate import to_toml
from alfven.errors import InputError
from alfven.models.gyrokinetic.deck.codes import code_of

fusion = pytest.mark.fusion


@pytest.mark.parametrize("code", DECKS)
def test_without_the_extra_the_message_names_the_code_and_the_install(code, read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrokinetics", None)
    with pytest.raises(InputError, match=rf"deck.in: is a deck of {code}.*pip install.*fusion"):
        read(code)


@pytest.mark.parametrize(
    "text",
    ["N_ENERGY=6\nN_XI=17\nN_SPECIES=2", "KY=0.3\nNS=2", "[species]\nname = 'ion'", "&box /"],
)
def test_the_inputs_of_neo_and_tglf_and_other_text_are_no_decks(text):
    assert code_of(text) is None


@fusion
@pytest.mark.parametrize("code", DECKS)
def test_a_deck_as_people_save_it_and_its_resolved_case_read_alike(code, read, tmp_path):
    clean = read(code)
    text = (
        DECKS[code].replace("1.8", "1.8D0").replace("-0.15", "\u22120.15").replace("=", "\t= ", 2)
    )
    (tmp_path / "saved").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert alfven.load(tmp_path / "saved", OUR_COLLISIONS) == clean
    (tmp_path / "case.toml").write_text(to_toml(clean))
    assert alfven.load(tmp_path / "case.toml") == clean


@fusion
def test_one_rank_reads_a_deck_and_its_run_needs_no_extra(tmp_path, python):
    (tmp_path / "deck.in").write_text(DECKS["GS2"])
    (tmp_path / "run.py").write_text(
        "import sys, alfven\n"
        "from mpi4py import MPI\n"
        "if MPI.COMM_WORLD.rank or sys.argv[1] != 'deck.in':\n"
        "    sys.modules['pyrokinetics'] = None\n"
        "run = alfven.run(sys.argv[1], 'out', steps=int(sys.argv[2]), restart=True, quiet=True)\n"
        "assert abs(run.results['ky_deck'][0] / float(sys.argv[3]) - 1) < 1e-6\n"
    )
    for case, steps, ranks in (("deck.in", 1, 2), ("out/case.toml", 2, None)):
        arguments = case, steps, UNITS["GS2"].ky
        done = python("run.py", *arguments, ranks=ranks, env={"ALFVEN_FIGURES": "0"})
        assert done.returncode == 0, done.stderr
