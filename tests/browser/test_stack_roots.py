"""Tree and Flame under roots for processes and threads, on synthetic recordings."""
from support.screen import Explorer
from support.service import service


def test_a_key_roots_the_tree_by_process_and_by_thread():
    with Explorer("-i", service(), "--view=tree") as ui:
        assert "H roots" in ui.lines[-1]
        ui.press("H")
        assert "100.0%" in ui.row("app (pid 10)")
        ui.press("H")
        assert "74.0%" in ui.row("app (tid 10)") and "26.0%" in ui.row("pool (tid 11)")
        ui.move_to("pool")
        ui.press("y")
        assert "--roots=thread" in ui.clipboard
        ui.press("r")
        assert "26 samples" in ui.text
        ui.press("Esc", "H")
        assert "(tid" not in ui.text and "74.0%" in ui.row("main")


def test_flame_has_a_box_for_each_thread():
    with Explorer("-i", service(), "--view=flame", "--roots=thread") as ui:
        assert ui.row("(tid 10)").split("▏")[2].strip() == "pool (tid 11)"


def test_a_diff_pairs_roots_by_name():
    with Explorer("diff", service("old.data"), service("new.data", rehashes=0), "--view=tree",
                  "--roots=thread") as ui:
        assert "-200 ms" in ui.row(" app") and "same" in ui.row("pool") and "tid" not in ui.text
